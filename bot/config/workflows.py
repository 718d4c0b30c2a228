"""The parts of `signoff.toml` for the other workflows, and for the tools that a team brings."""

import hashlib
import re
from functools import cached_property
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, Field, PlainSerializer, model_validator

from bot.config.approvals import CHANGE_CONFIG, PUBLISH, REFUND, Policy, StageConfig, check_stages
from bot.config.section import Section
from bot.config.values import ChannelId, Count, Duration

SUPPORT, TRAVEL, PIPELINE, REVIEW = SHIPPED = "support", "travel", "pipeline", "review"
TRAVEL_TOOLS = ("buy_airplane_ticket", "book_hotel")

LOOKUP, TICKET = "lookup_order", "create_ticket"
BUILT_IN_TOOLS = (LOOKUP, "list_orders", REFUND, TICKET, "call_person")
RESERVED = (*BUILT_IN_TOOLS, "withdraw_request", "change_refund", CHANGE_CONFIG, PUBLISH)
REPLACEABLE = (LOOKUP, REFUND, TICKET)
"""A team's tool with one of these names does that tool's work, behind the built-in tool's checks."""


def tool_name(tool: str) -> str:
    return re.split("[:/]", tool, maxsplit=1)[-1]


def is_python(tool: str) -> bool:
    """Tell "module:function" from "server/tool". A server's own name for a tool may hold either sign."""
    return ":" in tool.partition("/")[0]


def check_own_tool(tool: str) -> str:
    if not re.fullmatch(r"[\w.]+:[A-Za-z]\w{0,63}|[\w-]+/\S{1,128}", tool, re.ASCII):
        raise ValueError(f'{tool!r} isn\'t a tool. Write "module:function" or "server/tool"')
    if (name := tool_name(tool)) not in REPLACEABLE and (name in RESERVED or name.startswith("transfer_to_")):
        raise ValueError(f"{tool!r} has the name of a built-in tool. Rename it")
    return tool


def _workflows_tool(tool: str) -> str:
    if tool_name(check_own_tool(tool)) in REPLACEABLE:
        raise ValueError(f"{tool!r} is for the support desk, which checks whose order or ticket it is")
    return tool


def _workflow(name: str) -> str:
    if name.strip().lower() in SHIPPED:
        return name.strip().lower()
    if not re.fullmatch(r"[\w.]+:[\w.]+", name) or ".py:" in name:
        raise ValueError(f'{name!r} isn\'t a workflow. Write {", ".join(SHIPPED)}, or "module:attribute" for a graph')
    return name


def hidden(value: object) -> str:
    """Mask a value with a short hash, so that Slack and the audit log show that it changed but no secret in it."""
    return f"(hidden, {hashlib.sha256(repr(value).encode()).hexdigest()[:6]})"


Workflow = Annotated[str, AfterValidator(_workflow)]
WorkflowTools = dict[Workflow, tuple[Annotated[str, AfterValidator(_workflows_tool)], ...]]
Hidden = PlainSerializer(hidden, when_used="json-unless-none")
PlainName = Annotated[str, Field(pattern=r"^[\w-]{1,40}$")]


class McpServer(Section):
    url: Annotated[str | None, Hidden] = None
    headers: dict[str, Annotated[str, Hidden]] = {}
    command: str | None = None
    args: Annotated[tuple[str, ...], Hidden] = ()
    env: dict[str, Annotated[str, Hidden]] = {}
    timeout: Duration | None = None
    performs: tuple[Literal["lookup_order", "apply_refund", "create_ticket"], ...] | None = None

    @model_validator(mode="after")
    def _one_transport(self) -> Self:
        if bool(self.url or self.headers) == bool(self.command or self.args or self.env) or not (
            self.url or self.command
        ):
            raise ValueError("needs either a url, with any headers, or a command, with any args and env")
        if self.url and not self.url.startswith(("http://", "https://", "${")):
            raise ValueError("its url must begin with https:// or http://")
        return self


class Review(Section):
    stages: tuple[StageConfig, ...] = Field(min_length=1)
    publish_to: ChannelId
    most_versions: Count = 5
    prompt: str | None = None

    @cached_property
    def policy(self) -> Policy:
        return Policy(name=REVIEW, tool=PUBLISH, stages=self.stages)

    @model_validator(mode="after")
    def _can_be_met(self) -> Self:
        check_stages(self.stages)
        return self


class PipelineStage(Section):
    name: PlainName
    prompt: str | None = None
    sends_back_to: str | None = None


class Pipeline(Section):
    stages: tuple[PipelineStage, ...] = Field(default=(), max_length=10)

    @model_validator(mode="after")
    def _stages_fit(self) -> Self:
        earlier: list[str] = []
        for stage in self.stages:
            if stage.name in earlier:
                raise ValueError(f"two stages are named {stage.name}")
            if stage.sends_back_to not in (None, *earlier):
                raise ValueError(f"{stage.name} can send back only to an earlier stage, not {stage.sends_back_to!r}")
            earlier.append(stage.name)
        return self
