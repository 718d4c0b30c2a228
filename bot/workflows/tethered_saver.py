"""The checkpointer that a team's graph is given for one run. It passes each call over a tether to the bot's."""

import asyncio
from collections.abc import AsyncIterator, Collection, Iterator, Mapping, Sequence
from typing import Any

from langchain_core.runnables import RunnableConfig
from langgraph.checkpoint.base import (
    BaseCheckpointSaver,
    ChannelVersions,
    Checkpoint,
    CheckpointMetadata,
    CheckpointTuple,
)

from bot.workflows.tether import Tether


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
