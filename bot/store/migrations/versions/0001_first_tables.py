"""The first tables."""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None


def upgrade() -> None:
    op.create_table(
        "absences",
        sa.Column("person", sa.Text(), nullable=False),
        sa.Column("deputy", sa.Text(), nullable=False),
        sa.Column("until", sa.BigInteger(), nullable=False),
        sa.CheckConstraint("person <> deputy", name="absences_not_to_oneself"),
        sa.PrimaryKeyConstraint("person"),
    )
    op.create_table(
        "audit",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("at", sa.BigInteger(), nullable=False),
        sa.Column("event", sa.Text(), nullable=False),
        sa.Column("actor", sa.Text(), nullable=True),
        sa.Column("request_id", sa.Text(), nullable=True),
        sa.Column("order_id", sa.Text(), nullable=True),
        sa.Column("amount", sa.BigInteger(), nullable=True),
        sa.Column("currency", sa.Text(), nullable=True),
        sa.Column("detail", sa.JSON(), nullable=False),
        sa.Column("hash", sa.LargeBinary(), nullable=False),
        sa.PrimaryKeyConstraint("id"),
    )
    op.create_index(
        "audit_escalations",
        "audit",
        ["at"],
        unique=False,
        sqlite_where=sa.text("event = 'escalated'"),
        postgresql_where=sa.text("event = 'escalated'"),
    )
    op.create_table(
        "audit_head",
        sa.Column("id", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("hash", sa.LargeBinary(), nullable=False),
        sa.PrimaryKeyConstraint("id"),
    )
    op.create_table(
        "calls",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("thread", sa.Text(), nullable=False),
        sa.Column("customer", sa.Text(), nullable=False),
        sa.Column("ticket", sa.Text(), nullable=True),
        sa.Column("trail", sa.JSON(), nullable=False),
        sa.Column("state", sa.Text(), nullable=False),
        sa.Column("staff", sa.Text(), nullable=True),
        sa.Column("card_channel", sa.Text(), nullable=True),
        sa.Column("card_ts", sa.Text(), nullable=True),
        sa.Column("created_at", sa.BigInteger(), nullable=False),
        sa.Column("rungs_climbed", sa.Integer(), nullable=False),
        sa.Column("due_at", sa.BigInteger(), nullable=True),
        sa.PrimaryKeyConstraint("id"),
    )
    op.create_index("calls_by_thread", "calls", ["thread"], unique=False)
    op.create_index(
        "calls_due",
        "calls",
        ["due_at"],
        unique=False,
        sqlite_where=sa.text("due_at IS NOT NULL"),
        postgresql_where=sa.text("due_at IS NOT NULL"),
    )
    op.create_index(
        "calls_one_per_thread",
        "calls",
        ["thread"],
        unique=True,
        sqlite_where=sa.text("state <> 'closed'"),
        postgresql_where=sa.text("state <> 'closed'"),
    )
    op.create_table(
        "complaints",
        sa.Column("customer", sa.Text(), nullable=False),
        sa.Column("thread", sa.Text(), nullable=False),
        sa.Column("tickets_before", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("made_at", sa.BigInteger(), nullable=False),
        sa.PrimaryKeyConstraint("customer", "thread", "tickets_before"),
    )
    op.create_table(
        "config_keys",
        sa.Column("key", sa.Text(), nullable=False),
        sa.Column("value", sa.Text(), nullable=False),
        sa.Column("in_file", sa.Text(), nullable=True),
        sa.Column("set_by", sa.Text(), nullable=True),
        sa.Column("approved_by", sa.JSON(), nullable=False),
        sa.Column("set_at", sa.BigInteger(), nullable=False),
        sa.PrimaryKeyConstraint("key"),
    )
    op.create_table(
        "conversations",
        sa.Column("thread", sa.Text(), nullable=False),
        sa.Column("owner", sa.Text(), nullable=False),
        sa.Column("workflow", sa.Text(), nullable=False),
        sa.Column("checkpoint_id", sa.Text(), nullable=True),
        sa.Column("language", sa.Text(), nullable=False),
        sa.Column("started_at", sa.BigInteger(), nullable=False),
        sa.Column("first_answer_ms", sa.Integer(), nullable=True),
        sa.Column("model_calls", sa.Integer(), nullable=False),
        sa.Column("tokens", sa.Integer(), nullable=False),
        sa.PrimaryKeyConstraint("thread"),
    )
    op.create_index("conversations_by_age", "conversations", ["started_at"], unique=False)
    op.create_table(
        "gaps",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("thread", sa.Text(), nullable=False),
        sa.Column("customer", sa.Text(), nullable=False),
        sa.Column("question", sa.Text(), nullable=False),
        sa.Column("asked_at", sa.BigInteger(), nullable=False),
        sa.PrimaryKeyConstraint("id"),
    )
    op.create_index("gaps_by_age", "gaps", ["asked_at"], unique=False)
    op.create_index("gaps_by_thread", "gaps", ["thread"], unique=False)
    op.create_table(
        "inbox",
        sa.Column("channel", sa.Text(), nullable=False),
        sa.Column("ts", sa.Text(), nullable=False),
        sa.Column("thread", sa.Text(), nullable=False),
        sa.Column("writer", sa.Text(), nullable=False),
        sa.Column("client_msg_id", sa.Text(), nullable=True),
        sa.Column("text", sa.Text(), nullable=True),
        sa.Column("files", sa.JSON(none_as_null=True), nullable=True),
        sa.Column("choice", sa.JSON(none_as_null=True), nullable=True),
        sa.Column("result_of", sa.Text(), nullable=True),
        sa.Column("handled", sa.Text(), nullable=True),
        sa.PrimaryKeyConstraint("channel", "ts"),
        sa.UniqueConstraint("writer", "client_msg_id", name="inbox_one_per_send"),
    )
    op.create_index("inbox_by_writer", "inbox", ["writer", "ts"], unique=False)
    op.create_index(
        "inbox_held",
        "inbox",
        ["thread"],
        unique=False,
        sqlite_where=sa.text("handled = 'held'"),
        postgresql_where=sa.text("handled = 'held'"),
    )
    op.create_index(
        "inbox_unhandled",
        "inbox",
        ["thread"],
        unique=False,
        sqlite_where=sa.text("handled IS NULL"),
        postgresql_where=sa.text("handled IS NULL"),
    )
    op.create_table(
        "last_digest",
        sa.Column("at", sa.BigInteger(), nullable=False),
        sa.Column("audit_rows", sa.Integer(), nullable=False),
        sa.PrimaryKeyConstraint("at"),
    )
    op.create_table(
        "links",
        sa.Column("customer", sa.Text(), nullable=False),
        sa.Column("email", sa.Text(), nullable=False),
        sa.Column("admin", sa.Text(), nullable=False),
        sa.Column("linked_at", sa.BigInteger(), nullable=False),
        sa.CheckConstraint("customer <> admin", name="links_not_to_oneself"),
        sa.PrimaryKeyConstraint("customer"),
    )
    op.create_table(
        "mcp_listings",
        sa.Column("server", sa.Text(), nullable=False),
        sa.Column("tools", sa.JSON(), nullable=False),
        sa.PrimaryKeyConstraint("server"),
    )
    op.create_table(
        "named_posts",
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("digest", sa.Text(), nullable=False),
        sa.Column("channel", sa.Text(), nullable=True),
        sa.Column("ts", sa.Text(), nullable=True),
        sa.PrimaryKeyConstraint("name"),
    )
    op.create_table(
        "notices",
        sa.Column("key", sa.Text(), nullable=False),
        sa.Column("quiet_until", sa.BigInteger(), nullable=False),
        sa.PrimaryKeyConstraint("key"),
    )
    op.create_table(
        "orders",
        sa.Column("order_id", sa.Text(), nullable=False),
        sa.Column("key", sa.Text(), nullable=False),
        sa.Column("email", sa.Text(), nullable=True),
        sa.Column("total", sa.BigInteger(), nullable=False),
        sa.Column("currency", sa.Text(), nullable=False),
        sa.Column("status", sa.Text(), nullable=False),
        sa.Column("tracking_number", sa.Text(), nullable=True),
        sa.Column("placed_at", sa.BigInteger(), nullable=True),
        sa.Column("refunded_by_shop", sa.BigInteger(), nullable=False),
        sa.Column("unpaid", sa.BigInteger(), nullable=False),
        sa.Column("payment_id", sa.Text(), nullable=True),
        sa.Column("tier", sa.Text(), nullable=True),
        sa.Column("linked_to", sa.Text(), nullable=True),
        sa.Column("linked_by", sa.Text(), nullable=True),
        sa.Column("linked_at", sa.BigInteger(), nullable=True),
        sa.CheckConstraint("total >= 0 AND refunded_by_shop >= 0 AND unpaid >= 0", name="orders_not_negative"),
        sa.PrimaryKeyConstraint("order_id"),
        sa.UniqueConstraint("key", name="orders_one_per_number"),
    )
    op.create_index("orders_by_email", "orders", ["email", "key"], unique=False)
    op.create_index(
        "orders_linked",
        "orders",
        ["linked_to"],
        unique=False,
        sqlite_where=sa.text("linked_to IS NOT NULL"),
        postgresql_where=sa.text("linked_to IS NOT NULL"),
    )
    op.create_index(
        "orders_one_per_payment",
        "orders",
        ["payment_id"],
        unique=True,
        sqlite_where=sa.text("payment_id IS NOT NULL"),
        postgresql_where=sa.text("payment_id IS NOT NULL"),
    )
    op.create_index(
        "orders_with_tier",
        "orders",
        ["email"],
        unique=False,
        sqlite_where=sa.text("tier <> ''"),
        postgresql_where=sa.text("tier <> ''"),
    )
    op.create_table(
        "outbox",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("lane", sa.Text(), nullable=False),
        sa.Column("delivery_id", sa.Text(), nullable=False),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("payload", sa.JSON(), nullable=False),
        sa.Column("created_at", sa.BigInteger(), nullable=False),
        sa.Column("held_until", sa.BigInteger(), nullable=True),
        sa.PrimaryKeyConstraint("id"),
    )
    op.create_index("outbox_by_lane", "outbox", ["lane"], unique=False)
    op.create_table(
        "overheard",
        sa.Column("thread", sa.Text(), nullable=False),
        sa.Column("ts", sa.Text(), nullable=False),
        sa.Column("writer", sa.Text(), nullable=False),
        sa.Column("text", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("thread", "ts"),
    )
    op.create_table(
        "runs",
        sa.Column("thread", sa.Text(), nullable=False),
        sa.Column("ts", sa.Text(), nullable=False),
        sa.Column("said", sa.Text(), nullable=False),
        sa.Column("waited", sa.Boolean(), nullable=False),
        sa.Column("requests_made", sa.Integer(), nullable=False),
        sa.Column("is_moving", sa.Boolean(), nullable=False),
        sa.Column("ready_since", sa.BigInteger(), nullable=True),
        sa.PrimaryKeyConstraint("thread"),
    )
    op.create_index(
        "runs_ready",
        "runs",
        ["ready_since"],
        unique=False,
        sqlite_where=sa.text("ready_since IS NOT NULL"),
        postgresql_where=sa.text("ready_since IS NOT NULL"),
    )
    op.create_table(
        "tickets",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("thread", sa.Text(), nullable=False),
        sa.Column("customer", sa.Text(), nullable=False),
        sa.Column("priority", sa.Text(), nullable=False),
        sa.Column("created_at", sa.BigInteger(), nullable=False),
        sa.Column("owner", sa.Text(), nullable=True),
        sa.Column("resolved_at", sa.BigInteger(), nullable=True),
        sa.Column("rating", sa.Integer(), nullable=True),
        sa.CheckConstraint("rating BETWEEN 1 AND 5", name="tickets_rated_1_to_5"),
        sa.PrimaryKeyConstraint("id"),
    )
    op.create_index("tickets_by_ending", "tickets", ["resolved_at"], unique=False)
    op.create_index("tickets_by_thread", "tickets", ["thread"], unique=False)
    op.create_table(
        "tiers",
        sa.Column("customer", sa.Text(), nullable=False),
        sa.Column("tier", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("customer"),
    )
    op.create_table(
        "words",
        sa.Column("subject", sa.Text(), nullable=False),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("person", sa.Text(), nullable=False),
        sa.Column("text", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("subject", "kind"),
    )
    op.create_table(
        "requests",
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("tool", sa.Text(), nullable=False),
        sa.Column("thread", sa.Text(), nullable=True),
        sa.Column("requester", sa.Text(), nullable=False),
        sa.Column("order_id", sa.Text(), nullable=True),
        sa.Column("email", sa.Text(), nullable=True),
        sa.Column("amount", sa.BigInteger(), nullable=True),
        sa.Column("currency", sa.Text(), nullable=True),
        sa.Column("terms", sa.JSON(), nullable=False),
        sa.Column("automatic", sa.Boolean(), nullable=False),
        sa.Column("state", sa.Text(), nullable=False),
        sa.Column("result", sa.Text(), nullable=True),
        sa.Column("created_at", sa.BigInteger(), nullable=False),
        sa.Column("ended_at", sa.BigInteger(), nullable=True),
        sa.Column("decided_in", sa.BigInteger(), nullable=True),
        sa.Column("admins_at", sa.JSON(), nullable=False),
        sa.Column("answers_due", sa.Integer(), nullable=False),
        sa.Column("interrupt", sa.Text(), nullable=True),
        sa.Column("paid_via", sa.Text(), nullable=True),
        sa.Column("paid_at", sa.BigInteger(), nullable=True),
        sa.Column("reference", sa.Text(), nullable=True),
        sa.Column("follow_at", sa.BigInteger(), nullable=True),
        sa.Column("exported_at", sa.BigInteger(), nullable=True),
        sa.Column("in_shop_figure", sa.Text(), nullable=True),
        sa.Column("tries", sa.Integer(), nullable=False),
        sa.Column("remind_at", sa.BigInteger(), nullable=True),
        sa.Column("ready_since", sa.BigInteger(), nullable=True),
        sa.CheckConstraint("(state = 'unknown') = (remind_at IS NOT NULL)", name="requests_unknown_ones_fall_due"),
        sa.CheckConstraint("amount > 0", name="requests_positive"),
        sa.ForeignKeyConstraint(
            ["order_id"],
            ["orders.order_id"],
        ),
        sa.PrimaryKeyConstraint("id"),
    )
    op.create_index(
        "requests_asked",
        "requests",
        ["requester"],
        unique=False,
        sqlite_where=sa.text("answers_due > 0"),
        postgresql_where=sa.text("answers_due > 0"),
    )
    op.create_index("requests_by_age", "requests", ["automatic", "created_at"], unique=False)
    op.create_index("requests_by_email", "requests", ["email"], unique=False)
    op.create_index("requests_by_ending", "requests", ["ended_at"], unique=False)
    op.create_index("requests_by_order", "requests", ["order_id"], unique=False)
    op.create_index("requests_by_requester", "requests", ["requester"], unique=False)
    op.create_index(
        "requests_followed",
        "requests",
        ["follow_at"],
        unique=False,
        sqlite_where=sa.text("follow_at IS NOT NULL"),
        postgresql_where=sa.text("follow_at IS NOT NULL"),
    )
    op.create_index(
        "requests_one_per_interrupt",
        "requests",
        ["interrupt"],
        unique=True,
        sqlite_where=sa.text("interrupt IS NOT NULL"),
        postgresql_where=sa.text("interrupt IS NOT NULL"),
    )
    op.create_index(
        "requests_one_waiting_per_order",
        "requests",
        ["order_id"],
        unique=True,
        sqlite_where=sa.text("state = 'waiting'"),
        postgresql_where=sa.text("state = 'waiting'"),
    )
    op.create_index(
        "requests_owed",
        "requests",
        ["created_at"],
        unique=False,
        sqlite_where=sa.text("paid_via = 'finance' AND paid_at IS NULL AND state = 'done'"),
        postgresql_where=sa.text("paid_via = 'finance' AND paid_at IS NULL AND state = 'done'"),
    )
    op.create_index(
        "requests_ready",
        "requests",
        ["ready_since"],
        unique=False,
        sqlite_where=sa.text("ready_since IS NOT NULL"),
        postgresql_where=sa.text("ready_since IS NOT NULL"),
    )
    op.create_index(
        "requests_unknown",
        "requests",
        ["remind_at"],
        unique=False,
        sqlite_where=sa.text("remind_at IS NOT NULL"),
        postgresql_where=sa.text("remind_at IS NOT NULL"),
    )
    op.create_table(
        "approvals",
        sa.Column("request_id", sa.Text(), nullable=False),
        sa.Column("stage", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("state", sa.Text(), nullable=False),
        sa.Column("card_channel", sa.Text(), nullable=True),
        sa.Column("card_ts", sa.Text(), nullable=True),
        sa.Column("label", sa.Text(), nullable=False),
        sa.Column("voters", sa.Text(), nullable=False),
        sa.Column("rungs_climbed", sa.Integer(), nullable=False),
        sa.Column("reminded", sa.Boolean(), nullable=False),
        sa.Column("shown", sa.Boolean(), nullable=False),
        sa.Column("asked_at", sa.BigInteger(), nullable=True),
        sa.Column("running_since", sa.BigInteger(), nullable=True),
        sa.Column("time_used", sa.BigInteger(), nullable=False),
        sa.Column("time_stopped", sa.BigInteger(), nullable=False),
        sa.Column("due_at", sa.BigInteger(), nullable=True),
        sa.Column("expires_at", sa.BigInteger(), nullable=False),
        sa.Column("ended_at", sa.BigInteger(), nullable=True),
        sa.CheckConstraint("(state = 'open') = (due_at IS NOT NULL)", name="approvals_open_ones_fall_due"),
        sa.ForeignKeyConstraint(
            ["request_id"],
            ["requests.id"],
        ),
        sa.PrimaryKeyConstraint("request_id", "stage"),
    )
    op.create_index("approvals_by_ending", "approvals", ["ended_at"], unique=False)
    op.create_index(
        "approvals_due",
        "approvals",
        ["due_at"],
        unique=False,
        sqlite_where=sa.text("due_at IS NOT NULL"),
        postgresql_where=sa.text("due_at IS NOT NULL"),
    )
    op.create_index(
        "approvals_expiring",
        "approvals",
        ["expires_at"],
        unique=False,
        sqlite_where=sa.text("due_at IS NOT NULL"),
        postgresql_where=sa.text("due_at IS NOT NULL"),
    )
    op.create_table(
        "votes",
        sa.Column("request_id", sa.Text(), nullable=False),
        sa.Column("voter", sa.Text(), nullable=False),
        sa.Column("cast_by", sa.Text(), nullable=False),
        sa.Column("stage", sa.Integer(), nullable=False),
        sa.Column("approved", sa.Boolean(), nullable=False),
        sa.Column("cast_at", sa.BigInteger(), nullable=False),
        sa.ForeignKeyConstraint(
            ["request_id"],
            ["requests.id"],
        ),
        sa.PrimaryKeyConstraint("request_id", "voter"),
        sa.UniqueConstraint("request_id", "cast_by", name="votes_one_per_hand"),
    )
    op.execute("INSERT INTO audit_head VALUES (0, x'')")
    op.execute(
        "CREATE TRIGGER audit_moves_head AFTER INSERT ON audit "
        "BEGIN UPDATE audit_head SET id = NEW.id, hash = NEW.hash; END"
    )
    refuse = "BEGIN SELECT RAISE(ABORT, 'the audit log is append-only'); END"
    op.execute(f"CREATE TRIGGER audit_no_update BEFORE UPDATE ON audit {refuse}")
    op.execute(f"CREATE TRIGGER audit_no_delete BEFORE DELETE ON audit {refuse}")
    # INSERT OR REPLACE deletes without firing the trigger above.
    op.execute(
        f"CREATE TRIGGER audit_at_end BEFORE INSERT ON audit WHEN NEW.id <= (SELECT id FROM audit_head) {refuse}"
    )
