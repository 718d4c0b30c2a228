"""Running work as asyncio tasks: different pieces side by side, and never the same one twice at once."""

import asyncio
from collections.abc import Awaitable, Callable
from datetime import datetime, timedelta
from typing import NamedTuple

import structlog

from bot.store.database import Clock, Work

log = structlog.get_logger()

LONGEST_PAUSE_SECONDS = 60


class RetryLater(Exception):
    """The work has to wait, through no fault of its own."""

    def __init__(self, wait: timedelta) -> None:
        self.wait = wait


class Setback(NamedTuple):
    failures: int
    retry_at: datetime


class Lanes:
    """It forgets nothing that matters: all work is in the tables too, and the sweep offers it again."""

    def __init__(self, do: Callable[[Work, int], Awaitable[None]], clock: Clock) -> None:
        """`do` is given the work, and how many times in a row it has failed."""
        self._do, self._clock = do, clock
        self._running: dict[Work, asyncio.Task[None]] = {}
        self._again: set[Work] = set()
        self._setbacks: dict[Work, Setback] = {}
        self._closed = False

    @property
    def is_idle(self) -> bool:
        return not self._running

    def wake(self, work: Work) -> None:
        """There is something new to do. If the work is running, it runs once more afterwards."""
        if work in self._running:
            self._again.add(work)
        else:
            self.offer(work)

    def offer(self, work: Work) -> None:
        """Start the work, unless it is running or waiting to be tried again."""
        setback = self._setbacks.get(work)
        if not (self._closed or work in self._running or (setback and setback.retry_at > self._clock())):
            self._running[work] = asyncio.create_task(self._run(work))

    async def idle(self) -> None:
        while self._running:
            await asyncio.wait(self._running.values())

    async def finish(self, seconds: float) -> None:
        """Let what is running end, and what follows from it. Cancel whatever takes longer."""
        try:
            await asyncio.wait_for(self.idle(), seconds)
        except TimeoutError:
            log.warning("work_left_for_next_start", count=len(self._running))
        self._closed = True
        tasks = list(self._running.values())
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)

    async def _run(self, work: Work) -> None:
        structlog.contextvars.clear_contextvars()
        structlog.contextvars.bind_contextvars(**{name: str(value) for name, value in vars(work).items()})
        failures = self._setbacks.pop(work).failures if work in self._setbacks else 0
        try:
            await self._do(work, failures)
        except RetryLater as later:
            self._setbacks[work] = Setback(failures, self._clock() + later.wait)
        except Exception:
            pause = min(2 ** min(failures, 10) / 2, LONGEST_PAUSE_SECONDS)
            log.exception("work_failed", retry_in_seconds=pause)
            self._setbacks[work] = Setback(failures + 1, self._clock() + timedelta(seconds=pause))
        finally:
            del self._running[work]
        if work in self._again:
            self._again.remove(work)
            self.offer(work)
