"""Reading the accounts. `linking` changes them."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from typing import Any, Literal

from sqlalchemy import Column, bindparam, func, select

from bot.base.people import Customer
from bot.store.database import Tx
from bot.store.tables import account_channels, account_emails, account_guests, account_links, accounts

Mode = Literal["answer", "draft"]
"""Whether the desk answers the account's people, or drafts answers for the staff to send."""


@dataclass(frozen=True)
class Account:
    id: str
    name: str
    stripe_customer: str | None
    tier: str | None
    owner: str | None
    mode: Mode


@dataclass(frozen=True)
class AccountChannel:
    id: str
    account: Account
    organisation: str | None
    """None until Slack has been asked, and empty if only guests speak for the account here."""
    guests: frozenset[str]

    def account_of(self, customer: Customer) -> str | None:
        """Return the account's id if this person speaks for it here."""
        is_one_of_them = self.organisation in customer.organisations or customer.id in self.guests
        return self.account.id if is_one_of_them and not customer.is_ours else None


_ALL = select(*accounts.c["id", "name", "stripe_customer", "tier", "owner", "mode"])
_GET = _ALL.where(accounts.c.id == bindparam("id"))
_NAMED = _ALL.where(accounts.c.key == bindparam("key"))
_CHANNEL = select(*account_channels.c["account", "organisation"]).where(
    account_channels.c.channel == bindparam("channel")
)
_CHANNELS, _EMAILS, _GUESTS = (
    select(column).where(column.table.c.account == bindparam("account")).order_by(column)
    for column in (account_channels.c.channel, account_emails.c.email, account_guests.c.guest)
)
_WITH_EMAIL = select(account_emails.c.account).where(account_emails.c.email == bindparam("email"))
_WITH_STRIPE_CUSTOMER = select(accounts.c.id).where(accounts.c.stripe_customer == bindparam("customer"))
_LINKS = select(*account_links.c["admin", "linked_at"]).where(account_links.c.account == bindparam("account"))
_COUNT = select(func.count()).select_from(accounts)


def key_of(name: str) -> str:
    return " ".join(name.casefold().split())


def find(tx: Tx, account: str | None) -> Account | None:
    return tx.first(Account, _GET, id=account) if account else None


def name_of(tx: Tx, account: str | None) -> str:
    return found.name if (found := find(tx, account)) else ""


def named(tx: Tx, name: str) -> Account | None:
    return tx.first(Account, _NAMED, key=key_of(name))


def channel(tx: Tx, channel_id: str) -> AccountChannel | None:
    for account, organisation in tx.rows(_CHANNEL, channel=channel_id):
        guests = frozenset(tx.column(_GUESTS, account=account))
        return AccountChannel(channel_id, tx.all(Account, _GET, id=account)[0], organisation, guests)
    return None


def has_channel(tx: Tx, channel_id: str) -> bool:
    return bool(tx.rows(_CHANNEL, channel=channel_id))


def all_channels(tx: Tx) -> set[str]:
    return set(tx.column(select(account_channels.c.channel)))


def channels_of(tx: Tx, account: str) -> list[str]:
    return tx.column(_CHANNELS, account=account)


def emails_of(tx: Tx, account: str) -> list[str]:
    return tx.column(_EMAILS, account=account)


def billed_as(tx: Tx, email: str | None, stripe_customer: str | None = None) -> str | None:
    """Return the id of the account that has this Stripe customer, or else this billing email."""
    found: str | None = tx.value(_WITH_STRIPE_CUSTOMER, customer=stripe_customer) if stripe_customer else None
    return found or (tx.value(_WITH_EMAIL, email=email) if email else None)


def links_of(tx: Tx, account: str) -> list[tuple[str, datetime]]:
    return [(admin, linked_at) for admin, linked_at in tx.rows(_LINKS, account=account)]


def count(tx: Tx) -> int:
    return int(tx.value(_COUNT))


def search(tx: Tx, part_of_name: str, most: int) -> list[Account]:
    found = _ALL.where(accounts.c.key.contains(key_of(part_of_name), autoescape=True))
    return tx.all(Account, found.order_by(accounts.c.key).limit(most))


def export(tx: Tx) -> Iterator[dict[str, Any]]:
    """Yield a row for each channel, and one for an account that has none, in the columns of an import."""

    def listed(column: Column[Any]) -> Any:
        its = select(func.aggregate_strings(column, " ")).where(column.table.c.account == accounts.c.id)
        return its.scalar_subquery()

    rows = select(
        accounts.c.name.label("account"),
        *account_channels.c["channel", "organisation"],
        listed(account_emails.c.email).label("emails"),
        *accounts.c["stripe_customer", "tier", "owner", "mode"],
        listed(account_guests.c.guest).label("guests"),
    ).outerjoin_from(accounts, account_channels)
    return (row._asdict() for row in tx.stream(rows.order_by(accounts.c.key, account_channels.c.channel)))
