"""A request knows when it was cleared to run, and the people in the ledger have names.

Which earlier tool calls moved money depends on the config, so a flag leaves that to the bot's next start.
"""

import sqlalchemy as sa
from alembic import op

revision = "0008"
down_revision = "0007"

FAR_FUTURE = 10**17
"""In microseconds since 1970."""


def upgrade() -> None:
    op.add_column("requests", sa.Column("cleared_at", sa.BigInteger))
    op.create_index("requests_by_clearing", "requests", ["cleared_at"])
    names = (
        "id",
        "kind",
        "state",
        "automatic",
        "requester",
        "email",
        "amount",
        "created_at",
        "decided_in",
        "cleared_at",
    )
    requests = sa.table("requests", *map(sa.column, names))
    approvals = sa.table("approvals", *map(sa.column, ("request_id", "state", "ended_at")))
    its = approvals.c.request_id == requests.c.id
    last_decision = sa.select(sa.func.max(approvals.c.ended_at)).where(its).scalar_subquery()
    is_all_approved = ~sa.exists().where(its, approvals.c.state != "approved")
    is_cleared = requests.c.state.in_(["cleared", "running", "pending", "unknown", "done", "failed"]) | (
        (requests.c.state == "waiting") & requests.c.decided_in.is_not(None) & is_all_approved
    )
    op.execute(
        requests.update().where(is_cleared).values(cleared_at=sa.func.coalesce(last_decision, requests.c.created_at))
    )

    people = op.create_table("people", sa.Column("id", sa.Text, primary_key=True), sa.Column("name", sa.Text))
    unnamed = sa.text("name IS NULL")
    op.create_index("people_unnamed", "people", ["id"], sqlite_where=unnamed, postgresql_where=unnamed)
    votes = sa.table("votes", sa.column("voter"), sa.column("cast_by"))
    without_email = sa.select(requests.c.requester).where(requests.c.amount.is_not(None), requests.c.email.is_(None))
    op.execute(
        people.insert().from_select(
            ["id"], sa.union(sa.select(votes.c.voter), sa.select(votes.c.cast_by), without_email)
        )
    )

    flags = sa.table("flags", sa.column("key"), sa.column("quiet_until"))
    has_calls = sa.exists().where(requests.c.kind.in_(["tool_call", "graph_call", "plain_interrupt"]))
    flag = sa.select(sa.literal("calls from before the ledger"), sa.literal(FAR_FUTURE, sa.BigInteger)).where(has_calls)
    op.execute(flags.insert().from_select(["key", "quiet_until"], flag))
