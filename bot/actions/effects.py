"""Acting on a request's decisions: running it, at most once, or ending it."""

import json
from collections.abc import Callable, Mapping

import structlog

from bot.actions import changes, publishing, results, unknown
from bot.actions.refund.paying import Refunds
from bot.approvals import lifecycle, records
from bot.approvals.records import Request
from bot.approvals.states import State
from bot.config.live import LiveConfig
from bot.config.schema import Config
from bot.store import words
from bot.store.database import Database, Tx
from bot.tools import built_ins
from bot.tools.own_tool import Caller, NotDone, OwnTool

log = structlog.get_logger()


class Effects:
    def __init__(
        self, db: Database, live: LiveConfig, refunds: Refunds, tools: Callable[[], Mapping[str, OwnTool]]
    ) -> None:
        self._db, self._live, self._refunds, self._tools = db, live, refunds, tools

    async def perform(self, request_id: str) -> None:
        if (request := await self._db.read(records.get, request_id)).refund:
            await self._refunds.perform(request)
            return
        tool = self._tools().get(request.tool) if request.has_effect else None
        if await self._db.run(self._start, request_id, await _obstacle(tool, request)):
            assert tool
            await self._call(tool, await self._db.read(records.get, request_id))

    async def decline(self, request_id: str) -> None:
        await self._db.run(self._decline, request_id)

    async def _call(self, tool: OwnTool, request: Request) -> None:
        arguments = json.loads((await self._db.read(words.about, request.id))["requested"])
        arguments = built_ins.fitted(tool, arguments) if request.forwards_ticket else arguments
        try:
            result = await tool.call(arguments, Caller(request.requester, request.email, request.id))
        except NotDone as refusal:
            await self._db.run(results.fail, self._live.current, request, "the tool refused", str(refusal))
        except Exception as error:  # it may have done half of its work
            log.exception("tool_failed", tool=request.tool)
            end = results.fail if tool.is_read_only else unknown.report
            await self._db.run(end, self._live.current, request, *unknown.cause_of(error))
        else:
            await self._db.run(results.succeed, self._live.current, request, result)

    def _start(self, tx: Tx, request_id: str, obstacle: str | None) -> bool:
        """Whether its tool is to be called now. If so, it is marked as running."""
        request, config = records.get(tx, request_id), self._live.current
        if request.state == State.RUNNING:
            unknown.report(tx, config, request, "it was cut short")
        elif request.state in (State.WAITING, State.CLEARED):
            records.require_sign_off(tx, request)
            if request.terms.changes:
                changes.carry_out(tx, config, request)
            elif not unknown.report_if_restored(tx, config, request):
                return _begin(tx, config, request, obstacle)
        return False

    def _decline(self, tx: Tx, request_id: str) -> None:
        request = records.get(tx, request_id)
        if request.state != State.WAITING:
            return
        if records.approvals_of(tx, request_id)[-1].state == "rejected":
            reason = words.about(tx, request_id).get("rejected", "")
            lifecycle.end(tx, self._live.current, request, State.REJECTED, rejection=reason)
        else:
            results.expire(tx, self._live.current, request)


def _begin(tx: Tx, config: Config, request: Request, obstacle: str | None) -> bool:
    if request.terms.publish_to:
        publishing.begin(tx, request)
    elif not request.has_effect:
        lifecycle.end(tx, config, request, State.DONE)
    elif obstacle:
        results.fail(tx, config, request, f"it was not run, because {obstacle}")
    else:
        lifecycle.start(tx, request)
        return True
    return False


async def _obstacle(tool: OwnTool | None, request: Request) -> str | None:
    """Looked for before it is marked as running, so that a server that is down leaves no doubt."""
    if tool is None:
        return "that tool is no longer in the config"
    try:
        if request.state in (State.WAITING, State.CLEARED):
            await tool.reach()
    except NotDone as obstacle:
        return str(obstacle)
    return None
