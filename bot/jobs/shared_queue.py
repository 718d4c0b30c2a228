"""The queue that replicas share, on Procrastinate. A job's lock is its work's name, so only one replica has it.

No job is retried. One whose replica has gone quiet is deleted, which fences that replica out, and a new one is made.
"""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable, Collection
from contextlib import asynccontextmanager, suppress
from typing import Any, get_args

import structlog
from procrastinate import App, JobContext, PsycopgConnector
from procrastinate.exceptions import AlreadyEnqueued, ConnectorException
from procrastinate.jobs import Status
from psycopg_pool import AsyncConnectionPool

from bot.base.thread import Thread
from bot.jobs.attempts import Attempts
from bot.jobs.queue import SHUTDOWN_SECONDS, JobQueue
from bot.store.backend import claiming
from bot.store.database import CatchUp, Drain, Work

log = structlog.get_logger()

HEARTBEAT_SECONDS = 1.5
DEAD_AFTER_SECONDS = 10
"""Longer than a heartbeat and a shutdown together: a worker has no heartbeat while it finishes its jobs."""
FINISHING_SECONDS = 0.5
"""For the worker to note a job's end itself."""
POLL_SECONDS = 0.4
"""Procrastinate announces a new job at once, but not that a waiting job's lock is free."""
JOBS_AT_ONCE = 10_000
"""In effect no limit, so that a click never queues behind turns. `limits.runs_at_once` bounds those."""
CONNECTIONS = 4
PRIORITIES: dict[type, int] = {Drain: -1, CatchUp: -2}
"""Decisions and replies go before new turns."""
KINDS = {kind.__name__: kind for kind in get_args(Work)}


@asynccontextmanager
async def shared_queue(attempts: Attempts, conninfo: str) -> AsyncIterator[JobQueue]:
    app = App(connector=PsycopgConnector(pool_factory=_pool, conninfo=conninfo, min_size=1, max_size=CONNECTIONS))
    async with app.open_async():
        jobs = SharedQueue(attempts, app)
        tasks = [asyncio.create_task(_again_and_again(step)) for step in (jobs.work, jobs.rescue, jobs.enqueue)]
        try:
            yield jobs
        finally:
            for task in tasks:  # the worker finishes its jobs, and leaves what follows from them to the others
                task.cancel()
                await asyncio.wait([task])


def _pool(**options: Any) -> AsyncConnectionPool:
    """Make a pool without the check before each query, which doubles the round trips. Failures are retried."""
    del options["check"]
    return AsyncConnectionPool(**options)


class SharedQueue:
    def __init__(self, attempts: Attempts, app: App) -> None:
        self._attempts, self._app = attempts, app
        self._task = app.task(name="work", pass_context=True)(self._run)
        self._woken: asyncio.Queue[Work] = asyncio.Queue()
        self._not_yet_queued: set[Work] = set()
        self._wakes = 0
        self._ended: set[int] = set()

    def wake(self, work: Work) -> None:
        self._wakes += 1
        if work not in self._not_yet_queued:
            self._not_yet_queued.add(work)
            self._woken.put_nowait(work)

    async def offer(self, unfinished: Collection[Work]) -> None:
        self._attempts.forget_all_but(set(unfinished))
        if unfinished:
            queued = {job.lock for job in await self._app.job_manager.list_jobs_async()}
            for work in unfinished:
                if _name(work) not in queued:
                    self.wake(work)

    async def idle(self) -> None:
        while True:
            await self._woken.join()
            wakes = self._wakes
            if not list(await self._app.job_manager.list_jobs_async()) and wakes == self._wakes:
                return
            await asyncio.sleep(0.01)

    async def enqueue(self) -> None:
        while True:
            self._not_yet_queued.remove(work := await self._woken.get())
            try:
                if not self._attempts.is_pausing(work):
                    name, priority = _name(work), PRIORITIES.get(type(work), 0)
                    with suppress(AlreadyEnqueued):
                        await self._task.configure(lock=name, queueing_lock=name, priority=priority).defer_async()
            finally:
                self._woken.task_done()

    async def work(self) -> None:
        await self._app.run_worker_async(
            concurrency=JOBS_AT_ONCE,
            delete_jobs="always",
            fetch_job_polling_interval=POLL_SECONDS,
            update_heartbeat_interval=HEARTBEAT_SECONDS,
            stalled_worker_timeout=DEAD_AFTER_SECONDS,
            shutdown_graceful_timeout=SHUTDOWN_SECONDS,
            install_signal_handlers=False,
        )

    async def rescue(self) -> None:
        """Free the locks of a dead replica's jobs, and of our own if the database missed their end."""
        jobs, ended = self._app.job_manager, set(self._ended)
        stuck = list(await jobs.get_stalled_jobs(seconds_since_heartbeat=DEAD_AFTER_SECONDS))
        if ended:
            await asyncio.sleep(FINISHING_SECONDS)
            stuck += [job for job in await jobs.list_jobs_async(status="doing") if job.id in ended]
        self._ended -= ended - {job.id for job in stuck}
        for job in stuck:
            assert job.id and job.lock
            with suppress(ConnectorException):  # another replica was quicker
                await jobs.finish_job_by_id_async(job.id, Status.ABORTED, delete_job=True)
                log.warning("work_taken_over", work=job.lock)
                self.wake(_named(job.lock))

    async def _run(self, context: JobContext) -> None:
        job = context.job
        assert job.id and job.lock
        try:
            if not self._attempts.is_pausing(work := _named(job.lock)):
                with claiming(job.id):
                    await self._attempts.make(work)
        finally:
            self._ended.add(job.id)


async def _again_and_again(step: Callable[[], Awaitable[None]]) -> None:
    """Repeat a step until cancelled, since Procrastinate's worker stops when it loses the database."""
    task = asyncio.current_task()
    while task and not task.cancelling():
        try:
            await step()
        except Exception as error:
            log.warning("queue_unreachable", error=type(error).__name__)
        await asyncio.sleep(0 if task.cancelling() else 1)


def _name(work: Work) -> str:
    return " ".join([type(work).__name__, *map(str, vars(work).values())])


def _named(name: str) -> Work:
    kind, _, subject = name.partition(" ")
    fields = KINDS[kind].__annotations__.values()
    work: Work = KINDS[kind](*(Thread.parse(subject) if field is Thread else subject for field in fields))
    return work
