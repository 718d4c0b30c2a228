"""A conversation knows whether it is private, and a refund whether finance may have had it before a restore.

Nothing says which of the stored conversations hold a tool's result, so all of them count as private.
"""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    op.add_column("conversations", sa.Column("is_private", sa.Boolean, nullable=False, server_default=sa.true()))
    op.add_column("requests", sa.Column("maybe_exported", sa.Boolean, nullable=False, server_default=sa.false()))
