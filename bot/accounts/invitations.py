"""The bot has been invited to a channel, and the admins are asked whose it is."""

from collections.abc import Mapping
from datetime import timedelta
from typing import Any

from bot.accounts import accounts, linking
from bot.accounts.details import BadDetail
from bot.base.notifications import to_staff
from bot.base.people import Person
from bot.config.schema import Config
from bot.config.workflows import SUPPORT
from bot.store import audit, flags, named_posts
from bot.store.database import Tx
from graphs.refusal import Refusal

ASKED_EVERY = timedelta(hours=1)
"""Slack may send an event twice."""


def ask_admins(tx: Tx, config: Config, channel: str, inviter: str | None, is_asked_for: bool = False) -> bool:
    """Post a channel's card, and return whether it was posted. An admin can ask for that of a support channel too."""
    if is_asked_for:
        is_wanted = config.channels.get(channel) == SUPPORT or not config.has_channel(channel)
    else:
        is_wanted = not config.has_channel(channel) and flags.first_in(tx, ASKED_EVERY, f"invited to {channel}")
    if is_wanted := is_wanted and not accounts.has_channel(tx, channel):
        named_posts.forget(tx, _card_of(channel))  # one from an earlier invitation is far up the channel by now
        card = to_staff.Invited(list(config.admins), channel, [inviter] if inviter else [])
        named_posts.show(tx, _card_of(channel), config.approvals.channel, card)
    return is_wanted


def objection(tx: Tx, config: Config, admin: Person, channel: str) -> Refusal | None:
    if not admin.is_among(config.admins):
        return Refusal("admins_only")
    return Refusal("link_decided") if accounts.has_channel(tx, channel) else None


def link(tx: Tx, config: Config, admin: Person, details: Mapping[str, Any]) -> Refusal | None:
    """Link a channel to a new account or to one that has this name. Raise `BadDetail` if a detail is another's."""
    channel = details["channel"]
    if refusal := objection(tx, config, admin, channel):
        return refusal
    # The form doesn't show what an existing account has, so it mustn't overwrite that.
    if (account := accounts.named(tx, details["name"])) is None:
        linking.save(tx, admin.id, details)
    elif given := [name for name in ("emails", "stripe_customer", "tier") if name in details]:
        raise BadDetail(given[0], f"{account.name} is an account already. Leave this empty to add the channel to it")
    else:
        linking.change(tx, admin.id, account, {"channel": channel, "organisation": details["organisation"]})
    ending = to_staff.InvitationDecided(admin.id, channel, account.name if account else details["name"])
    named_posts.show(tx, _card_of(channel), config.approvals.channel, ending)
    return None


def decline(tx: Tx, config: Config, admin: Person, channel: str) -> Refusal | None:
    if not (refusal := objection(tx, config, admin, channel)):
        audit.record(tx, "link_declined", admin.id, channel=channel)
        ending = to_staff.InvitationDecided(admin.id, channel, "")
        named_posts.show(tx, _card_of(channel), config.approvals.channel, ending)
    return refusal


def _card_of(channel: str) -> str:
    return f"invitation to {channel}"
