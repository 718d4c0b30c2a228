"""Accounts, who reads each channel, waits for a reply, drafts, invoices, and tickets' links."""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0009"
down_revision = "0008"


def _key(name: str, *more: Any) -> sa.Column[Any]:
    return sa.Column(name, sa.Text, *more, primary_key=True)


def _required(name: str, kind: Any = sa.Text, *more: Any) -> sa.Column[Any]:
    return sa.Column(name, kind, *more, nullable=False)


def _partial_index(name: str, table: str, column: str, where: str, unique: bool = False) -> None:
    op.create_index(name, table, [column], unique=unique, sqlite_where=sa.text(where), postgresql_where=sa.text(where))


def upgrade() -> None:
    _accounts()
    _conversations()
    for table, column in (("requests", "account"), ("orders", "stripe_customer"), ("tickets", "link")):
        op.add_column(table, sa.Column(column, sa.Text))
    op.add_column("tickets", sa.Column("is_to_forward", sa.Boolean, nullable=False, server_default=sa.false()))
    op.create_index("requests_by_thread", "requests", ["thread"])
    _partial_index("requests_by_account", "requests", "account", "account IS NOT NULL")
    _partial_index("orders_invoiced", "orders", "stripe_customer", "stripe_customer IS NOT NULL")
    _partial_index("tickets_to_forward", "tickets", "id", "is_to_forward")


def _accounts() -> None:
    op.create_table(
        "accounts",
        _key("id"),
        *map(_required, ("name", "key")),
        *(sa.Column(name, sa.Text) for name in ("stripe_customer", "tier", "owner")),
        _required("mode"),
        sa.UniqueConstraint("key", name="accounts_one_per_name"),
        sa.UniqueConstraint("stripe_customer", name="accounts_one_per_stripe_customer"),
    )
    for table, key, *more in (
        ("account_channels", "channel", "organisation"),
        ("account_emails", "email"),
    ):
        account = _required("account", sa.Text, sa.ForeignKey("accounts.id"))
        op.create_table(table, _key(key), account, *(sa.Column(name, sa.Text) for name in more))
        op.create_index(f"{table}_by_account", table, ["account"])
    op.create_table("account_guests", _key("account", sa.ForeignKey("accounts.id")), _key("guest"))
    op.create_table(
        "account_links",
        _key("account", sa.ForeignKey("accounts.id")),
        _key("admin"),
        _required("linked_at", sa.BigInteger),
    )
    op.create_table(
        "readers",
        _key("channel"),
        sa.Column("outsiders", sa.JSON),
        *(_required(name, sa.BigInteger) for name in ("as_of", "good_until")),
    )


def _conversations() -> None:
    for column in ("account", "tier"):
        op.add_column("conversations", sa.Column(column, sa.Text))
    op.create_table("participants", _key("thread"), _key("person"))
    op.create_table("drafts", _key("thread"), *map(_required, ("id", "customer", "text")))
    op.create_table(
        "waits",
        sa.Column("id", sa.Integer().with_variant(sa.BigInteger(), "postgresql"), primary_key=True),
        *map(_required, ("thread", "customer")),
        sa.Column("account", sa.Text),
        _required("is_addressed", sa.Boolean),
        *(_required(name, sa.BigInteger) for name in ("started_at", "deadline")),
        *(sa.Column(name, sa.BigInteger) for name in ("due_at", "ended_at", "replied_in")),
    )
    op.create_index("waits_by_age", "waits", ["started_at"])
    op.create_index("waits_by_thread", "waits", ["thread"])
    _partial_index("waits_one_per_thread", "waits", "thread", "ended_at IS NULL", unique=True)
    _partial_index("waits_due", "waits", "due_at", "due_at IS NOT NULL")
