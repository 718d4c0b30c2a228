"""A conversation knows what the desk has offered and which files were sent, and an order what was bought."""

import sqlalchemy as sa
from alembic import op

revision = "0007"
down_revision = "0006"


def upgrade() -> None:
    op.add_column("conversations", sa.Column("offer", sa.JSON))
    op.add_column("orders", sa.Column("items", sa.Text))
    key = (sa.Column(name, sa.Text, primary_key=True) for name in ("thread", "ts", "link"))
    op.create_table("attachments", *key, *(sa.Column(name, sa.Text, nullable=False) for name in ("writer", "name")))
