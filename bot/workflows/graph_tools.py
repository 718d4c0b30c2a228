"""Finding the tools that a team's graph calls itself, which a policy may name.

A subagent is often no subgraph: a tool calls it. So this also follows what each node and tool refers to.
"""

import inspect
from collections.abc import Iterable, Iterator
from contextlib import suppress

from langchain_core.runnables import Runnable
from langchain_core.tools import BaseTool
from langgraph.prebuilt import ToolNode
from langgraph.pregel import Pregel

WRAPPED = ("bound", "func", "afunc", "coroutine")
"""Where LangChain's and LangGraph's wrappers keep what they run."""


def reachable_from(graphs: Iterable[object]) -> Iterator[BaseTool]:
    unvisited, visited = list(graphs), dict[int, object]()
    while unvisited:
        if id(found := unvisited.pop()) not in visited:
            visited[id(found)] = found
            unvisited += _referred_to_by(found)
            if isinstance(found, BaseTool):
                yield found


def _referred_to_by(thing: object) -> Iterable[object]:
    if isinstance(thing, Pregel):
        return [node.bound for node in thing.nodes.values()]
    if isinstance(thing, ToolNode):
        return thing.tools_by_name.values()
    if isinstance(thing, Runnable):
        return [vars(thing).get(name) for name in WRAPPED]
    if isinstance(thing, (dict, list, tuple)):
        return thing.values() if isinstance(thing, dict) else thing
    if inspect.isfunction(thing):
        with suppress(ValueError):  # a variable that it closes over has no value yet
            names = inspect.getclosurevars(thing)
            return [*names.nonlocals.values(), *names.globals.values()]
    return ()
