"""How a team's graph, which runs on the team's loop, reaches the database, and is cut off once it is given up."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable
from concurrent.futures import Future
from contextlib import asynccontextmanager
from contextvars import copy_context
from typing import Any, TypeVar

T = TypeVar("T")


class CutOff(Exception):
    """The bot has stopped waiting for this run, which may save and show nothing more."""


class Tether:
    """Any thread's way to run jobs on the bot's loop, in the context of the work that made it, which fences them."""

    def __init__(self, deadline: asyncio.Timeout, patience: float) -> None:
        self._loop, self._context = asyncio.get_running_loop(), copy_context()
        self._deadline, self._patience = deadline, patience
        self._serving: set[asyncio.Task[Any] | None] = set()
        self._is_closed = False

    async def call(self, job: Callable[[], Awaitable[T]]) -> T:
        # A cancelled write might still commit, and `close` wouldn't know to wait for it.
        return await asyncio.shield(asyncio.wrap_future(self._submit(job)))

    def call_blocking(self, job: Callable[[], Awaitable[T]]) -> T:
        return self._submit(job).result()

    async def close(self) -> None:
        """Refuse further jobs, and wait for those that have begun, so that no write lands after the run's end."""
        self._is_closed = True
        if tasks := [task for task in self._serving if task]:
            await asyncio.wait(tasks)

    @property
    def _is_cut(self) -> bool:
        return self._is_closed or self._deadline.expired()

    def _submit(self, job: Callable[[], Awaitable[T]]) -> Future[T]:
        if self._is_closed:  # the bot's loop may be gone
            raise CutOff
        return self._context.copy().run(asyncio.run_coroutine_threadsafe, self._serve(job), self._loop)

    async def _serve(self, job: Callable[[], Awaitable[T]]) -> T:
        if self._is_cut:
            raise CutOff
        self._serving.add(task := asyncio.current_task())
        self._deadline.reschedule(None)  # a slow database isn't the graph's fault
        try:
            return await job()
        finally:
            self._serving.remove(task)
            if not (self._serving or self._is_cut):
                self._deadline.reschedule(self._loop.time() + self._patience)


@asynccontextmanager
async def tethered(patience: float) -> AsyncIterator[Tether]:
    """Give a tether, and raise `TimeoutError` if nothing comes over it for `patience` seconds.

    Each step saves a checkpoint, so that is a step's timeout. LangGraph's own can't fire while its loop is blocked.
    """
    deadline = asyncio.timeout(patience)
    tether = Tether(deadline, patience)
    try:
        async with deadline:
            yield tether
    finally:
        await tether.close()
