"""The action graph: one guarded tool call, signed off stage by stage and then run.

It has a thread of its own, so the conversation that proposed the call goes on while this one waits.
"""

from typing import Literal, Protocol, TypedDict

from langgraph.checkpoint.base import BaseCheckpointSaver
from langgraph.graph import START, StateGraph
from langgraph.graph.state import CompiledStateGraph
from langgraph.types import Command, interrupt


class ActionState(TypedDict):
    request_id: str
    stages: int
    passed: int


class ActionEndings(Protocol):
    """The two ways for an action to end. After a crash either may be called again, and must bear it."""

    async def perform(self, request_id: str) -> None: ...

    async def decline(self, request_id: str) -> None: ...


ActionGraph = CompiledStateGraph[ActionState, None, ActionState, ActionState]


def build_action(effects: ActionEndings, checkpointer: BaseCheckpointSaver[str]) -> ActionGraph:
    async def sign_off(state: ActionState) -> Command[Literal["sign_off", "perform", "decline"]]:
        # A resumed node starts again from its top, so it holds one interrupt and no effect.
        if state["passed"] < state["stages"] and not interrupt({"stage": state["passed"]})["approved"]:
            return Command(goto="decline")
        if state["passed"] + 1 < state["stages"]:
            return Command(update={"passed": state["passed"] + 1}, goto="sign_off")
        return Command(goto="perform")

    async def perform(state: ActionState) -> None:
        await effects.perform(state["request_id"])

    async def decline(state: ActionState) -> None:
        await effects.decline(state["request_id"])

    graph = StateGraph(ActionState)
    graph.add_node(sign_off).add_node(perform).add_node(decline)
    graph.add_edge(START, "sign_off")
    return graph.compile(checkpointer)
