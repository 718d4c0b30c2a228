"""Seeing and deciding requests."""

import re

from bot.actions import amendments
from bot.approvals import decisions, questions, queue, records
from bot.approvals.comments import COMMENT_CHARACTERS
from bot.approvals.request import Request
from bot.approvals.team import Team
from bot.base import money
from bot.base.people import Person
from bot.base.typed_text import as_typed
from bot.slack.commands import READERS, Command, CommandGroup, Mistyped, Role, typed
from bot.slack.render import cards, refusals, unknown_cards
from bot.slack.render.blocks import Content, message, note, sections
from bot.slack.render.text import escape
from bot.store.database import Tx
from graphs.refusal import Refusal

PENDING_SHOWN = 20
ID = r"(?is)[`*]?(?:R-)?([A-Z0-9]{1,20})[`*]?"
NAMES = re.compile(r"<[@#!][^<>]{0,200}>|\b[A-Za-z]{1,10}-\w{1,30}|#\d{1,30}")
"""Mentions, and ids such as T-12 or #1001."""
MAY_BE_AN_AMOUNT = re.compile(
    r"\d|\b(?:half|third|quarter|partial(?:ly)?|percent|dollars?|euros?|pounds?|ten|(?:twen|thir|for|fif|six|seven|eigh|nine)ty"
    r"|hundred|thousand)\b|一半|[十百千万]",
    re.IGNORECASE,
)


class RequestCommands(CommandGroup):
    heading = "Requests"

    def commands(self) -> list[Command]:
        role: Role = "approvers and admins"
        return [
            Command("pending", "what is waiting for a decision", "", self._pending, READERS),
            Command("show ID", "one request, and what came of it", ID, self._show, READERS),
            Command("approve ID [COMMENT]", "approve a request", rf"{ID}(?:\s+(.+))?", self._approve, role),
            Command("reject ID REASON", "reject one; the customer reads why", rf"{ID}\s+(.+)", self._reject, role),
            Command("lower ID AMOUNT", "approve a lower amount", rf"{ID}\s+(.{{1,40}})", self._lower, role),
            Command("ask ID QUESTION", "ask the customer; the clock stops", rf"{ID}\s+(.+)", self._ask, role),
            Command("comment ID TEXT", "add a comment for the team", rf"{ID}\s+(.+)", self._comment, role),
        ]

    async def _pending(self, person: Person) -> Content:
        def read(tx: Tx) -> Content:
            total, first = queue.everything(tx, PENDING_SHOWN)
            unknown = map(unknown_cards.in_brief, records.unknown(tx, PENDING_SHOWN))
            more = f" These {len(first)} have the nearest deadlines." if total > len(first) else ""
            heading = f"*{total:,} waiting.*{more}" if total else "Nothing is waiting."
            return message(*sections([heading, *(cards.in_brief(tx, *item) for item in first), *unknown]))

        return await self.db.read(read)

    async def _show(self, person: Person, typed_id: str) -> Content:
        def read(tx: Tx, team: Team) -> Content:
            if (request := records.find(tx, request_id(typed_id))) is None:
                return note("No request has that id.")
            # No buttons: this copy of the card can't be kept up to date.
            return cards.draw(cards.load(tx, team, request), self.directory.workspace_url, buttons=False)

        return await self.teams.read(read)

    async def _approve(self, person: Person, typed_id: str, comment: str | None) -> Content:
        if comment and MAY_BE_AN_AMOUNT.search(as_typed(NAMES.sub("", comment))):
            raise Mistyped(
                "Nothing was approved, because that may be an amount. To approve less, write `/signoff "
                "lower ID AMOUNT`. "
                "If it is a comment, add it with `/signoff comment ID TEXT`, and then approve."
            )
        result = await self.teams.run(
            decisions.approve, person.id, request_id(typed_id), None, _words(comment) if comment else ""
        )
        return answer("approved", result)

    async def _reject(self, person: Person, typed_id: str, reason: str) -> Content:
        return answer(
            "rejected", await self.teams.run(decisions.reject, person.id, request_id(typed_id), None, _words(reason))
        )

    async def _lower(self, person: Person, typed_id: str, typed_amount: str) -> Content:
        request = await self.db.read(records.find, request_id(typed_id))
        if request is None or request.money is None:
            return note(refusals.explain(Refusal("no_amount" if request else "not_waiting")))
        amount = typed.amount(typed_amount, request.money.currency)
        result = await self.teams.run(amendments.amend, person.id, request.id, None, amount)
        return answer(f"approved {money.show(amount, request.money.currency)} in place of", result)

    async def _ask(self, person: Person, typed_id: str, question: str) -> Content:
        result = await self.teams.run(questions.ask, person.id, request_id(typed_id), None, _words(question))
        return answer("asked the customer about", result)

    async def _comment(self, person: Person, typed_id: str, comment: str) -> Content:
        return answer(
            "commented on", await self.teams.run(questions.comment, person.id, request_id(typed_id), _words(comment))
        )


def request_id(typed_id: str) -> str:
    return f"R-{typed_id.upper()}"


def _words(text: str) -> str:
    if not 0 < len(words := as_typed(text)) <= COMMENT_CHARACTERS:
        raise Mistyped(f"Write at most {COMMENT_CHARACTERS:,} characters.")
    return words


def answer(did: str, result: Request | Refusal, warning: str = "") -> Content:
    if isinstance(result, Refusal):
        return note(refusals.explain(result))
    return note(f"You {did} `{result.id}`: {escape(result.subject)}. {warning}".strip())
