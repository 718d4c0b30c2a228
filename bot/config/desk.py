"""The parts of `signoff.toml` that make up the desk: its agents, routing and articles."""

import re
import tomllib
from collections.abc import Collection
from functools import cache
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator
from yarl import URL

from bot.config.section import Conditional, Section
from bot.config.workflows import BUILT_IN_TOOLS, check_own_tool

NOT_AGENTS = ("human", "none", "triage")
SAMPLE_SITUATION = {
    "text": "Hello",
    "keywords": ["order"],
    "account": "Acme Ltd",
    "tier": "vip",
    "orders": [{"id": "A-1", "total": 1.0, "currency": "USD", "status": "paid"}],
    "agent": "order",
    "handoffs": ["order"],
    "answering": False,
    "complaint": True,
    "complaints": 1,
}


@cache
def shipped() -> dict[str, Any]:
    return tomllib.loads(Path(__file__).with_name("desk.toml").read_text("utf-8"))


def _tool(tool: str) -> str:
    if tool not in BUILT_IN_TOOLS and not re.search("[:/]", tool):
        built_in = ", ".join(BUILT_IN_TOOLS)
        raise ValueError(f'{tool!r} isn\'t a tool. Write "module:function", "server/tool", or one of {built_in}')
    return tool if tool in BUILT_IN_TOOLS else check_own_tool(tool)


def _agent_name(name: str) -> str:
    if name in NOT_AGENTS or not re.fullmatch(r"[a-z][a-z0-9_]{0,39}", name):
        raise ValueError(f"can't be an agent's name. Use small letters, digits and _, and not {', '.join(NOT_AGENTS)}")
    return name


class Agent(Section):
    handles: str = Field(min_length=1)
    prompt: str = ""
    model: str | None = None
    tools: tuple[Annotated[str, AfterValidator(_tool)], ...] = ("create_ticket",)
    examples: tuple[str, ...] = ()
    knowledge: bool = False
    by_rule_only: bool = False
    calls_staff: bool = False

    @property
    def own_tools(self) -> list[str]:
        return [tool for tool in self.tools if tool not in BUILT_IN_TOOLS]


def _over_shipped(given: object) -> object:
    """Merge a team's agents into the shipped ones, key by key."""
    if not isinstance(given, dict):
        return given
    ours = shipped()["agents"]
    return ours | {name: ours.get(name, {}) | keys if isinstance(keys, dict) else keys for name, keys in given.items()}


Agents = Annotated[dict[Annotated[str, AfterValidator(_agent_name)], Agent], BeforeValidator(_over_shipped)]


class Rule(Conditional):
    name: str = Field(min_length=1, max_length=100)
    priority: int = Field(default=75, strict=True)
    when: str
    agent: str

    @model_validator(mode="after")
    def _can_be_evaluated(self) -> Self:
        if self.variables.difference(SAMPLE_SITUATION) or self.matches(SAMPLE_SITUATION) is None:
            raise ValueError(f"when = {self.when!r} must come to true or false, from {', '.join(SAMPLE_SITUATION)}")
        return self


class Routing(Section):
    model: str | None = None
    rules: tuple[Rule, ...] = ()


def check_targets(rules: Collection[Rule], agents: Collection[str]) -> None:
    for rule in rules:
        if rule.agent != "human" and rule.agent not in agents:
            raise ValueError(f"routing.rules: {rule.agent!r} isn't an agent. There are: {', '.join(agents)}, human")


class Embeddings(Section):
    model: str | None = None


def _web_address(address: str) -> str:
    if not re.fullmatch(r"https?://[^\s<>|/@?#]+(/[^\s<>|#]*)?", address) or not URL(address).host:
        raise ValueError("must be an address such as https://help.example.com, with no password in it")
    return address


class Knowledge(Section):
    path: Path | None = None
    published_at: Annotated[str, AfterValidator(_web_address)] | None = None
    url: Annotated[str, AfterValidator(_web_address)] | None = None

    @model_validator(mode="after")
    def _has_a_folder_to_link_to(self) -> Self:
        if self.published_at and not self.path:
            raise ValueError("published_at is the address of the folder in `path`. To read a site, set `url` instead")
        return self

    @property
    def is_set(self) -> bool:
        return bool(self.path or self.url)
