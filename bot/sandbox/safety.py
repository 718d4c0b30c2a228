"""Playing a team's own config without touching its shop, its services or its data."""

import os
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from dotenv import dotenv_values

from bot.config.approvals import CREDIT, VARIABLES
from bot.config.schema import Config
from bot.config.workflows import REPLACEABLE, TRAVEL, is_python, tool_name
from bot.runtime.overrides import Overrides
from bot.tools.own_tool import OwnTool
from bot.workflows.loading import Workflow

WITHHELD = ("SLACK_", "STRIPE_", "DATABASE_")
HELD_BACK = (
    "That is approved. The sandbox stops here, because your graph would now act for real. "
    "To let it go on, start the sandbox with --real-tools."
)


@dataclass(frozen=True)
class Safeguards(Overrides):
    """No shop is ever used. Unless `real_tools` is set, nothing else that is approved is really done either."""

    on_config: Callable[[Config], None]
    real_tools: bool

    def config(self, config: Config) -> Config:
        self.on_config(config)
        return _without_idle_servers(_without_a_shop(config))

    def tool(self, name: str, tool: OwnTool) -> OwnTool:
        return tool if self.real_tools else PretendTool(tool.arguments, frozenset(), name)

    def workflow(self, workflow: Workflow) -> Workflow:
        return workflow if self.real_tools else workflow._replace(instead_of_acting=HELD_BACK)


@dataclass(frozen=True)
class PretendTool(OwnTool):
    """A tool that takes the real one's arguments, and does nothing. Even one that only reads might show real data."""

    name: str

    async def _call(self, arguments: dict[str, Any], ours: dict[str, Any]) -> str:
        return f"The sandbox only pretended to {self.name.replace('_', ' ')}. Nothing was really done."


def withhold_secrets(folder: Path) -> None:
    """Keep Slack's, Stripe's and the database's variables from the team's code, which runs in this process.

    They are overwritten and not removed, or loading that code would read them again from the `.env` in `folder`.
    """
    for name in {*os.environ, *dotenv_values(folder / ".env", encoding="utf-8-sig")}:
        if name.upper().startswith(WITHHELD):
            os.environ[name] = "sqlite://" if name.upper() == "DATABASE_URL" else "withheld-by-the-sandbox"


def _without_a_shop(config: Config) -> Config:
    """Leave orders, refunds and tickets to the built-in tools, which keep them in the sandbox's database."""

    def built_in(tools: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(dict.fromkeys(tool_name(tool) if tool_name(tool) in REPLACEABLE else tool for tool in tools))

    agents = {name: agent.model_copy(update={"tools": built_in(agent.tools)}) for name, agent in config.agents.items()}
    servers = {name: server.model_copy(update={"performs": ()}) for name, server in config.mcp.items()}
    return config.model_copy(update={"shop": None, "tickets": None, "agents": agents, "mcp": servers})


def _without_idle_servers(config: Config) -> Config:
    """Leave out the MCP servers whose tools nothing can ask for, such as one that is only there to pay refunds."""
    known = {*VARIABLES, CREDIT, TRAVEL, *config.own_graphs, *map(tool_name, config.own_tools)}
    travel_looks = TRAVEL in config.channels.values() and TRAVEL not in config.tools
    if travel_looks or any(policy.tool not in known for policy in config.policies):
        return config  # any of the servers may have that tool
    used = {tool.partition("/")[0] for tool in config.own_tools if not is_python(tool)}
    return config.model_copy(update={"mcp": {name: its for name, its in config.mcp.items() if name in used}})
