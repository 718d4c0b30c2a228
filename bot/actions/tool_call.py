"""Calling one of a team's own tools, for an agent or for a workflow."""

import json
from typing import Any

import structlog

from bot.actions import results, unknown
from bot.actions.action import Effects
from bot.actions.call import Call
from bot.approvals import lifecycle, records
from bot.approvals.states import State
from bot.config.schema import Config
from bot.store import texts
from bot.store.database import Tx
from bot.tools import payment_results
from bot.tools.own_tool import Caller, NotDone, OwnTool

log = structlog.get_logger()


class ToolCall(Call):
    kind = "tool_call"

    async def perform(self, effects: Effects) -> None:
        db, live, tool = effects.db, effects.live, effects.tools().get(self.tool)
        obstacle = await self._obstacle(tool)
        if not (started := await db.run(_start, live.current, self.id, obstacle)):
            return
        assert tool
        running, arguments = started[0], self.fitted(tool, json.loads(started[1]))
        try:
            result = await tool.call(
                arguments, Caller(self.requester, self.email, self.id, self.terms.account, self.terms.tier)
            )
            reference = payment_results.reference_in(result) if self.money else None
        except NotDone as refusal:
            await db.run(results.fail, live.current, running, "the tool refused", str(refusal))
        except Exception as error:  # it may have done half of its work
            log.exception("tool_failed", tool=self.tool)
            end = results.fail if tool.is_read_only and not self.money else unknown.report
            await db.run(end, live.current, running, *unknown.cause_of(error))
        else:
            await db.run(running.succeed, live.current, result, reference)

    @property
    def when_done(self) -> str:
        return f"It is paid{f' ({self.reference})' if self.reference else ''}." if self.money else super().when_done

    def fitted(self, tool: OwnTool, arguments: dict[str, Any]) -> dict[str, Any]:
        return arguments

    def succeed(self, tx: Tx, config: Config, result: str, reference: str | None) -> None:
        results.succeed(tx, config, self, result, reference=reference)

    async def _obstacle(self, tool: OwnTool | None) -> str | None:
        """Return any obstacle before the call is marked as running, so that a server that is down leaves no doubt."""
        if tool is None:
            return "that tool is no longer in the config"
        try:
            if self.state in (State.WAITING, State.CLEARED):
                await tool.reach()
        except NotDone as obstacle:
            return str(obstacle)
        return None


def _start(tx: Tx, config: Config, request_id: str, obstacle: str | None) -> tuple[ToolCall, str] | None:
    """Mark a call as running and return it with its arguments, if its tool is to be called now."""
    if not (call := records.get_as(tx, ToolCall, request_id)).may_start(tx, config):
        return None
    if (arguments := texts.about(tx, request_id).get("requested")) is None:
        obstacle = "its arguments were lost when the database was restored"
    if obstacle:
        results.fail(tx, config, call, f"it was not run, because {obstacle}")
        return None
    lifecycle.start(tx, call)
    return records.get_as(tx, ToolCall, request_id), str(arguments)
