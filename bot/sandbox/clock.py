"""The sandbox's time: real time, plus however much the visitor has skipped."""

import asyncio
from contextlib import suppress
from datetime import datetime, timedelta

from sqlalchemy import func, select

from bot.runtime.bot import Bot
from bot.store.database import Tx, system_clock
from bot.store.tables import approvals, staff_alerts

SETTLE_SECONDS = 1


class SkippingClock:
    def __init__(self) -> None:
        self.ahead = timedelta(0)
        self._one_at_a_time = asyncio.Lock()

    def __call__(self) -> datetime:
        return system_clock() + self.ahead

    async def skip(self, length: timedelta, bot: Bot) -> None:
        """Move the clock on, stopping at each deadline. To the bot, one leap would look like an outage."""
        async with self._one_at_a_time:
            goal = self.ahead + length
            while self.ahead < goal:
                due = await bot.db.read(_next_deadline)
                self.ahead = min(goal, max(self.ahead, due - system_clock())) if due else goal
                await bot.sweep()
                with suppress(TimeoutError):  # a model may be thinking
                    await asyncio.wait_for(bot.jobs.idle(), SETTLE_SECONDS)


def _next_deadline(tx: Tx) -> datetime | None:
    firsts = (tx.value(select(func.min(t.c.due_at)).where(t.c.due_at > tx.now)) for t in (approvals, staff_alerts))
    return min(filter(None, firsts), default=None)
