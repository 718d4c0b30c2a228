"""Driving a request's action graph: each interrupt becomes a card, and each decision resumes it."""

from typing import Any

from langchain_core.runnables import RunnableConfig
from langgraph.types import Command

from bot.approvals import deadlines, records
from bot.store import outbox
from bot.store.checkpoints import Checkpoints
from bot.store.database import Database, Tx
from graphs.action import ActionState, Effects, build_action


class ActionRunner:
    def __init__(self, db: Database, checkpoints: Checkpoints, effects: Effects) -> None:
        self._db, self._checkpoints = db, checkpoints
        self._graph = build_action(effects, checkpoints)

    async def advance(self, request_id: str) -> None:
        """Run the graph until it needs a person or ends, from wherever it was left.

        Decisions and effects are in the tables, so a run that a crash cuts short is simply run again.
        That is why it needs a checkpoint only where it stops.
        """
        config: RunnableConfig = {"configurable": {"thread_id": request_id}}

        async def run(given: ActionState | Command[Any] | None) -> Any:
            return (await self._graph.ainvoke(given, config, durability="exit")).get("__interrupt__")

        saved = await self._graph.aget_state(config)
        pending = saved.interrupts or await run(None if saved.tasks else await self._db.read(_start, request_id))
        while pending:
            [interrupt] = pending
            approved = await self._db.run(_decision_on, request_id, interrupt.value["stage"])
            if approved is None:
                return
            pending = await run(Command(resume={interrupt.id: {"approved": approved}}))

        await self._checkpoints.adelete_thread(request_id)
        await self._db.run(records.change_request, request_id, ready_since=None)


def _start(tx: Tx, request_id: str) -> ActionState:
    stages = len(records.get(tx, request_id).terms.stages)
    return ActionState(request_id=request_id, stages=stages, passed=0, declined=False)


def _decision_on(tx: Tx, request_id: str, stage: int) -> bool | None:
    """Whether the stage passed, or None while it waits. The first time, this puts up its card."""
    reached = records.approvals_of(tx, request_id)
    if stage < len(reached) and reached[stage].state != "open":
        return reached[stage].state == "approved"
    if stage == len(reached):
        deadlines.open_stage(tx, records.get(tx, request_id), stage)
        if stage:
            outbox.draw_card(tx, request_id, stage - 1)
    records.change_request(tx, request_id, ready_since=None)
    return None
