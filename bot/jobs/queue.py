"""Running work: different pieces side by side, and never the same one twice at once."""

import asyncio
from collections.abc import AsyncIterator, Collection
from contextlib import asynccontextmanager
from typing import Protocol

import structlog

from bot.jobs.attempts import Attempts
from bot.store.database import Work

log = structlog.get_logger()

SHUTDOWN_SECONDS = 7.5


class JobQueue(Protocol):
    """A runner of work. It may forget anything: all work is in the tables too, and the sweep offers it again."""

    def wake(self, work: Work) -> None:
        """Start work that has something new to do. If it is running, run it once more afterwards."""

    async def offer(self, unfinished: Collection[Work]) -> None:
        """Start each piece of work, unless it is running or waiting to be tried again."""

    async def idle(self) -> None:
        """Return once nothing is running."""


@asynccontextmanager
async def local_queue(attempts: Attempts) -> AsyncIterator[JobQueue]:
    jobs = LocalQueue(attempts)
    try:
        yield jobs
    finally:
        await jobs.finish()


class LocalQueue:
    """A queue for one process, which run work as asyncio tasks."""

    def __init__(self, attempts: Attempts) -> None:
        self._attempts = attempts
        self._running: dict[Work, asyncio.Task[None]] = {}
        self._again: set[Work] = set()
        self._closed = False

    def wake(self, work: Work) -> None:
        if work in self._running:
            self._again.add(work)
        else:
            self._start(work)

    async def offer(self, unfinished: Collection[Work]) -> None:
        for work in unfinished:
            self._start(work)

    async def idle(self) -> None:
        while self._running:
            await asyncio.wait(self._running.values())

    async def finish(self) -> None:
        """Let what is running end, and what follows from it. Cancel whatever takes longer."""
        try:
            await asyncio.wait_for(self.idle(), SHUTDOWN_SECONDS)
        except TimeoutError:
            log.warning("work_left_for_next_start", count=len(self._running))
        self._closed = True
        tasks = list(self._running.values())
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)

    def _start(self, work: Work) -> None:
        if not (self._closed or work in self._running or self._attempts.is_pausing(work)):
            self._running[work] = asyncio.create_task(self._run(work))

    async def _run(self, work: Work) -> None:
        try:
            await self._attempts.make(work)
        finally:
            del self._running[work]
        if work in self._again:
            self._again.remove(work)
            self._start(work)
