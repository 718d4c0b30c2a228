"""Seeing and deciding requests."""

from bot.approvals import deadlines, decisions, records
from bot.slack import cards
from bot.slack.blocks import marked, message, note
from bot.slack.commands import Command, CommandGroup, Role
from bot.slack.directory import Person
from bot.slack.text import as_typed, escape, mention, moment
from bot.store.database import Tx
from bot.store.outbox import Content

PENDING_SHOWN = 20
ID = r"[`*]?(?:R-)?([A-Z0-9]{1,20})[`*]?"


class RequestCommands(CommandGroup):
    def commands(self) -> list[Command]:
        role: Role = "approvers and admins"
        return [
            Command("pending", "what is waiting for a decision", "", self._pending, role),
            Command("show ID", "one request, and what came of it", f"(?i){ID}", self._show, role),
            Command("approve ID", "approve a request", f"(?i){ID}", self._decide, role),
            Command("reject ID REASON", "reject one; the customer reads why", rf"(?is){ID}\s+(.+)", self._decide, role),
        ]

    async def _pending(self, person: Person) -> Content:
        def read(tx: Tx) -> Content:
            count, lines = records.count_open(tx), []
            for approval in records.open_approvals(tx, PENDING_SHOWN):
                request = records.get(tx, approval.request_id)
                what = f"{escape(request.subject)} for {mention(request.requester)}"
                lines.append(
                    marked(f"`{request.id}` {what}, until {moment(deadlines.expires_at(request, approval, tx.now))}")
                )
            more = f" These {len(lines)} escalate or expire soonest." if count > len(lines) else ""
            return message(marked(f"*{count} waiting.*{more}" if count else "Nothing is waiting."), *lines)

        return await self.db.read(read)

    async def _show(self, person: Person, typed_id: str) -> Content:
        def read(tx: Tx) -> Content:
            request = records.find(tx, _request_id(typed_id))
            if request is None:
                return note("No request has that id.")
            # No buttons: this copy of the card can't be kept up to date.
            return cards.draw(cards.load(tx, request), self.directory.workspace_url, buttons=False)

        return await self.db.read(read)

    async def _decide(self, person: Person, typed_id: str, typed_reason: str | None = None) -> Content:
        reason = typed_reason and as_typed(typed_reason)
        if reason is not None and not 0 < len(reason) <= decisions.REASON_CHARACTERS:
            return note(f"Give a reason of at most {decisions.REASON_CHARACTERS:,} characters.")
        result = await self.db.run(decisions.decide, self.config, person, _request_id(typed_id), None, reason)
        if isinstance(result, decisions.Refused):
            return note(result.explanation)
        request, verb = result.request, "rejected" if reason else "approved"
        return note(f"You {verb} `{request.id}`: {escape(request.subject)}.")


def _request_id(typed: str) -> str:
    return f"R-{typed.upper()}"
