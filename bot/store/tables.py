"""Every table. A change here needs a migration; a test compares the two."""

from sqlalchemy import (
    JSON,
    Boolean,
    CheckConstraint,
    Column,
    ForeignKey,
    Index,
    LargeBinary,
    MetaData,
    Table,
    Text,
    UniqueConstraint,
    false,
    text,
    true,
)

from bot.store.columns import INTEGER, Amount, Instant, Length, Names, ThreadKey

metadata = MetaData()


def partial_index(name: str, column: str, where: str, unique: bool = False) -> Index:
    return Index(name, column, unique=unique, sqlite_where=text(where), postgresql_where=text(where))


# Accounts

accounts = Table(
    "accounts",
    metadata,
    Column("id", Text, primary_key=True),
    Column("name", Text, nullable=False),
    # What the spellings of its name share.
    Column("key", Text, nullable=False),
    Column("stripe_customer", Text),
    Column("tier", Text),
    Column("owner", Text),
    Column("mode", Text, nullable=False),
    UniqueConstraint("key", name="accounts_one_per_name"),
    UniqueConstraint("stripe_customer", name="accounts_one_per_stripe_customer"),
)

account_channels = Table(
    "account_channels",
    metadata,
    Column("channel", Text, primary_key=True),
    Column("account", ForeignKey("accounts.id"), nullable=False),
    # Whose people speak for the account there. It is NULL until Slack has been asked, and empty if nobody's do.
    Column("organisation", Text),
    Index("account_channels_by_account", "account"),
)

account_emails = Table(
    "account_emails",
    metadata,
    Column("email", Text, primary_key=True),
    Column("account", ForeignKey("accounts.id"), nullable=False),
    Index("account_emails_by_account", "account"),
)

account_guests = Table(
    "account_guests",
    metadata,
    Column("account", ForeignKey("accounts.id"), primary_key=True),
    Column("guest", Text, primary_key=True),
)

# When each admin last gave an account more people or more orders. `admin` is empty if Signoff did.
account_links = Table(
    "account_links",
    metadata,
    Column("account", ForeignKey("accounts.id"), primary_key=True),
    Column("admin", Text, primary_key=True),
    Column("linked_at", Instant, nullable=False),
)

# The other organisations that read each channel, as Slack last said. They are NULL if it didn't name them.
readers = Table(
    "readers",
    metadata,
    Column("channel", Text, primary_key=True),
    Column("outsiders", JSON(none_as_null=True)),
    Column("as_of", Instant, nullable=False),
    Column("good_until", Instant, nullable=False),
)

# Conversations

inbox = Table(
    "inbox",
    metadata,
    Column("channel", Text, primary_key=True),
    Column("ts", Text, primary_key=True),
    Column("thread", ThreadKey, nullable=False),
    Column("writer", Text, nullable=False),
    Column("client_msg_id", Text),
    # The words go once the message is handled. The row stays a while, so that a redelivery is known.
    Column("text", Text),
    Column("files", JSON(none_as_null=True)),
    # Set if it is no message, but a button that the customer pressed or a form that they filled in.
    Column("choice", JSON(none_as_null=True)),
    # Set if it is no message, but the news that this request has a result.
    Column("result_of", Text),
    Column("handled", Text),
    UniqueConstraint("writer", "client_msg_id", name="inbox_one_per_send"),
    Index("inbox_by_writer", "writer", "ts"),
    partial_index("inbox_unhandled", "thread", "handled IS NULL"),
    partial_index("inbox_held", "thread", "handled = 'held'"),
)

# For each bound channel, and for the direct messages together: how far its history has been read.
bookmarks = Table(
    "bookmarks",
    metadata,
    Column("source", Text, primary_key=True),
    Column("read_up_to", Instant, nullable=False),
    Column("behind_since", Instant),
)

conversations = Table(
    "conversations",
    metadata,
    Column("thread", ThreadKey, primary_key=True),
    Column("owner", Text, nullable=False),
    Column("workflow", Text, nullable=False),
    Column("checkpoint_id", Text),
    Column("language", Text, nullable=False),
    Column("started_at", Instant, nullable=False),
    Column("first_answer_ms", INTEGER),
    Column("model_calls", INTEGER, nullable=False),
    Column("tokens", INTEGER, nullable=False),
    # None once what was said in it has been erased.
    Column("active_at", Instant),
    # Whether it has held anything of the customer's own. If so, other organisations read none of its answers.
    Column("is_private", Boolean, nullable=False, server_default=true()),
    # What a yes would choose, if the desk's last answer ended with a question of its own.
    Column("offer", JSON(none_as_null=True)),
    # If it is set, the thread belongs to all of that account's people, and `owner` only began it.
    Column("account", Text),
    Column("tier", Text),
    Index("conversations_by_age", "started_at"),
    Index("conversations_by_activity", "active_at"),
)

# Who has written in an account's thread, so that their words can be found and erased.
participants = Table(
    "participants",
    metadata,
    Column("thread", ThreadKey, primary_key=True),
    Column("person", Text, primary_key=True),
)

# A customer's wait for a person's reply.
waits = Table(
    "waits",
    metadata,
    Column("id", INTEGER, primary_key=True),
    Column("thread", ThreadKey, nullable=False),
    Column("customer", Text, nullable=False),
    Column("account", Text),
    # Whether they have written to a person, so that the desk keeps out of it.
    Column("is_addressed", Boolean, nullable=False),
    Column("started_at", Instant, nullable=False),
    Column("deadline", Instant, nullable=False),
    # When the owner is to be warned, and after that the deadline.
    Column("due_at", Instant),
    Column("ended_at", Instant),
    # In business hours. It is NULL if the wait ended without a reply.
    Column("replied_in", Length),
    Index("waits_by_age", "started_at"),
    Index("waits_by_thread", "thread"),
    partial_index("waits_one_per_thread", "thread", "ended_at IS NULL", unique=True),
    partial_index("waits_due", "due_at", "due_at IS NOT NULL"),
)

# An answer that waits for the staff to send it. The row goes once they have decided.
drafts = Table(
    "drafts",
    metadata,
    Column("thread", ThreadKey, primary_key=True),
    Column("id", Text, nullable=False),
    Column("customer", Text, nullable=False),
    Column("text", Text, nullable=False),
)

# A workflow's answer to one message, from when its turn comes until the graph has ended, through all its pauses.
runs = Table(
    "runs",
    metadata,
    Column("thread", ThreadKey, primary_key=True),
    Column("ts", Text, nullable=False),
    Column("said", Text, nullable=False),
    Column("waited", Boolean, nullable=False),
    Column("requests_made", INTEGER, nullable=False),
    # Whether the graph may have gone on since it was last seen paused.
    Column("is_moving", Boolean, nullable=False),
    # How often it has been cut short since then.
    Column("crashes", INTEGER, nullable=False),
    # Set while there is something to do, so that the sweep finds it after a crash.
    Column("ready_since", Instant),
    partial_index("runs_ready", "ready_since", "ready_since IS NOT NULL"),
)

# What was said while a person had the thread, until the desk's next turn takes it into the conversation.
transcripts = Table(
    "transcripts",
    metadata,
    Column("thread", ThreadKey, primary_key=True),
    Column("ts", Text, primary_key=True),
    Column("writer", Text, nullable=False),
    Column("text", Text, nullable=False),
)

# The files that customers have sent, which Slack keeps.
attachments = Table(
    "attachments",
    metadata,
    Column("thread", ThreadKey, primary_key=True),
    Column("ts", Text, primary_key=True),
    Column("link", Text, primary_key=True),
    Column("writer", Text, nullable=False),
    Column("name", Text, nullable=False),
)

complaints = Table(
    "complaints",
    metadata,
    Column("customer", Text, primary_key=True),
    Column("thread", ThreadKey, primary_key=True),
    # In one thread it is the same complaint, until that has become a ticket.
    Column("tickets_before", INTEGER, primary_key=True, autoincrement=False),
    Column("made_at", Instant, nullable=False),
)

# Questions that no article answers. One that is old, or has been erased, is empty.
gaps = Table(
    "gaps",
    metadata,
    Column("id", INTEGER, primary_key=True),
    Column("thread", ThreadKey, nullable=False),
    Column("customer", Text, nullable=False),
    Column("question", Text, nullable=False),
    Column("asked_at", Instant, nullable=False),
    Index("gaps_by_age", "asked_at"),
    Index("gaps_by_thread", "thread"),
)

outbox = Table(
    "outbox",
    metadata,
    Column("id", INTEGER, primary_key=True),
    Column("lane", Text, nullable=False),
    Column("delivery_id", Text, nullable=False),
    Column("kind", Text, nullable=False),
    Column("payload", JSON, nullable=False),
    Column("created_at", Instant, nullable=False),
    Column("held_until", Instant),
    Column("held_for", Text),
    # Among replicas: one of them has begun to send it.
    Column("tried", Boolean, nullable=False),
    Index("outbox_by_lane", "lane"),
)

# Messages and files that have a name, by which they are sent once and then kept up to date.
named_posts = Table(
    "named_posts",
    metadata,
    Column("name", Text, primary_key=True),
    Column("digest", Text, nullable=False),
    Column("channel", Text),
    Column("ts", Text),
)

flags = Table(
    "flags",
    metadata,
    Column("key", Text, primary_key=True),
    Column("quiet_until", Instant, nullable=False),
)

tickets = Table(
    "tickets",
    metadata,
    Column("id", INTEGER, primary_key=True),
    Column("thread", ThreadKey, nullable=False),
    Column("customer", Text, nullable=False),
    Column("priority", Text, nullable=False),
    Column("created_at", Instant, nullable=False),
    Column("owner", Text),
    Column("resolved_at", Instant),
    Column("rating", INTEGER),
    # Set until it has been handed to the team's own `create_ticket`, or there has turned out to be none.
    Column("is_to_forward", Boolean, nullable=False, server_default=false()),
    # Its address in the team's tracker.
    Column("link", Text),
    partial_index("tickets_to_forward", "id", "is_to_forward"),
    CheckConstraint("rating BETWEEN 1 AND 5", name="tickets_rated_1_to_5"),
    Index("tickets_by_thread", "thread"),
    Index("tickets_by_ending", "resolved_at"),
)

# A staff alert, from when it is made until the thread is the desk's alone again.
staff_alerts = Table(
    "staff_alerts",
    metadata,
    Column("id", INTEGER, primary_key=True),
    Column("thread", ThreadKey, nullable=False),
    Column("customer", Text, nullable=False),
    Column("ticket", Text),
    Column("trail", JSON, nullable=False),
    Column("state", Text, nullable=False),
    Column("staff", Text),
    Column("card_channel", Text),
    Column("card_ts", Text),
    Column("created_at", Instant, nullable=False),
    Column("rungs_climbed", INTEGER, nullable=False),
    Column("due_at", Instant),
    Index("staff_alerts_by_thread", "thread"),
    partial_index("staff_alerts_one_per_thread", "thread", "state <> 'closed'", unique=True),
    partial_index("staff_alerts_due", "due_at", "due_at IS NOT NULL"),
)

# Orders

orders = Table(
    "orders",
    metadata,
    Column("order_id", Text, primary_key=True),
    Column("key", Text, nullable=False),
    Column("email", Text),
    Column("total", Amount, nullable=False),
    Column("currency", Text, nullable=False),
    Column("status", Text, nullable=False),
    Column("tracking_number", Text),
    Column("placed_at", Instant),
    # Outside Signoff, as far as that can be told.
    Column("refunded_by_shop", Amount, nullable=False),
    Column("unpaid", Amount, nullable=False),
    # At Stripe.
    Column("payment_id", Text),
    Column("tier", Text),
    # What was bought.
    Column("items", Text),
    # Whose it is while it has no email, on an admin's word.
    Column("linked_to", Text),
    Column("linked_by", Text),
    Column("linked_at", Instant),
    # Set for an invoice that was read from Stripe. It belongs to the account that has this customer.
    Column("stripe_customer", Text),
    partial_index("orders_invoiced", "stripe_customer", "stripe_customer IS NOT NULL"),
    UniqueConstraint("key", name="orders_one_per_number"),
    CheckConstraint("total >= 0 AND refunded_by_shop >= 0 AND unpaid >= 0", name="orders_not_negative"),
    partial_index("orders_one_per_payment", "payment_id", "payment_id IS NOT NULL", unique=True),
    partial_index("orders_linked", "linked_to", "linked_to IS NOT NULL"),
    Index("orders_by_email", "email", "key"),
    partial_index("orders_with_tier", "email", "tier <> ''"),
)

links = Table(
    "links",
    metadata,
    Column("customer", Text, primary_key=True),
    Column("email", Text, nullable=False),
    Column("admin", Text, nullable=False),
    Column("linked_at", Instant, nullable=False),
    CheckConstraint("customer <> admin", name="links_not_to_oneself"),
)

tiers = Table(
    "tiers",
    metadata,
    Column("customer", Text, primary_key=True),
    Column("tier", Text, nullable=False),
)

# Approvals

OWED = "paid_via = 'finance' AND paid_at IS NULL AND state = 'done'"
"""A refund that finance has yet to pay."""

requests = Table(
    "requests",
    metadata,
    Column("id", Text, primary_key=True),
    Column("kind", Text, nullable=False),
    Column("tool", Text, nullable=False),
    # None for a change of config, which is asked for by command.
    Column("thread", ThreadKey),
    Column("requester", Text, nullable=False),
    # The account for which it was asked, if any.
    Column("account", Text),
    Column("order_id", ForeignKey("orders.order_id")),
    Column("email", Text),
    Column("amount", Amount),
    Column("currency", Text),
    Column("terms", JSON, nullable=False),
    Column("automatic", Boolean, nullable=False),
    Column("state", Text, nullable=False),
    # For the card: what came of it, if the state doesn't say. The sentence begins with `result_by`, if that is set.
    Column("result", Text),
    Column("result_by", Text),
    Column("created_at", Instant, nullable=False),
    # When it got its last approval, or was made if it needed none. The ledger and the budgets go by this.
    Column("cleared_at", Instant),
    Column("ended_at", Instant),
    # From first being asked for to its last vote, in business hours.
    Column("decided_in", Length),
    # The stages that went to the admins for want of eligible people.
    Column("admins_at", JSON, nullable=False),
    # After an approver's question, how many more of the customer's messages are copied under the card.
    Column("answers_due", INTEGER, nullable=False),
    # For one that a workflow is paused on: which interrupt it answers.
    Column("interrupt", Text),
    # For money: which shop was to pay it, when it was paid, and what the payer calls it.
    Column("paid_via", Text),
    Column("paid_at", Instant),
    Column("reference", Text),
    # When its shop is next asked what has come of it.
    Column("follow_at", Instant),
    Column("exported_at", Instant),
    # Set if it was recorded before the database was restored, so that an export of it may have been forgotten.
    Column("maybe_exported", Boolean, nullable=False, server_default=false()),
    # Whether the shop's figure for the order's refunds counts it. See `ledger.InShopFigure`.
    Column("in_shop_figure", Text),
    # How often its effect has been started.
    Column("tries", INTEGER, nullable=False),
    # While its outcome is unknown: when the approvers are next reminded to settle that.
    Column("remind_at", Instant),
    # Set while its action graph has something to do, so that the sweep finds it after a crash.
    Column("ready_since", Instant),
    CheckConstraint("amount > 0", name="requests_positive"),
    CheckConstraint("(state = 'unknown') = (remind_at IS NOT NULL)", name="requests_unknown_ones_fall_due"),
    partial_index("requests_one_per_interrupt", "interrupt", "interrupt IS NOT NULL", unique=True),
    partial_index("requests_owed", "created_at", OWED),
    partial_index("requests_followed", "follow_at", "follow_at IS NOT NULL"),
    partial_index("requests_unknown", "remind_at", "remind_at IS NOT NULL"),
    Index("requests_by_order", "order_id"),
    Index("requests_by_email", "email"),
    Index("requests_by_requester", "requester"),
    Index("requests_by_thread", "thread"),
    partial_index("requests_by_account", "account", "account IS NOT NULL"),
    Index("requests_by_age", "automatic", "created_at"),
    Index("requests_by_ending", "ended_at"),
    Index("requests_by_clearing", "cleared_at"),
    partial_index("requests_asked", "requester", "answers_due > 0"),
    partial_index("requests_one_waiting_per_order", "order_id", "state = 'waiting'", unique=True),
    partial_index("requests_ready", "ready_since", "ready_since IS NOT NULL"),
)

approvals = Table(
    "approvals",
    metadata,
    Column("request_id", ForeignKey("requests.id"), primary_key=True),
    Column("stage", INTEGER, primary_key=True, autoincrement=False),
    Column("state", Text, nullable=False),
    Column("card_channel", Text),
    Column("card_ts", Text),
    # What the figures call this stage.
    Column("label", Text, nullable=False),
    # The users and groups that it is before, for the queue. A vote is checked afresh.
    Column("voters", Names, nullable=False),
    Column("rungs_climbed", INTEGER, nullable=False),
    Column("reminded", Boolean, nullable=False),
    # The clock runs once Slack has shown the card or the latest escalation, unless the customer has been asked.
    Column("shown", Boolean, nullable=False),
    Column("asked_at", Instant),
    Column("running_since", Instant),
    Column("time_used", Length, nullable=False),
    Column("time_stopped", Length, nullable=False),
    Column("due_at", Instant),
    Column("expires_at", Instant, nullable=False),
    Column("ended_at", Instant),
    CheckConstraint("(state = 'open') = (due_at IS NOT NULL)", name="approvals_open_ones_fall_due"),
    Index("approvals_by_ending", "ended_at"),
    partial_index("approvals_due", "due_at", "due_at IS NOT NULL"),
    partial_index("approvals_expiring", "expires_at", "due_at IS NOT NULL"),
)

votes = Table(
    "votes",
    metadata,
    # The keys leave out the stage: one person counts once in a request.
    Column("request_id", ForeignKey("requests.id"), primary_key=True),
    Column("voter", Text, primary_key=True),
    # The voter, or their deputy.
    Column("cast_by", Text, nullable=False),
    Column("stage", INTEGER, nullable=False),
    Column("approved", Boolean, nullable=False),
    Column("cast_at", Instant, nullable=False),
    UniqueConstraint("request_id", "cast_by", name="votes_one_per_hand"),
)

absences = Table(
    "absences",
    metadata,
    Column("person", Text, primary_key=True),
    Column("deputy", Text, nullable=False),
    Column("until", Instant, nullable=False),
    CheckConstraint("person <> deputy", name="absences_not_to_oneself"),
)

# What Slack calls the people in the ledger. It is NULL until Slack has been asked, and empty if Slack doesn't say.
people = Table(
    "people",
    metadata,
    Column("id", Text, primary_key=True),
    Column("name", Text),
    partial_index("people_unnamed", "id", "name IS NULL"),
)

config_keys = Table(
    "config_keys",
    metadata,
    Column("key", Text, primary_key=True),
    Column("value", Text, nullable=False),
    Column("in_file", Text),
    Column("set_by", Text),
    Column("approved_by", JSON, nullable=False),
    Column("set_at", Instant, nullable=False),
)

# The tools that each MCP server last listed, so that the bot can start while one is down.
mcp_listings = Table(
    "mcp_listings",
    metadata,
    Column("server", Text, primary_key=True),
    Column("tools", JSON, nullable=False),
)

# The record

audit = Table(
    "audit",
    metadata,
    Column("id", INTEGER, primary_key=True),
    Column("at", Instant, nullable=False),
    Column("event", Text, nullable=False),
    Column("actor", Text),
    Column("request_id", Text),
    Column("order_id", Text),
    Column("amount", Amount),
    Column("currency", Text),
    Column("detail", JSON, nullable=False),
    Column("hash", LargeBinary, nullable=False),
    partial_index("audit_escalations", "at", "event = 'escalated'"),
)

# The last row's id and hash, or the chain wouldn't show that its end is gone.
# Triggers keep this, and refuse any UPDATE or DELETE of the log.
audit_head = Table(
    "audit_head",
    metadata,
    Column("id", INTEGER, primary_key=True, autoincrement=False),
    Column("hash", LargeBinary, nullable=False),
)

# One row: when the last digest was due, and how long the audit log was then.
last_digest = Table(
    "last_digest",
    metadata,
    Column("at", Instant, primary_key=True),
    Column("audit_rows", INTEGER, nullable=False),
)

# What people and models wrote is kept apart from the record, so that it can be erased.
texts = Table(
    "texts",
    metadata,
    Column("subject", Text, primary_key=True),
    Column("kind", Text, primary_key=True),
    Column("person", Text, nullable=False),
    Column("text", Text, nullable=False),
)
