"""Jobs that pile up share one commit, and so one wait for the disk."""

import asyncio
from collections.abc import Awaitable, Callable
from typing import Any, Generic, TypeVar

from bot.store.backend import Superseded, Unavailable

Job = TypeVar("Job")


class GroupCommit(Generic[Job]):
    def __init__(
        self, transact: Callable[[list[Job]], Awaitable[list[Any]]], then: Callable[[Job], None] = lambda job: None
    ) -> None:
        """Commit groups with `transact`, which runs jobs in one transaction, and call `then` on each job after."""
        self._transact, self._then = transact, then
        self._queue: list[tuple[Job, asyncio.Future[Any]]] = []
        self._committer: asyncio.Task[None] | None = None

    async def run(self, job: Job) -> Any:
        """Run a job in the next group's transaction, and return its result.

        If one job of a group raises, each is run again by itself. So a job must change nothing but the database.
        """
        result = asyncio.get_running_loop().create_future()
        self._queue.append((job, result))
        if self._committer is None or self._committer.done():
            self._committer = asyncio.create_task(self._commit_queue())
        return await result

    async def _commit_queue(self) -> None:
        while self._queue:
            group, self._queue = self._queue, []
            await self._commit(group)

    async def _commit(self, group: list[tuple[Job, asyncio.Future[Any]]]) -> None:
        try:
            values = await self._transact([job for job, _ in group])
        except Exception as error:
            # A commit whose answer was lost may have happened, so it must not be made again.
            is_final = len(group) == 1 or (isinstance(error, Unavailable) and not isinstance(error, Superseded))
            for job, result in group:
                if not is_final:
                    await self._commit([(job, result)])
                elif not result.cancelled():
                    result.set_exception(error)
            return
        for (_, result), value in zip(group, values, strict=True):
            if not result.cancelled():
                result.set_result(value)
        for job, _ in group:  # afterwards, so that Slack gets its acknowledgements first
            self._then(job)
