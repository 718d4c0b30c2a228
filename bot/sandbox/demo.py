"""Putting the sandbox together."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path

from bot.config.environment import Settings
from bot.config.schema import Config
from bot.sandbox import sample
from bot.sandbox.clock import SkippingClock
from bot.sandbox.hosting import hosted
from bot.sandbox.page import Page
from bot.sandbox.safety import Safeguards
from bot.sandbox.scene import Scene
from bot.sandbox.slack.stand_in import StandIn
from bot.sandbox.slack.workspace import Workspace


@asynccontextmanager
async def open_sandbox(
    visitors: Settings, port: int, own: Config | None = None, real_tools: bool = False
) -> AsyncIterator[tuple[str, Path]]:
    """Start the sandbox on a team's `own` config or the sample's, and yield its address and its data's folder."""
    clock = SkippingClock()
    slack = StandIn(Workspace(clock))
    scene = Scene(slack.workspace, own or sample.config(), visitors.model, is_sample=own is None)
    page = Page(slack, clock, scene)
    # The sample's only tools are the example agency's, which book nothing.
    safeguards = Safeguards(scene.follow, real_tools or own is None)
    folders = []

    def config_in(folder: Path) -> Config:
        folders.append(folder)
        return own or sample.copy_config(folder)

    async with hosted(slack, visitors, config_in, scene.customers, port, page.serve, safeguards) as (address, bot):
        page.bot.set_result(bot)
        yield address, folders[0]
