"""LangGraph's SQLite saver, in a file of its own, for async graphs.

`AsyncSqliteSaver` crosses to a thread for every statement. This crosses once for a write, and for a read not at all.
"""

import asyncio
import copy
import sqlite3
from collections.abc import Callable, Collection, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, Self, TypeVar

from langchain_core.runnables import RunnableConfig
from langgraph.checkpoint.base import ChannelVersions, Checkpoint, CheckpointMetadata, CheckpointTuple
from langgraph.checkpoint.sqlite import SqliteSaver

from bot.store.backend import Unavailable
from bot.store.checkpoints import LATEST_OF_EACH_GRAPH, Checkpoints, serializer
from bot.store.sqlite import configure, create_private_file

T = TypeVar("T")


class SqliteCheckpoints(SqliteSaver, Checkpoints):
    def __init__(self, path: Path) -> None:
        create_private_file(path)
        connection = sqlite3.connect(path, check_same_thread=False)
        configure(connection)
        super().__init__(connection, serde=serializer())
        self.setup()
        self._reader = SqliteSaver(sqlite3.connect(path), serde=self.serde)
        self._reader.setup()
        self._worker = ThreadPoolExecutor(1, "checkpoints")
        self._last_saved = {}

    def thread_ids(self) -> list[str]:
        return [thread_id for (thread_id,) in self._reader.conn.execute("SELECT DISTINCT thread_id FROM checkpoints")]

    async def latest(self, thread_id: str) -> str | None:
        query = "SELECT max(checkpoint_id) FROM checkpoints WHERE thread_id = ? AND checkpoint_ns = ''"
        found: str | None = self._reader.conn.execute(query, (thread_id,)).fetchone()[0]
        return found

    async def keep_only(self, thread_id: str, checkpoint_id: str) -> None:
        await self._prune(":kept", thread=thread_id, kept=checkpoint_id)

    async def keep_latest(self, thread_id: str) -> None:
        await self._prune(LATEST_OF_EACH_GRAPH.format(":thread"), thread=thread_id)

    def for_workflow(self, classes: Collection[tuple[str, str]]) -> Self:
        clone = copy.copy(self)
        clone._reader = copy.copy(self._reader)
        clone.serde = clone._reader.serde = serializer(classes)
        return clone

    def close(self) -> None:
        self._worker.shutdown()
        self._reader.conn.close()
        self.conn.close()

    async def aget_tuple(self, config: RunnableConfig) -> CheckpointTuple | None:
        return self._reader.get_tuple(config)

    async def aget_delta_channel_history(self, *, config: RunnableConfig, channels: Sequence[str]) -> Mapping[str, Any]:
        return self._reader.get_delta_channel_history(config=config, channels=channels)

    async def aput(
        self,
        config: RunnableConfig,
        checkpoint: Checkpoint,
        metadata: CheckpointMetadata,
        new_versions: ChannelVersions,
    ) -> RunnableConfig:
        saved = await self._off_loop(self.put, config, checkpoint, metadata, new_versions)
        self._last_saved[config["configurable"]["thread_id"]] = checkpoint["id"]
        return saved

    async def aput_writes(
        self, config: RunnableConfig, writes: Sequence[tuple[str, Any]], task_id: str, task_path: str = ""
    ) -> None:
        await self._off_loop(self.put_writes, config, writes, task_id, task_path)

    async def adelete_thread(self, thread_id: str) -> None:
        self._last_saved.pop(thread_id, None)
        await self._off_loop(self.delete_thread, thread_id)

    async def _prune(self, kept_ids: str, **values: str) -> None:
        def prune() -> None:
            with self.cursor() as cursor:
                for table in ("writes", "checkpoints"):
                    others = f"thread_id = :thread AND checkpoint_id NOT IN ({kept_ids})"
                    cursor.execute(f"DELETE FROM {table} WHERE {others}", values)

        self._last_saved.pop(values["thread"], None)
        await self._off_loop(prune)

    async def _off_loop(self, function: Callable[..., T], *args: Any) -> T:
        try:
            return await asyncio.get_running_loop().run_in_executor(self._worker, function, *args)
        except sqlite3.OperationalError as error:
            raise Unavailable(str(error)) from error
