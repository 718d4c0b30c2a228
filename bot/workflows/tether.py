"""How a team's graph, which runs on the team's loop, reaches the database, and is cut off once it is given up."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable, Collection, Iterator, Mapping, Sequence
from concurrent.futures import Future
from contextlib import asynccontextmanager
from contextvars import copy_context
from typing import Any, TypeVar

from langchain_core.runnables import RunnableConfig
from langgraph.checkpoint.base import (
    BaseCheckpointSaver,
    ChannelVersions,
    Checkpoint,
    CheckpointMetadata,
    CheckpointTuple,
)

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


class TetheredSaver(BaseCheckpointSaver[str]):
    """A saver that calls the bot's over a tether. Its sync methods are for a node that invokes without `await`."""

    def __init__(self, saver: BaseCheckpointSaver[str], tether: Tether) -> None:
        super().__init__(serde=saver.serde)
        self._saver, self._tether = saver, tether

    def get_next_version(self, current: str | None, channel: None) -> str:
        return self._saver.get_next_version(current, channel)

    def with_allowlist(self, extra_allowlist: Collection[tuple[str, ...]]) -> "TetheredSaver":
        return TetheredSaver(self._saver.with_allowlist(extra_allowlist), self._tether)

    async def aget_tuple(self, config: RunnableConfig) -> CheckpointTuple | None:
        return await self._tether.call(lambda: self._saver.aget_tuple(config))

    def get_tuple(self, config: RunnableConfig) -> CheckpointTuple | None:
        return self._tether.call_blocking(lambda: self._saver.aget_tuple(config))

    async def aget_delta_channel_history(self, *, config: RunnableConfig, channels: Sequence[str]) -> Mapping[str, Any]:
        return await self._tether.call(lambda: self._saver.aget_delta_channel_history(config=config, channels=channels))

    def get_delta_channel_history(self, *, config: RunnableConfig, channels: Sequence[str]) -> Mapping[str, Any]:
        return self._tether.call_blocking(
            lambda: self._saver.aget_delta_channel_history(config=config, channels=channels)
        )

    async def aput(
        self,
        config: RunnableConfig,
        checkpoint: Checkpoint,
        metadata: CheckpointMetadata,
        new_versions: ChannelVersions,
    ) -> RunnableConfig:
        return await self._tether.call(lambda: self._saver.aput(config, checkpoint, metadata, new_versions))

    def put(
        self,
        config: RunnableConfig,
        checkpoint: Checkpoint,
        metadata: CheckpointMetadata,
        new_versions: ChannelVersions,
    ) -> RunnableConfig:
        return self._tether.call_blocking(lambda: self._saver.aput(config, checkpoint, metadata, new_versions))

    async def aput_writes(
        self, config: RunnableConfig, writes: Sequence[tuple[str, Any]], task_id: str, task_path: str = ""
    ) -> None:
        await self._tether.call(lambda: self._saver.aput_writes(config, writes, task_id, task_path))

    def put_writes(
        self, config: RunnableConfig, writes: Sequence[tuple[str, Any]], task_id: str, task_path: str = ""
    ) -> None:
        self._tether.call_blocking(lambda: self._saver.aput_writes(config, writes, task_id, task_path))

    async def alist(self, config: RunnableConfig | None, **options: Any) -> AsyncIterator[CheckpointTuple]:
        for saved in await asyncio.to_thread(self.list, config, **options):
            yield saved

    def list(self, config: RunnableConfig | None, **options: Any) -> Iterator[CheckpointTuple]:
        """List a thread's checkpoints. Either saver does so for any thread, but SQLite's holds a lock to the last."""
        return iter([*self._saver.list(config, **options)])
