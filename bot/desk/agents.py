"""The agents, from the config."""

from bot.config.schema import Config
from bot.config.workflows import tool_name
from bot.models.providers import Models
from bot.tools.own_tool import OwnTool
from graphs.desk.agents import Agent
from graphs.desk.tools import TOOLS, TRANSFER, transfer_to


def build_agents(config: Config, own_tools: dict[str, OwnTool], models: Models) -> dict[str, Agent]:
    tools = {name: tool.arguments for name, tool in own_tools.items()} | TOOLS
    transfers = {name: transfer_to(agent.handles) for name, agent in config.agents.items() if not agent.by_rule_only}
    return {
        name: Agent(
            name=name,
            handles=agent.handles,
            prompt=agent.prompt,
            tools={tool: tools[tool] for tool in (*map(tool_name, agent.tools), "call_person")}
            | {TRANSFER + other: transfer for other, transfer in transfers.items() if other != name},
            model=models.get(config.models, agent.model),
            reads_articles=agent.knowledge,
            calls_staff=agent.calls_staff,
        )
        for name, agent in config.agents.items()
    }
