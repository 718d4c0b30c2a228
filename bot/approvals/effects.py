"""Acting on a request's decisions: running it, at most once, or ending it."""

import json
from collections.abc import Callable, Mapping

import structlog

from bot import money
from bot.approvals import changes, endings, records, results, unknown
from bot.approvals.records import Request
from bot.config.live import LiveConfig
from bot.orders import book, ledger, links
from bot.orders.ledger import State
from bot.orders.payouts import Payer
from bot.slack.blocks import whole
from bot.store import audit, outbox, words
from bot.store.database import Database, Tx
from bot.tools import built_ins
from bot.tools.own_tool import Caller, NotDone, OwnTool

log = structlog.get_logger()


class Effects:
    def __init__(
        self, db: Database, live: LiveConfig, payer: Payer, tools: Callable[[], Mapping[str, OwnTool]]
    ) -> None:
        self._db, self._live, self._payer, self._tools = db, live, payer, tools

    async def perform(self, request_id: str) -> None:
        tool, obstacle = await self._reach_tool(request_id)
        if (request := await self._db.run(self._start, request_id, tool is not None, obstacle)) is None:
            return
        if request.refund and not request.refund.paid_by_tool:
            await self._payer.pay(request.refund)
            await self._db.run(results.succeed, self._live.current, request, None)
        else:
            assert tool
            await self._call(tool, request)

    async def decline(self, request_id: str) -> None:
        await self._db.run(self._decline, request_id)

    async def _reach_tool(self, request_id: str) -> tuple[OwnTool | None, str | None]:
        """Before it is marked as running, so that a server that is down leaves no doubt."""
        if not (tools := self._tools()):
            return None, None
        request = await self._db.read(records.get, request_id)
        tool = tools.get(request.tool) if request.has_effect else None
        try:
            if tool and request.state in (State.WAITING, State.CLEARED):
                await tool.reach()
        except NotDone as obstacle:
            return tool, str(obstacle)
        return tool, None

    async def _call(self, tool: OwnTool, request: Request) -> None:
        written = (await self._db.read(words.about, request.id))["requested"]
        if refund := request.refund:
            amount = money.plain(refund.amount, refund.currency)
            values = {"order_id": refund.order_id, "amount": amount, "currency": refund.currency, "reason": written}
            arguments = built_ins.fitted(tool, values)
        else:
            arguments = built_ins.fitted(tool, json.loads(written)) if request.forwards_ticket else json.loads(written)
        try:
            result = await tool.call(arguments, Caller(request.requester, request.email, request.id))
        except NotDone as refusal:
            await self._db.run(results.fail, self._live.current, request, "the tool refused", str(refusal))
        except (Exception, SystemExit) as error:  # it may have done half of its work
            log.exception("tool_failed", tool=request.tool)
            await self._db.run(unknown.report, self._live.current, request, f"it ended with {type(error).__name__}")
        else:
            await self._db.run(results.succeed, self._live.current, request, result)

    def _start(self, tx: Tx, request_id: str, has_tool: bool, obstacle: str | None) -> Request | None:
        """Mark the request as running, and return it if it is to be run now."""
        request, config = records.get(tx, request_id), self._live.current
        if request.state == State.RUNNING:
            if request.refund and not request.refund.paid_by_tool and self._payer.honours_key:
                return request
            unknown.report(tx, config, request, "it was cut short")
        elif request.state in (State.WAITING, State.CLEARED):
            # The stored decisions are what counts, not the path that the graph took to get here.
            decisions = [approval.state for approval in records.approvals_of(tx, request_id)]
            if decisions != ["approved"] * len(request.terms.stages):
                raise RuntimeError(f"{request_id} was about to run without its sign-off")
            if request.terms.changes:
                changes.carry_out(tx, config, request)
            elif request.terms.publish_to:
                self._publish(tx, request, request.terms.publish_to)
            elif not request.has_effect:
                endings.end(tx, config, request, State.DONE)
            elif change := obstacle or self._what_changed(tx, request, has_tool):
                results.fail(tx, config, request, f"it was not {'paid' if request.refund else 'run'}, because {change}")
            else:
                records.change_request(
                    tx,
                    request_id,
                    state=State.RUNNING,
                    tries=request.tries + 1,
                    paid_by_tool=has_tool and bool(request.refund),
                )
                return records.get(tx, request_id)
        return None

    def _publish(self, tx: Tx, request: Request, channel: str) -> None:
        """The text is the one that the cards were drawn from, and it commits with the ending."""
        for content in whole(json.loads(words.about(tx, request.id)["requested"])["text"]):
            outbox.post(tx, channel, content)
        audit.record(tx, "published", None, request, None, channel=channel, **request.terms.audited)
        endings.end(tx, self._live.current, request, State.DONE)

    def _what_changed(self, tx: Tx, request: Request, has_tool: bool) -> str | None:
        """Hours may have passed since the checks, and orders may have been imported again."""
        if not (request.refund and request.terms.order):
            return None if has_tool else "that tool is no longer in the config"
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

    def _decline(self, tx: Tx, request_id: str) -> None:
        request = records.get(tx, request_id)
        if request.state != State.WAITING:
            return
        if records.approvals_of(tx, request_id)[-1].state == "rejected":
            reason = words.about(tx, request_id).get("rejected", "")
            endings.end(tx, self._live.current, request, State.REJECTED, rejection=reason)
        else:
            results.expire(tx, self._live.current, request)
