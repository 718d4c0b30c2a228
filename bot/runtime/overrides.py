"""What a trial of a team's config may put in place of the real thing."""

from bot.config.schema import Config
from bot.tools.own_tool import OwnTool
from bot.workflows.loading import Workflow


class Overrides:
    """Hooks on everything that is loaded from the config, at the start and after each edit. These change nothing."""

    def config(self, config: Config) -> Config:
        return config

    def tool(self, name: str, tool: OwnTool) -> OwnTool:
        return tool

    def workflow(self, workflow: Workflow) -> Workflow:
        return workflow


NO_OVERRIDES = Overrides()
