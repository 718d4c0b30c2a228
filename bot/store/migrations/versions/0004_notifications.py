"""The outbox holds notifications instead of drawn messages, and a request's result is plain text.

A message that was drawn but not yet sent becomes a notification that holds its blocks.
"""

import re
from xml.sax.saxutils import unescape

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"

RESULT = re.compile(r"(?:<@(\w+)> )?(.*)", re.DOTALL)


def upgrade() -> None:
    db = op.get_bind()
    op.add_column("requests", sa.Column("result_by", sa.Text))
    requests = sa.table("requests", sa.column("id"), sa.column("result"), sa.column("result_by"))
    in_markup = requests.c.result.like("<@%") | requests.c.result.like("%&%")
    for request_id, result in db.execute(sa.select(requests.c.id, requests.c.result).where(in_markup)).all():
        [(person, sentence), *_] = RESULT.findall(result)
        changed = sa.update(requests).values(result=unescape(sentence), result_by=person or None)
        db.execute(changed.where(requests.c.id == request_id))

    outbox = sa.table("outbox", sa.column("id"), sa.column("payload", sa.JSON))
    for row_id, payload in db.execute(sa.select(outbox)).all():
        if "content" in payload or "blocks" in payload:
            blocks = payload.get("content", payload)["blocks"]
            address = {name: value for name, value in payload.items() if name not in ("content", "text", "blocks")}
            parts = [{"type": "Drawn", "values": {"blocks": blocks}}]
            db.execute(sa.update(outbox).where(outbox.c.id == row_id).values(payload=address | {"parts": parts}))
