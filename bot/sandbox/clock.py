"""The sandbox's time: real time, plus however much the visitor has skipped."""

import asyncio
from contextlib import suppress
from datetime import datetime, timedelta

from bot.runtime.bot import Bot
from bot.store.database import system_clock

SETTLE_SECONDS = 1


class SkippingClock:
    def __init__(self) -> None:
        self.ahead = timedelta(0)
        self.bot: Bot | None = None
        self._one_at_a_time = asyncio.Lock()

    def __call__(self) -> datetime:
        return system_clock() + self.ahead

    async def skip(self, length: timedelta) -> None:
        """Move the clock on, and let the bot act before the next skip, or two quick ones would look like one outage."""
        async with self._one_at_a_time:
            self.ahead += length
            if self.bot:
                await self.bot.sweep()
                with suppress(TimeoutError):  # a model may be thinking
                    await asyncio.wait_for(self.bot.jobs.idle(), SETTLE_SECONDS)
