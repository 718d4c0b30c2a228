"""Putting the sandbox together."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path

from bot.config.environment import Settings
from bot.sandbox import sample
from bot.sandbox.clock import SkippingClock
from bot.sandbox.hosting import hosted
from bot.sandbox.page import Page
from bot.sandbox.slack.stand_in import StandIn


@asynccontextmanager
async def open_sandbox(visitors: Settings, port: int) -> AsyncIterator[tuple[str, Path]]:
    """Start the sandbox, and yield the page's address and the folder with the sample shop's config and data."""
    clock = SkippingClock()
    slack = StandIn(sample.build_workspace(clock, sample.CUSTOMERS))
    page = Page(slack, clock, visitors.model)
    async with hosted(slack, visitors, sample.copy_config, sample.CUSTOMERS, port, page.serve) as (address, bot):
        clock.bot = bot
        yield address, bot.live.file.file.parent
