"""Driving a request's action graph: each interrupt becomes a card, and each decision resumes it."""

from typing import Any

from langchain_core.runnables import RunnableConfig
from langgraph.types import Command

from bot.approvals import records, stages
from bot.approvals.states import State
from bot.approvals.team import Team, Teams
from bot.store import outbox
from bot.store.checkpoints import Checkpoints
from bot.store.database import Database, Tx
from graphs.action import ActionEndings, ActionState, build_action


class ActionRunner:
    def __init__(self, db: Database, checkpoints: Checkpoints, teams: Teams, effects: ActionEndings) -> None:
        self._db, self._checkpoints, self._teams = db, checkpoints, teams
        self._graph = build_action(effects, checkpoints)

    async def advance(self, request_id: str) -> None:
        """Run the graph until it needs a person or ends, from wherever it was left.

        Decisions and effects are in the tables, so a run that a crash cuts short is simply run again.
        That is why it needs a checkpoint only where it stops.
        """
        config: RunnableConfig = {"configurable": {"thread_id": request_id}}

        async def run(given: ActionState | Command[Any] | None) -> Any:
            return (await self._graph.ainvoke(given, config, durability="exit")).get("__interrupt__")

        saved = await self._graph.aget_state(config) if await self._checkpoints.latest(request_id) else None
        if saved and saved.tasks:
            pending = saved.interrupts or await run(None)
        else:
            pending = await run(await self._db.read(_start, request_id))
        while pending:
            [interrupt] = pending
            stage = interrupt.value["stage"]
            approved = await self._db.read(_decision_on, request_id, stage)
            approved = await self._teams.run(_wait_for, request_id, stage) if approved is None else approved
            if approved is None:
                return
            pending = await run(Command(resume={interrupt.id: {"approved": approved}}))

        await self._checkpoints.adelete_thread(request_id)
        await self._db.run(_rest, request_id)


def _rest(tx: Tx, request_id: str) -> None:
    if records.get(tx, request_id).state != State.CLEARED:  # or else someone has just pressed Try again
        records.change_request(tx, request_id, ready_since=None)


def _start(tx: Tx, request_id: str) -> ActionState:
    count = len(records.get(tx, request_id).terms.stages)
    return ActionState(request_id=request_id, stages=count, passed=0)


def _decision_on(tx: Tx, request_id: str, stage: int) -> bool | None:
    """Tell whether a stage passed, or return None if it hasn't ended."""
    reached = records.approvals_of(tx, request_id)
    return reached[stage].state == "approved" if stage < len(reached) and reached[stage].state != "open" else None


def _wait_for(tx: Tx, team: Team, request_id: str, stage: int) -> bool | None:
    """Open a stage and post its card if that is still to do, and return its decision as `_decision_on` does."""
    if stage == len(records.approvals_of(tx, request_id)):
        if (request := records.get(tx, request_id)).state != State.WAITING:  # withdrawn between two stages
            return False
        stages.open_stage(tx, team, request, stage)
        if stage:
            outbox.draw_card(tx, request_id, stage - 1)
    if (approved := _decision_on(tx, request_id, stage)) is None:
        records.change_request(tx, request_id, ready_since=None)
    return approved
