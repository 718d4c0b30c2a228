"""Finding the tools that a team's graph calls itself, which the config may name.

A subagent is often no subgraph: a tool calls it. So this also follows what each node and tool refers to.
"""

import inspect
from collections.abc import Iterable, Iterator
from contextlib import suppress

from langchain_core.runnables import Runnable
from langchain_core.tools import BaseTool
from langchain_core.utils.function_calling import convert_to_openai_function
from langgraph.prebuilt import ToolNode
from langgraph.pregel import Pregel

from bot.base.json_schema import Schema

WRAPPED = ("bound", "func", "afunc", "coroutine")
"""Where LangChain's and LangGraph's wrappers keep what they run."""


def schemas_in(graph: object) -> dict[str, Schema]:
    """Return the schema of each tool's arguments, by the tool's name."""
    return {tool.name: _schema_of(tool) for tool in _reachable_from(graph)}


def _schema_of(tool: BaseTool) -> Schema:
    function = convert_to_openai_function(tool)
    return {**function.get("parameters", {}), "description": function.get("description", "")}


def _reachable_from(graph: object) -> Iterator[BaseTool]:
    unvisited, visited = [graph], dict[int, object]()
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
