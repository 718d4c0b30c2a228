"""`/signoff`. Every answer is for the caller alone."""

import asyncio
import re
from collections.abc import Awaitable, Callable, Collection
from dataclasses import dataclass

from bot.approvals import deadlines, decisions, records
from bot.config.schema import Config
from bot.orders import links
from bot.orders.book import EMAIL
from bot.slack import cards, staff_messages
from bot.slack.blocks import marked, message, note
from bot.slack.directory import LOOKUP_SECONDS, Directory, Person
from bot.slack.text import as_typed, escape, mention, moment
from bot.store import audit, outbox
from bot.store.database import Database, Tx
from bot.store.outbox import Content

PENDING_SHOWN = 20
ID = r"[`*]?(?:R-)?([A-Z0-9]{1,20})[`*]?"
USER = r"(?:<@|@)?([UW][A-Z0-9]+)(?:\|[^>]*)?>?"


@dataclass(frozen=True)
class Command:
    usage: str
    purpose: str
    arguments: str
    """A pattern whose groups are passed to `run`."""
    run: Callable[..., Awaitable[Content]]
    role: str
    allowed: Collection[str]


class Commands:
    def __init__(self, db: Database, config: Config, directory: Directory) -> None:
        self._db, self._config, self._directory = db, config, directory
        deciders, admins = ("approvers and admins", config.deciders), ("admins", config.admins)
        commands = [
            Command("pending", "what is waiting for a decision", "", self._pending, *deciders),
            Command("show ID", "one request, and what came of it", f"(?i){ID}", self._show, *deciders),
            Command("approve ID", "approve a request", f"(?i){ID}", self._decide, *deciders),
            Command(
                "reject ID REASON",
                "reject one; the customer reads the reason",
                rf"(?is){ID}\s+(.+)",
                self._decide,
                *deciders,
            ),
            Command(
                "link @user EMAIL",
                "give a user the orders with that email",
                rf"{USER}\s+(\S+)",
                self._link,
                *admins,
            ),
            Command("unlink @user", "take a link away", USER, self._unlink, *admins),
        ]
        self._commands = {command.usage.split()[0]: command for command in commands}

    async def run(self, user: str, text: str) -> Content:
        name, arguments = [*text.strip().split(maxsplit=1), "", ""][:2]
        person = await self._directory.person(user, self._config.deciders)
        command = self._commands.get(name.lower())
        if command is None:
            return self._help(person, known=name.lower() in ("", "help"))
        if not person.is_among(command.allowed):
            await self._db.run(audit.record, "command_refused", user, command=name.lower(), cause="role")
            unsure = " Slack didn't say who is in their group, so try again." if person.unchecked_groups else ""
            return note(f"`/signoff {name.lower()}` is for {command.role}.{unsure}")
        if not (given := re.fullmatch(command.arguments, arguments)):
            return note(f"Write it as `/signoff {command.usage}`.")
        return await command.run(person, *given.groups())

    def _help(self, person: Person, known: bool) -> Content:
        lines = [f"`/signoff {c.usage}`: {c.purpose}" for c in self._commands.values() if person.is_among(c.allowed)]
        lines = lines or ["`/signoff` is for approvers and admins. For help, write in a support channel or message me."]
        return note("\n".join(lines if known else ["I don't know that command.", *lines]))

    async def _pending(self, person: Person) -> Content:
        def read(tx: Tx) -> Content:
            count, lines = records.count_open(tx), []
            for approval in records.open_approvals(tx, PENDING_SHOWN):
                request = records.get(tx, approval.request_id)
                what = f"{request.shown_amount} on order {escape(request.order_id)} for {mention(request.requester)}"
                lines.append(
                    marked(f"`{request.id}` {what}, until {moment(deadlines.expires_at(request, approval, tx.now))}")
                )
            more = f" These {len(lines)} escalate or expire soonest." if count > len(lines) else ""
            return message(marked(f"*{count} waiting.*{more}" if count else "Nothing is waiting."), *lines)

        return await self._db.read(read)

    async def _show(self, person: Person, typed_id: str) -> Content:
        def read(tx: Tx) -> Content:
            request = records.find(tx, _request_id(typed_id))
            if request is None:
                return note("No request has that id.")
            # No buttons: this copy of the card can't be kept up to date.
            return cards.draw(cards.load(tx, request), self._directory.workspace_url, buttons=False)

        return await self._db.read(read)

    async def _decide(self, person: Person, typed_id: str, typed_reason: str | None = None) -> Content:
        reason = typed_reason and as_typed(typed_reason)
        if reason is not None and not 0 < len(reason) <= decisions.REASON_CHARACTERS:
            return note(f"Give a reason of at most {decisions.REASON_CHARACTERS:,} characters.")
        result = await self._db.run(decisions.decide, self._config, person, _request_id(typed_id), None, reason)
        if isinstance(result, decisions.Refused):
            return note(result.explanation)
        request, verb = result.request, "rejected" if reason else "approved"
        return note(f"You {verb} `{request.id}`: {request.shown_amount} on order {escape(request.order_id)}.")

    async def _link(self, admin: Person, customer: str, typed_email: str) -> Content:
        if customer == admin.id:
            await self._db.run(audit.record, "command_refused", admin.id, command="link", cause="own_link")
            return note("You can't link yourself. Ask another admin.")
        email = as_typed(typed_email).lower().removeprefix("mailto:")
        if len(email) > 254 or not EMAIL.fullmatch(email):
            return note("That isn't an email address. Write it as `/signoff link @user EMAIL`.")
        profile = await asyncio.wait_for(self._directory.profile(customer), LOOKUP_SECONDS)
        if profile is None or profile.get("is_bot"):
            return note("Slack knows no such person. Pick them from the list that opens when you type @.")

        def commit(tx: Tx) -> None:
            links.link(tx, admin.id, customer, email)
            outbox.post(tx, self._config.approvals.channel, staff_messages.linked(admin.id, customer, email))

        await self._db.run(commit)
        return note(f"Linked {mention(customer)} to {escape(email)}. The approvers have been told.")

    async def _unlink(self, admin: Person, customer: str) -> Content:
        def commit(tx: Tx) -> Content:
            if not links.unlink(tx, admin.id, customer):
                return note(f"{mention(customer)} isn't linked.")
            outbox.post(tx, self._config.approvals.channel, staff_messages.unlinked(admin.id, customer))
            return note(f"Unlinked {mention(customer)}. The approvers have been told.")

        return await self._db.run(commit)


def _request_id(typed: str) -> str:
    return f"R-{typed.upper()}"
