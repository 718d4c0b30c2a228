"""Acting on a request's decisions: running it, or passing it to staff."""

import asyncio
import json
from collections.abc import Callable, Mapping

import structlog

from bot.approvals import changes, endings, records
from bot.approvals.records import Request
from bot.approvals.tools import OwnTool
from bot.config.live import LiveConfig
from bot.orders import book, ledger, links
from bot.orders.ledger import State
from bot.orders.payouts import Payer
from bot.people import calls
from bot.slack.blocks import message, plain
from bot.slack.text import escape
from bot.store import audit, inbox, outbox, words
from bot.store.database import Database, Tx
from graphs.desk.turn import Priority

log = structlog.get_logger()


class Effects:
    def __init__(
        self, db: Database, live: LiveConfig, payer: Payer, tools: Callable[[], Mapping[str, OwnTool]]
    ) -> None:
        self._db, self._live, self._payer, self._tools = db, live, payer, tools

    async def perform(self, request_id: str) -> None:
        if (request := await self._db.run(self._start, request_id)) is None:
            return
        if request.refund:
            await self._payer.pay(request.refund)
            await self._db.run(self._finish_refund, request)
        else:
            await self._call_tool(request)

    async def decline(self, request_id: str) -> None:
        await self._db.run(self._decline, request_id)

    async def _call_tool(self, request: Request) -> None:
        arguments = json.loads((await self._db.read(words.about, request.id))["requested"])
        try:
            async with asyncio.timeout(self._live.current.limits.tool_timeout.total_seconds()):
                result = await self._tools()[request.tool].call(arguments, request.requester, request.email)
        except Exception as error:  # it may have done half of its work, so it is never tried again
            log.exception("tool_failed", tool=request.tool)
            why = f"it ended with {type(error).__name__}, so what it did is unknown. Check before running it again"
            await self._db.run(self._pass_to_staff, request, State.UNKNOWN, why, "urgent")
        else:
            await self._db.run(self._finish_call, request, result)

    def _start(self, tx: Tx, request_id: str) -> Request | None:
        """Mark the request as running, and return it if it is to be run now."""
        request = records.get(tx, request_id)
        if request.state == State.RUNNING:
            if request.refund and self._payer.honours_key:
                return request
            why = "whether it went through is unknown. Check that before anyone does it again"
            self._pass_to_staff(tx, request, State.UNKNOWN, why, "urgent")
        elif request.state in (State.WAITING, State.CLEARED):
            # The stored decisions are what counts, not the path that the graph took to get here.
            decisions = [approval.state for approval in records.approvals_of(tx, request_id)]
            if decisions != ["approved"] * len(request.terms.stages):
                raise RuntimeError(f"{request_id} was about to run without its sign-off")
            if request.terms.changes:
                changes.carry_out(tx, self._live.current, request)
            elif change := self._what_changed(tx, request):
                why = f"it was not {'paid' if request.refund else 'run'}, because {change}"
                self._pass_to_staff(tx, request, State.FAILED, why, "high")
            else:
                records.change_request(tx, request_id, state=State.RUNNING)
                return request
        return None

    def _what_changed(self, tx: Tx, request: Request) -> str | None:
        """Hours may have passed since the checks, and orders may have been imported again."""
        if not (request.refund and request.terms.order):
            return None if request.tool in self._tools() else "no agent has that tool any more"
        order = book.get(tx, request.refund.order_id)
        link = links.of(tx, request.requester)
        link_is_gone = request.terms.order.owned_by_link and (link is None or link.email != request.email)
        if order.email != request.email or link_is_gone:
            return "the order no longer belongs to this customer"
        if ledger.balance(tx, order).spent > order.total:
            return "less than that is now left of the order"
        if order.status != request.terms.order.status and not order.is_ordinary:
            return f"the order's status has become “{order.status}”"
        return None

    def _finish_refund(self, tx: Tx, request: Request) -> None:
        audit.record(tx, "refund_recorded", None, request)
        endings.end(tx, self._live.current, request, State.DONE)

    def _finish_call(self, tx: Tx, request: Request, result: str) -> None:
        assert request.thread
        words.keep(tx, request.id, "result", request.requester, result)
        audit.record(tx, "tool_ran", None, request, tool=request.tool)
        endings.end(tx, self._live.current, request, State.DONE)
        # The agent gets a turn, to put the result into words.
        inbox.add(tx, inbox.Incoming(request.thread, inbox.ts_now(tx), request.requester, "", result_of=request.id))

    def _decline(self, tx: Tx, request_id: str) -> None:
        request = records.get(tx, request_id)
        if request.state != State.WAITING:
            return
        if records.approvals_of(tx, request_id)[-1].state == "rejected":
            reason = words.about(tx, request_id).get("rejected", "")
            endings.end(tx, self._live.current, request, State.REJECTED, rejection=reason)
        elif request.terms.changes:
            endings.end(tx, self._live.current, request, State.EXPIRED, "Nothing has changed.")
        else:
            self._pass_to_staff(tx, request, State.EXPIRED, "it expired before anyone decided", "normal")

    def _pass_to_staff(self, tx: Tx, request: Request, state: State, why: str, priority: Priority) -> None:
        assert request.thread
        config, summary = self._live.current, f"{request.title} ({request.id}): {why}."
        has_card = calls.going_on(tx, request.thread) is not None
        ticket = calls.open_ticket(tx, config, request.thread, request.requester, summary, priority)
        if state == State.UNKNOWN and (has_card or config.calls_channel != config.approvals.channel):
            outbox.post(tx, config.approvals.channel, message(plain(f"{summary} Ticket {ticket} is open.")))
        if state != State.EXPIRED:  # which is audited when the deadline passes
            audit.record(tx, f"{'refund' if request.refund else 'tool'}_{state}", None, request, cause=why)
        endings.end(tx, config, request, state, escape(f"{why[0].upper()}{why[1:]}. Ticket {ticket} is open."))
