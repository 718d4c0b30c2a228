"""The first tables."""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None

# Sorted by code point as in SQLite, whatever the server's language. Range queries depend on it.
TEXT = sa.Text().with_variant(sa.Text(collation="C"), "postgresql")
INTEGER = sa.Integer().with_variant(sa.BigInteger(), "postgresql")


def upgrade() -> None:
    op.create_table(
        "absences",
        sa.Column("person", TEXT, nullable=False),
        sa.Column("deputy", TEXT, nullable=False),
        sa.Column("until", sa.BigInteger(), nullable=False),
        sa.CheckConstraint("person <> deputy", name="absences_not_to_oneself"),
        sa.PrimaryKeyConstraint("person"),
    )
    op.create_table(
        "audit",
        sa.Column("id", INTEGER, nullable=False),
        sa.Column("at", sa.BigInteger(), nullable=False),
        sa.Column("event", TEXT, nullable=False),
        sa.Column("actor", TEXT, nullable=True),
        sa.Column("request_id", TEXT, nullable=True),
        sa.Column("order_id", TEXT, nullable=True),
        sa.Column("amount", sa.BigInteger(), nullable=True),
        sa.Column("currency", TEXT, nullable=True),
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
        sa.Column("id", INTEGER, autoincrement=False, nullable=False),
        sa.Column("hash", sa.LargeBinary(), nullable=False),
        sa.PrimaryKeyConstraint("id"),
    )
    op.create_table(
        "bookmarks",
        sa.Column("source", TEXT, nullable=False),
        sa.Column("read_up_to", sa.BigInteger(), nullable=False),
        sa.Column("behind_since", sa.BigInteger(), nullable=True),
        sa.PrimaryKeyConstraint("source"),
    )
    op.create_table(
        "calls",
        sa.Column("id", INTEGER, nullable=False),
        sa.Column("thread", sa.Text(), nullable=False),
        sa.Column("customer", TEXT, nullable=False),
        sa.Column("ticket", TEXT, nullable=True),
        sa.Column("trail", sa.JSON(), nullable=False),
        sa.Column("state", TEXT, nullable=False),
        sa.Column("staff", TEXT, nullable=True),
        sa.Column("card_channel", TEXT, nullable=True),
        sa.Column("card_ts", TEXT, nullable=True),
        sa.Column("created_at", sa.BigInteger(), nullable=False),
        sa.Column("rungs_climbed", INTEGER, nullable=False),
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
        sa.Column("customer", TEXT, nullable=False),
        sa.Column("thread", sa.Text(), nullable=False),
        sa.Column("tickets_before", INTEGER, autoincrement=False, nullable=False),
        sa.Column("made_at", sa.BigInteger(), nullable=False),
        sa.PrimaryKeyConstraint("customer", "thread", "tickets_before"),
    )
    op.create_table(
        "config_keys",
        sa.Column("key", TEXT, nullable=False),
        sa.Column("value", TEXT, nullable=False),
        sa.Column("in_file", TEXT, nullable=True),
        sa.Column("set_by", TEXT, nullable=True),
        sa.Column("approved_by", sa.JSON(), nullable=False),
        sa.Column("set_at", sa.BigInteger(), nullable=False),
        sa.PrimaryKeyConstraint("key"),
    )
    op.create_table(
        "conversations",
        sa.Column("thread", sa.Text(), nullable=False),
        sa.Column("owner", TEXT, nullable=False),
        sa.Column("workflow", TEXT, nullable=False),
        sa.Column("checkpoint_id", TEXT, nullable=True),
        sa.Column("language", TEXT, nullable=False),
        sa.Column("started_at", sa.BigInteger(), nullable=False),
        sa.Column("first_answer_ms", INTEGER, nullable=True),
        sa.Column("model_calls", INTEGER, nullable=False),
        sa.Column("tokens", INTEGER, nullable=False),
        sa.Column("active_at", sa.BigInteger(), nullable=True),
        sa.PrimaryKeyConstraint("thread"),
    )
    op.create_index("conversations_by_activity", "conversations", ["active_at"], unique=False)
    op.create_index("conversations_by_age", "conversations", ["started_at"], unique=False)
    op.create_table(
        "gaps",
        sa.Column("id", INTEGER, nullable=False),
        sa.Column("thread", sa.Text(), nullable=False),
        sa.Column("customer", TEXT, nullable=False),
        sa.Column("question", TEXT, nullable=False),
        sa.Column("asked_at", sa.BigInteger(), nullable=False),
        sa.PrimaryKeyConstraint("id"),
    )
    op.create_index("gaps_by_age", "gaps", ["asked_at"], unique=False)
    op.create_index("gaps_by_thread", "gaps", ["thread"], unique=False)
    op.create_table(
        "inbox",
        sa.Column("channel", TEXT, nullable=False),
        sa.Column("ts", TEXT, nullable=False),
        sa.Column("thread", sa.Text(), nullable=False),
        sa.Column("writer", TEXT, nullable=False),
        sa.Column("client_msg_id", TEXT, nullable=True),
        sa.Column("text", TEXT, nullable=True),
        sa.Column("files", sa.JSON(none_as_null=True), nullable=True),
        sa.Column("choice", sa.JSON(none_as_null=True), nullable=True),
        sa.Column("result_of", TEXT, nullable=True),
        sa.Column("handled", TEXT, nullable=True),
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
        sa.Column("audit_rows", INTEGER, nullable=False),
        sa.PrimaryKeyConstraint("at"),
    )
    op.create_table(
        "links",
        sa.Column("customer", TEXT, nullable=False),
        sa.Column("email", TEXT, nullable=False),
        sa.Column("admin", TEXT, nullable=False),
        sa.Column("linked_at", sa.BigInteger(), nullable=False),
        sa.CheckConstraint("customer <> admin", name="links_not_to_oneself"),
        sa.PrimaryKeyConstraint("customer"),
    )
    op.create_table(
        "mcp_listings",
        sa.Column("server", TEXT, nullable=False),
        sa.Column("tools", sa.JSON(), nullable=False),
        sa.PrimaryKeyConstraint("server"),
    )
    op.create_table(
        "named_posts",
        sa.Column("name", TEXT, nullable=False),
        sa.Column("digest", TEXT, nullable=False),
        sa.Column("channel", TEXT, nullable=True),
        sa.Column("ts", TEXT, nullable=True),
        sa.PrimaryKeyConstraint("name"),
    )
    op.create_table(
        "notices",
        sa.Column("key", TEXT, nullable=False),
        sa.Column("quiet_until", sa.BigInteger(), nullable=False),
        sa.PrimaryKeyConstraint("key"),
    )
    op.create_table(
        "orders",
        sa.Column("order_id", TEXT, nullable=False),
        sa.Column("key", TEXT, nullable=False),
        sa.Column("email", TEXT, nullable=True),
        sa.Column("total", sa.BigInteger(), nullable=False),
        sa.Column("currency", TEXT, nullable=False),
        sa.Column("status", TEXT, nullable=False),
        sa.Column("tracking_number", TEXT, nullable=True),
        sa.Column("placed_at", sa.BigInteger(), nullable=True),
        sa.Column("refunded_by_shop", sa.BigInteger(), nullable=False),
        sa.Column("unpaid", sa.BigInteger(), nullable=False),
        sa.Column("payment_id", TEXT, nullable=True),
        sa.Column("tier", TEXT, nullable=True),
        sa.Column("linked_to", TEXT, nullable=True),
        sa.Column("linked_by", TEXT, nullable=True),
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
        sa.Column("id", INTEGER, nullable=False),
        sa.Column("lane", TEXT, nullable=False),
        sa.Column("delivery_id", TEXT, nullable=False),
        sa.Column("kind", TEXT, nullable=False),
        sa.Column("payload", sa.JSON(), nullable=False),
        sa.Column("created_at", sa.BigInteger(), nullable=False),
        sa.Column("held_until", sa.BigInteger(), nullable=True),
        sa.Column("held_for", TEXT, nullable=True),
        sa.Column("tried", sa.Boolean(), nullable=False),
        sa.PrimaryKeyConstraint("id"),
    )
    op.create_index("outbox_by_lane", "outbox", ["lane"], unique=False)
    op.create_table(
        "overheard",
        sa.Column("thread", sa.Text(), nullable=False),
        sa.Column("ts", TEXT, nullable=False),
        sa.Column("writer", TEXT, nullable=False),
        sa.Column("text", TEXT, nullable=False),
        sa.PrimaryKeyConstraint("thread", "ts"),
    )
    op.create_table(
        "runs",
        sa.Column("thread", sa.Text(), nullable=False),
        sa.Column("ts", TEXT, nullable=False),
        sa.Column("said", TEXT, nullable=False),
        sa.Column("waited", sa.Boolean(), nullable=False),
        sa.Column("requests_made", INTEGER, nullable=False),
        sa.Column("is_moving", sa.Boolean(), nullable=False),
        sa.Column("crashes", INTEGER, nullable=False),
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
        sa.Column("id", INTEGER, nullable=False),
        sa.Column("thread", sa.Text(), nullable=False),
        sa.Column("customer", TEXT, nullable=False),
        sa.Column("priority", TEXT, nullable=False),
        sa.Column("created_at", sa.BigInteger(), nullable=False),
        sa.Column("owner", TEXT, nullable=True),
        sa.Column("resolved_at", sa.BigInteger(), nullable=True),
        sa.Column("rating", INTEGER, nullable=True),
        sa.CheckConstraint("rating BETWEEN 1 AND 5", name="tickets_rated_1_to_5"),
        sa.PrimaryKeyConstraint("id"),
    )
    op.create_index("tickets_by_ending", "tickets", ["resolved_at"], unique=False)
    op.create_index("tickets_by_thread", "tickets", ["thread"], unique=False)
    op.create_table(
        "tiers",
        sa.Column("customer", TEXT, nullable=False),
        sa.Column("tier", TEXT, nullable=False),
        sa.PrimaryKeyConstraint("customer"),
    )
    op.create_table(
        "words",
        sa.Column("subject", TEXT, nullable=False),
        sa.Column("kind", TEXT, nullable=False),
        sa.Column("person", TEXT, nullable=False),
        sa.Column("text", TEXT, nullable=False),
        sa.PrimaryKeyConstraint("subject", "kind"),
    )
    op.create_table(
        "requests",
        sa.Column("id", TEXT, nullable=False),
        sa.Column("tool", TEXT, nullable=False),
        sa.Column("thread", sa.Text(), nullable=True),
        sa.Column("requester", TEXT, nullable=False),
        sa.Column("order_id", TEXT, nullable=True),
        sa.Column("email", TEXT, nullable=True),
        sa.Column("amount", sa.BigInteger(), nullable=True),
        sa.Column("currency", TEXT, nullable=True),
        sa.Column("terms", sa.JSON(), nullable=False),
        sa.Column("automatic", sa.Boolean(), nullable=False),
        sa.Column("state", TEXT, nullable=False),
        sa.Column("result", TEXT, nullable=True),
        sa.Column("created_at", sa.BigInteger(), nullable=False),
        sa.Column("ended_at", sa.BigInteger(), nullable=True),
        sa.Column("decided_in", sa.BigInteger(), nullable=True),
        sa.Column("admins_at", sa.JSON(), nullable=False),
        sa.Column("answers_due", INTEGER, nullable=False),
        sa.Column("interrupt", TEXT, nullable=True),
        sa.Column("paid_via", TEXT, nullable=True),
        sa.Column("paid_at", sa.BigInteger(), nullable=True),
        sa.Column("reference", TEXT, nullable=True),
        sa.Column("follow_at", sa.BigInteger(), nullable=True),
        sa.Column("exported_at", sa.BigInteger(), nullable=True),
        sa.Column("in_shop_figure", TEXT, nullable=True),
        sa.Column("tries", INTEGER, nullable=False),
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
        sa.Column("request_id", TEXT, nullable=False),
        sa.Column("stage", INTEGER, autoincrement=False, nullable=False),
        sa.Column("state", TEXT, nullable=False),
        sa.Column("card_channel", TEXT, nullable=True),
        sa.Column("card_ts", TEXT, nullable=True),
        sa.Column("label", TEXT, nullable=False),
        sa.Column("voters", sa.Text(), nullable=False),
        sa.Column("rungs_climbed", INTEGER, nullable=False),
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
        sa.Column("request_id", TEXT, nullable=False),
        sa.Column("voter", TEXT, nullable=False),
        sa.Column("cast_by", TEXT, nullable=False),
        sa.Column("stage", INTEGER, nullable=False),
        sa.Column("approved", sa.Boolean(), nullable=False),
        sa.Column("cast_at", sa.BigInteger(), nullable=False),
        sa.ForeignKeyConstraint(
            ["request_id"],
            ["requests.id"],
        ),
        sa.PrimaryKeyConstraint("request_id", "voter"),
        sa.UniqueConstraint("request_id", "cast_by", name="votes_one_per_hand"),
    )
    if op.get_bind().dialect.name == "postgresql":
        _guard_audit_on_postgres()
    else:
        _guard_audit_on_sqlite()


def _guard_audit_on_postgres() -> None:
    op.execute("INSERT INTO audit_head VALUES (0, '')")
    op.execute(
        "CREATE FUNCTION audit_appends() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN "
        "IF TG_OP = 'INSERT' THEN "
        "UPDATE audit_head SET id = NEW.id, hash = NEW.hash WHERE id < NEW.id; "
        "IF FOUND THEN RETURN NEW; END IF; "
        "END IF; "
        "RAISE integrity_constraint_violation USING MESSAGE = 'the audit log is append-only'; END $$"
    )
    for name, event, each in (
        ("audit_moves_head", "INSERT", "ROW"),
        ("audit_no_update", "UPDATE", "STATEMENT"),
        ("audit_no_delete", "DELETE OR TRUNCATE", "STATEMENT"),
    ):
        op.execute(f"CREATE TRIGGER {name} BEFORE {event} ON audit FOR EACH {each} EXECUTE FUNCTION audit_appends()")


def _guard_audit_on_sqlite() -> None:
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
