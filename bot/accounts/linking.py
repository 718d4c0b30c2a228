"""Changing the accounts. Each change is audited. `admin` is None for one from a file, which needs nobody's check."""

import secrets
from collections.abc import Collection, Mapping
from typing import Any

from sqlalchemy import bindparam, delete, insert, select, update

from bot.accounts import accounts
from bot.accounts.accounts import Account
from bot.accounts.details import BadDetail
from bot.base.notifications import to_staff
from bot.config.schema import Config
from bot.store import audit, bookmarks, outbox, tables, texts
from bot.store.database import Tx, upsert
from bot.store.tables import account_channels, account_emails, account_guests, account_links

GIVE_ACCESS = ("channel", "organisation", "emails", "stripe_customer", "guest")
"""The details that give an account people or orders."""

_ADD, _ADD_EMAIL = insert(tables.accounts), insert(account_emails)
_CHANGE = update(tables.accounts).where(tables.accounts.c.id == bindparam("account"))
_DROP_EMAILS = delete(account_emails).where(account_emails.c.account == bindparam("account"))
_NEW_CHANNEL, _NEW_LINK = upsert(account_channels), upsert(account_links)
_KEEP_CHANNEL = _NEW_CHANNEL.on_conflict_do_update(
    index_elements=["channel"], set_={"organisation": _NEW_CHANNEL.excluded.organisation}
)
_KEEP_LINK = _NEW_LINK.on_conflict_do_update(
    index_elements=["account", "admin"], set_={"linked_at": _NEW_LINK.excluded.linked_at}
)
_UNASKED = select(*account_channels.c["channel", "account"]).where(account_channels.c.organisation.is_(None))


def save(tx: Tx, admin: str | None, details: Mapping[str, Any]) -> dict[str, Any]:
    """Add the account that has this name, or change it, and return the details that are new."""
    if account := accounts.named(tx, details["name"]):
        return change(tx, admin, account, {name: value for name, value in details.items() if name != "name"})
    account = Account(f"A-{secrets.token_hex(6)}", "", None, None, None, "answer")
    tx.run(_ADD, **vars(account), key=account.id)
    return change(tx, admin, account, details)


def change(tx: Tx, admin: str | None, account: Account, details: Mapping[str, Any]) -> dict[str, Any]:
    """Change an account, and return the details that are new. Raise `BadDetail` if another account has one."""
    _require_free(tx, account, details)
    new = {name: value for name, value in details.items() if getattr(account, name, value) != value}
    if new:
        tx.run(_CHANGE, account=account.id, **new, key=accounts.key_of(new.get("name", account.name)))
    if "emails" in details and details["emails"] != accounts.emails_of(tx, account.id):
        new["emails"] = details["emails"]
        tx.run(_DROP_EMAILS, account=account.id)
        for email in details["emails"]:
            tx.run(_ADD_EMAIL, account=account.id, email=email)
    if "channel" in details:
        new |= _keep_channel(tx, account, details["channel"], details.get("organisation"))
    if new:
        _record(tx, admin, account.id, new)
    return new


def _require_free(tx: Tx, account: Account, details: Mapping[str, Any]) -> None:
    namesake = accounts.named(tx, details["name"]) if "name" in details else None
    linked = accounts.channel(tx, details["channel"]) if "channel" in details else None
    customer = details.get("stripe_customer")
    for detail, value, holder in (
        ("name", "that name", namesake.id if namesake else None),
        ("channel", details.get("channel"), linked.account.id if linked else None),
        ("stripe_customer", customer, accounts.billed_as(tx, None, customer)),
        *(("emails", email, accounts.billed_as(tx, email)) for email in details.get("emails", ())),
    ):
        if holder not in (None, account.id):
            raise BadDetail(detail, f"{value} belongs to {accounts.name_of(tx, holder)} already")


def _keep_channel(tx: Tx, account: Account, channel: str, organisation: str | None) -> dict[str, str]:
    if (old := accounts.channel(tx, channel)) and organisation in (None, old.organisation):
        return {}
    tx.run(_KEEP_CHANNEL, channel=channel, account=account.id, organisation=organisation)
    bookmarks.add(tx, channel)
    return {"channel": channel} | ({} if organisation is None else {"organisation": organisation})


def unlink(tx: Tx, config: Config, admin: str, account: Account, channel: str) -> None:
    tx.run(delete(account_channels).where(account_channels.c.channel == channel))
    bookmarks.keep_for(tx, config.channels)
    _record(tx, admin, account.id, {"unlinked": channel})


def name_guest(tx: Tx, admin: str, account: Account, guest: str) -> bool:
    if is_new := bool(tx.run(upsert(account_guests).on_conflict_do_nothing(), account=account.id, guest=guest)):
        _record(tx, admin, account.id, {"guest": guest})
    return is_new


def drop_guest(tx: Tx, admin: str, account: Account, guest: str) -> bool:
    named = (account_guests.c.account == account.id) & (account_guests.c.guest == guest)
    if was_one := bool(tx.run(delete(account_guests).where(named))):
        _record(tx, admin, account.id, {"former_guest": guest})
    return was_one


def follow_new_id(tx: Tx, config: Config, old: str, new: str) -> None:
    """Keep a channel linked when Slack gives it another id, as it may when the channel is first shared."""
    if (linked := accounts.channel(tx, old)) and not accounts.has_channel(tx, new):
        tx.run(update(account_channels).where(account_channels.c.channel == old), channel=new)
        bookmarks.keep_for(tx, config.channels)
        _record(tx, None, linked.account.id, {"channel": new, "unlinked": old})


def learn_organisations(tx: Tx, outsiders: Mapping[str, Collection[str]]) -> None:
    """Give each channel that was imported without an organisation the one that reads it, if just one does.

    This is done once for a channel, so an organisation that joins it later gets nothing.
    """
    unclear = []
    for channel, account in (row for row in tx.rows(_UNASKED) if row[0] in outsiders):
        organisation = min(outsiders[channel]) if len(outsiders[channel]) == 1 else ""
        tx.run(_KEEP_CHANNEL, channel=channel, account=account, organisation=organisation)
        if organisation:
            tx.run(_KEEP_LINK, account=account, admin="", linked_at=tx.now)
            _record(tx, None, account, {"channel": channel, "organisation": organisation})
        else:
            unclear.append(channel)
    if unclear:
        outbox.post_to_approvers(tx, to_staff.OrganisationUnclear(unclear))


def _record(tx: Tx, admin: str | None, account: str, new: Mapping[str, Any]) -> None:
    name, logged = accounts.name_of(tx, account), dict(new)
    if "emails" in new:  # which may be a person's, and so must be erasable
        logged |= {"emails": len(new["emails"]), "words": f"L-{secrets.token_hex(8)}"}
        texts.keep(tx, logged["words"], "account_changed", account, " ".join(new["emails"]))
    audit.record(tx, "account_changed", admin, None, None, account=account, **logged | {"name": name})
    if admin:
        if gives_access := any(new.get(detail) for detail in GIVE_ACCESS):
            tx.run(_KEEP_LINK, account=account, admin=admin, linked_at=tx.now)
        outbox.post_to_approvers(tx, to_staff.AccountChanged(admin, name, dict(new), gives_access))
