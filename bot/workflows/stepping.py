"""Reading and running a workflow's graph: a shipped one on the bot's loop, and a team's on the team's."""

from collections.abc import Awaitable, Callable
from functools import partial
from typing import Any, TypeVar

from langchain_core.runnables import RunnableConfig
from langgraph.checkpoint.base import BaseCheckpointSaver
from langgraph.types import StateSnapshot

from bot.tools import user_loop
from bot.workflows import showing
from bot.workflows.loading import Graph, Workflow
from bot.workflows.tether import TetheredSaver, tethered

T = TypeVar("T")
Progress = dict[str, dict[str, str]]
OnBotsLoop = Callable[[Callable[[], Awaitable[None]]], Awaitable[None]]


async def state_of(workflow: Workflow, config: RunnableConfig) -> StateSnapshot:
    """Read the saved state. Even that runs the graph's reducers."""
    return await _on_its_loop(workflow, lambda graph, _: graph.aget_state(config))


async def run(
    workflow: Workflow, config: RunnableConfig, given: Any, show: Callable[[Progress], Awaitable[None]]
) -> StateSnapshot:
    """Run the graph until it pauses or ends, and return its state."""

    async def stream(graph: Graph, on_bots_loop: OnBotsLoop) -> StateSnapshot:
        shown: Progress = {}

        async def show_saved() -> StateSnapshot:
            """Show progress from the checkpoint, so that no crash can take back what the thread has seen."""
            nonlocal shown
            saved = await graph.aget_state(config)
            if (progress := showing.progress_in(saved.values)) != shown:
                await on_bots_loop(partial(show, shown := progress))
            return saved

        async for state in graph.astream(given, config, stream_mode="values", durability="sync"):
            if showing.progress_in(state) != shown:
                await show_saved()
        return await show_saved()

    return await _on_its_loop(workflow, stream)


async def _on_its_loop(workflow: Workflow, job: Callable[[Graph, OnBotsLoop], Awaitable[T]]) -> T:
    graph = workflow.graph
    if not workflow.is_own:  # it shares the desk's model clients, which are bound to the bot's loop
        return await job(graph, lambda call: call())
    assert graph.step_timeout and isinstance(graph.checkpointer, BaseCheckpointSaver)
    async with tethered(graph.step_timeout) as tether:
        saver = TetheredSaver(graph.checkpointer, tether)
        return await user_loop.run(lambda: job(graph.copy({"checkpointer": saver}), tether.call))
