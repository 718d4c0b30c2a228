"""Four tables are named for what they hold, and so are the deliveries of a staff alert."""

import sqlalchemy as sa
from alembic import op

revision = "0006"
down_revision = "0005"

TABLES = {"calls": "staff_alerts", "notices": "flags", "overheard": "transcripts", "words": "texts"}
INDEXES = {
    "by_thread": ("thread", ""),
    "one_per_thread": ("thread", "state <> 'closed'"),
    "due": ("due_at", "due_at IS NOT NULL"),
}


def upgrade() -> None:
    for old, new in TABLES.items():
        op.rename_table(old, new)
    for name, (column, condition) in INDEXES.items():
        op.drop_index(f"calls_{name}")
        where, unique = sa.text(condition) if condition else None, name == "one_per_thread"
        op.create_index(
            f"staff_alerts_{name}", "staff_alerts", [column], unique=unique, sqlite_where=where, postgresql_where=where
        )
    db, outbox = op.get_bind(), sa.table("outbox", sa.column("id"), sa.column("kind"), sa.column("payload", sa.JSON))
    for row_id, kind, payload in db.execute(sa.select(outbox).where(outbox.c.kind.like("call%"))).all():
        payload["alert_id"] = payload.pop("call_id")
        db.execute(
            sa.update(outbox).where(outbox.c.id == row_id).values(kind=kind.replace("call", "alert"), payload=payload)
        )
