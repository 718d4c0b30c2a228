"""Seeing the accounts, and what admins change about them."""

import asyncio
import re

from bot.accounts import accounts, details, invitations, linking
from bot.accounts.accounts import Account, AccountChannel
from bot.accounts.details import BadDetail
from bot.base.people import Person
from bot.base.typed_text import as_typed
from bot.slack.commands import USER, Command, CommandGroup, Mistyped
from bot.slack.directory import LOOKUP_SECONDS
from bot.slack.render import account_cards
from bot.slack.render.blocks import Content, message, note, sections
from bot.slack.render.text import escape, mention
from bot.store.database import Tx

CHANNEL = r"(?:<#)?([CG][A-Z0-9]{2,20})(?:\|[^>]*)?>?"
LISTED = 30
SPELLINGS = {"stripe": "stripe_customer", "email": "emails", "organization": "organisation"}
CHANGES = "name, emails, stripe, organisation, tier, owner, mode, guest, unguest, link or unlink"


class AccountCommands(CommandGroup):
    heading = "Accounts"

    def commands(self) -> list[Command]:
        return [
            Command("accounts [NAME]", "the customer companies", "(.{0,100})", self._list, "staff"),
            Command(
                "account #channel [WHAT VALUE]",
                f"see its account, or change it: {CHANGES}",
                rf"{CHANNEL}(?:\s+(\w{{1,20}})(?:\s+(.+))?)?",
                self._account,
                "admins",
            ),
        ]

    async def _list(self, person: Person, name: str) -> Content:
        def line(tx: Tx, account: Account) -> str:
            channels = ", ".join(f"<#{channel}>" for channel in accounts.channels_of(tx, account.id)[:5])
            owner, mode = account.owner and mention(account.owner), "draft mode" * (account.mode == "draft")
            return " · ".join(
                filter(None, [f"*{escape(account.name)}*", channels, escape(account.tier or ""), owner, mode])
            )

        def read(tx: Tx) -> Content:
            if not (found := accounts.search(tx, as_typed(name), LISTED + 1)):
                return note("There is no such account. To make one, invite me to its channel.")
            more = ["There are more. Add part of a name to the command."] if len(found) > LISTED else []
            return message(*sections([*(line(tx, account) for account in found[:LISTED]), *more]))

        return await self.db.read(read)

    async def _account(self, admin: Person, channel: str, what: str | None, value: str | None) -> Content:
        what = what and SPELLINGS.get(what.lower(), what.lower())
        if (linked := await self.db.read(accounts.channel, channel)) is None:
            return await self._offer_link(channel, what)
        if what in ("guest", "unguest"):
            await self._change_guests(admin, linked.account, value or "", is_added=what == "guest")
        elif what == "unlink":
            await self.db.run(linking.unlink, self.config, admin.id, linked.account, channel)
            return note(f"<#{channel}> is no longer linked to {escape(linked.account.name)}.")
        elif what and what != "link":
            if what not in details.READERS or what == "channel" or not value:
                raise Mistyped(f"Say what to change, and to what. You can give {CHANGES}.")
            await self._change(admin, linked, what, value)
        return await self.db.read(_show, channel)

    async def _offer_link(self, channel: str, what: str | None) -> Content:
        if what != "link":
            return note(f"<#{channel}> is no account's. To link it, write `/signoff account #channel link`.")
        if not await self.db.run(invitations.ask_admins, self.config, channel, None, is_asked_for=True):
            raise Mistyped("signoff.toml has another use for that channel.")
        return note(f"A card to link <#{channel}> is in <#{self.config.approvals.channel}>.")

    async def _change(self, admin: Person, linked: AccountChannel, what: str, value: str) -> None:
        try:
            given = details.read({what: value if what == "owner" else as_typed(value)})
            if given.get("owner") and not await asyncio.wait_for(
                self.directory.is_colleague(given["owner"]), LOOKUP_SECONDS
            ):
                raise Mistyped("An account's owner must be one of our own people.")
            await self.db.run(linking.change, admin.id, linked.account, given | {"channel": linked.id})
        except BadDetail as bad:
            raise Mistyped(f"{bad}.") from None

    async def _change_guests(self, admin: Person, account: Account, typed: str, is_added: bool) -> None:
        if not (named := re.fullmatch(USER, typed.strip())):
            raise Mistyped("Pick one person from the list that opens when you type @.")
        if not is_added:
            if not await self.db.run(linking.drop_guest, admin.id, account, named[1]):
                raise Mistyped(f"They aren't a guest of {account.name}.")
            return
        if not await asyncio.wait_for(self.directory.profile(named[1]), LOOKUP_SECONDS):
            raise Mistyped("Slack knows no such person.")
        if (await self.directory.customer(named[1])).is_ours or Person(named[1], admin.roster).is_among(
            self.config.all_staff
        ):
            raise Mistyped("They are one of our own people, who are never customers in an account's channel.")
        await self.db.run(linking.name_guest, admin.id, account, named[1])


def _show(tx: Tx, channel: str) -> Content:
    linked = accounts.channel(tx, channel)
    assert linked
    account = linked.account
    shown = {"channels": accounts.channels_of(tx, account.id), "organisation": linked.organisation}
    shown |= {"guests": sorted(linked.guests), "emails": accounts.emails_of(tx, account.id)}
    shown |= {name: getattr(account, name) for name in ("stripe_customer", "tier", "owner", "mode")}
    return message(*sections([f"*{escape(account.name)}*", *account_cards.lines(shown)]))
