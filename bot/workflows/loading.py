"""Building the workflows that the config binds to channels."""

import dataclasses
import sys
from collections.abc import Collection, Iterator, Mapping
from enum import Enum
from typing import Any, NamedTuple

from langgraph.channels import DeltaChannel, LastValue
from langgraph.graph import StateGraph
from langgraph.pregel import Pregel
from pydantic import BaseModel

from bot.actions import call
from bot.base.errors import SignoffError
from bot.base.json_schema import Schema
from bot.config.approvals import VARIABLES
from bot.config.schema import Config
from bot.config.workflows import PIPELINE, REVIEW, SUPPORT, TRAVEL, TRAVEL_TOOLS
from bot.models.providers import Models
from bot.spending import arguments, checks
from bot.spending.arguments import MoneyArguments
from bot.store.checkpoints import Checkpoints
from bot.tools import user_code
from bot.tools.own_tool import OwnTool
from bot.workflows import forms, graph_tools
from graphs import pipeline, review, travel
from graphs.desk.tools import tool_schemas

Graph = Pregel[Any, Any, Any, Any]


class Workflow(NamedTuple):
    graph: Graph
    keeps_messages: bool
    """Whether new messages are added to its `messages`, rather than put in their place."""
    needs_old_checkpoints: bool
    is_own: bool
    """Whether it is a team's, rather than a shipped one."""
    buttons: tuple[str, ...] = ()
    """Those that go under each of its replies."""
    schemas: Mapping[str, Schema] = {}
    """Of the arguments of the tools that its graph calls itself, by name."""
    instead_of_acting: str | None = None
    """If set, the reply that ends a run where the graph would go on to do what has been approved."""

    def saving_to(self, checkpoints: Checkpoints) -> "Workflow":
        """Return a copy that saves to `checkpoints`, never to its own saver: a pause has to outlast a restart."""
        return self._replace(graph=self.graph.copy({"checkpointer": checkpoints}))


def load(
    config: Config, models: Models, tools: Mapping[str, OwnTool], listed: Collection[str]
) -> dict[str, Workflow | None]:
    """Build the workflows by name, with None for one that lacks its model. `listed` are all the servers' tools."""
    workflows: dict[str, Workflow | None] = {}
    for name in sorted(set(config.channels.values()) - {SUPPORT}):
        workflows[name] = None
        is_own = name in config.own_graphs
        if graph := load_own(name, config) if is_own else _shipped(name, config, models, tools):
            # A step of travel is one short call to the model. Any other may be a long piece of writing.
            patience = config.limits.model_timeout if name == TRAVEL else config.limits.step_timeout
            graph = graph.copy({"step_timeout": graph.step_timeout or patience.total_seconds()})
            channels = [channel for part in _with_subgraphs(graph) for channel in part.channels.values()]
            keeps_messages = not isinstance(graph.channels["messages"], LastValue)
            has_deltas = any(isinstance(channel, DeltaChannel) for channel in channels)
            buttons = tuple(forms.TOOL_OF_BUTTON) if name == TRAVEL and not models.get(config.models) else ()
            schemas = graph_tools.schemas_in(graph) if is_own else {}
            workflows[name] = Workflow(graph, keeps_messages, has_deltas, is_own, buttons, schemas)
    try:
        _check_settings(config, workflows, tools, listed)
    except ValueError as error:
        raise SignoffError(f"{config.file.name}: {error}.") from None
    return workflows


def schemas_of(workflows: Mapping[str, Workflow | None], tools: Mapping[str, OwnTool]) -> dict[str, Schema]:
    """Return the schema of each tool's arguments by its name, whether Signoff calls it or a graph does."""
    in_graphs = {name: schema for one in workflows.values() if one for name, schema in one.schemas.items()}
    return in_graphs | {name: tool.schema for name, tool in tools.items()}


def _check_settings(
    config: Config, workflows: Mapping[str, Workflow | None], tools: Mapping[str, OwnTool], listed: Collection[str]
) -> None:
    """Refuse a setting whose tool doesn't exist, or that names something that the tool doesn't take."""
    every = schemas_of(workflows, tools)
    config.check_tool_names([*listed, *every])
    checks.check(config, every)
    for policy in (policy for policy in config.policies if policy.variables and policy.tool not in VARIABLES):
        schemas = {
            name: every[name] for name in (TRAVEL_TOOLS if policy.tool == TRAVEL else [policy.tool]) if name in every
        }
        known = [name for schema in schemas.values() for name in schema.get("properties", ())]
        known += arguments.VARIABLES if any(MoneyArguments.of(config, *tool) for tool in schemas.items()) else ()
        known += call.OF_CUSTOMER
        if schemas and not any(schema.get("additionalProperties") for schema in schemas.values()):
            policy.require_variables_among(dict.fromkeys(known))


def own_classes(config: Config) -> set[tuple[str, str]]:
    """Return the classes that a team's state may hold: those already imported that are made to hold data."""
    if not config.own_graphs:
        return set()
    modules = (getattr(module, "__dict__", {}) for module in list(sys.modules.values()))
    classes = {value for module in modules for value in list(module.values()) if issubclass(type(value), type)}
    kept = (cls for cls in classes if issubclass(cls, (BaseModel, Enum, tuple)) or dataclasses.is_dataclass(cls))
    return {(cls.__module__, cls.__name__) for cls in kept}


def _shipped(name: str, config: Config, models: Models, tools: Mapping[str, OwnTool]) -> Graph | None:
    model = models.get(config.models, at_length=name != TRAVEL)
    if name == REVIEW:
        assert config.review
        return review.build_review(model, config.review.most_versions, config.review.prompt or review.PROMPT).compile()
    if name == PIPELINE:
        stages = list(_stages(config)) or pipeline.STAGES
        return pipeline.build_pipeline(model, stages).compile() if model else None
    if missing := [tool for tool in TRAVEL_TOOLS if tool not in tools or tool not in config.tools_of(TRAVEL)]:
        raise SignoffError(
            f"travel needs the tool {missing[0]}, from an MCP server or under [tools]. To try it, add [mcp.example] "
            'with command = "python" and args = ["-m", "bot.sandbox.travel_agency"].'
        )
    schemas = tool_schemas({tool: tools[tool].arguments for tool in TRAVEL_TOOLS})
    return travel.build_travel(model, dict(zip(TRAVEL_TOOLS, schemas, strict=True))).compile()


def _stages(config: Config) -> Iterator[pipeline.Role]:
    """Yield the config's pipeline roles. One with a shipped role's name takes from it what the config omits."""
    shipped, names = {stage["name"]: stage for stage in pipeline.STAGES}, [s.name for s in config.pipeline.stages]
    for place, given in enumerate(config.pipeline.stages):
        ours = shipped.get(given.name, pipeline.Role(name=given.name, prompt=""))
        stage = pipeline.Role(name=given.name, prompt=given.prompt or ours["prompt"])
        if not stage["prompt"]:
            raise SignoffError(f"pipeline.stages: {given.name} needs a prompt.")
        if target := given.sends_back_to or ours.get("sends_back_to"):
            if target not in names[:place]:
                raise SignoffError(f"pipeline.stages: {given.name} needs `sends_back_to`, with an earlier stage.")
            stage["sends_back_to"] = target
        yield stage


def load_own(path: str, config: Config) -> Graph:
    try:
        found = user_code.load(path, config.file.parent)
        graph = found.compile() if isinstance(found, StateGraph) else found
        if not isinstance(graph, Pregel):
            raise TypeError(f"it is a {type(found).__name__}, not a LangGraph graph")
        if "messages" not in graph.channels:
            raise TypeError("its state has no `messages`")
        if any(part.interrupt_before_nodes or part.interrupt_after_nodes for part in _with_subgraphs(graph)):
            raise TypeError("interrupt_before and interrupt_after give a card nothing to show. Call interrupt(value)")
    except Exception as error:
        raise SignoffError(f"The graph {path} can't be loaded: {type(error).__name__}: {error}.") from error
    return graph


def _with_subgraphs(graph: Graph) -> list[Graph]:
    return [graph, *(part for _, part in graph.get_subgraphs(recurse=True) if isinstance(part, Pregel))]
