"""LangGraph's SQLite saver, in a file of its own, for async graphs.

`AsyncSqliteSaver` crosses to a thread for every statement. This crosses once for a group of writes, and never to read.
"""

import copy
import sqlite3
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Self

from langchain_core.runnables import RunnableConfig
from langgraph.checkpoint.base import ChannelVersions, Checkpoint, CheckpointMetadata, CheckpointTuple
from langgraph.checkpoint.sqlite import SqliteSaver

from bot.store.backend import LOCK_WAIT_SECONDS
from bot.store.checkpoints import Checkpoints, serializer
from bot.store.group_commit import GroupCommit
from bot.store.sqlite import configure, create_private_file
from bot.store.sqlite_writer import SqliteWriter


class _Grouped(SqliteSaver):
    @contextmanager
    def cursor(self, transaction: bool = True) -> Iterator[sqlite3.Cursor]:
        """Yield a cursor that leaves the commit to the group. The saver's own would commit after each write."""
        yield self.conn.cursor()


class SqliteCheckpoints(SqliteSaver, Checkpoints):
    """A SQLite saver with async methods. The sync ones stay the saver's own, for commands run without the bot."""

    _placeholder = ":{}"

    def __init__(self, path: Path) -> None:
        create_private_file(path)
        super().__init__(_connect(path), serde=serializer())
        self.setup()
        self._grouped = _Grouped(_connect(path), serde=self.serde)
        self._writer, self._commits = SqliteWriter(self._grouped.conn), GroupCommit(self._transact)
        self._last_saved = {}

    def thread_ids(self) -> list[str]:
        return [thread_id for (thread_id,) in self.conn.execute("SELECT DISTINCT thread_id FROM checkpoints")]

    async def latest(self, thread_id: str) -> str | None:
        query = "SELECT max(checkpoint_id) FROM checkpoints WHERE thread_id = ? AND checkpoint_ns = ''"
        with self.cursor(transaction=False) as cursor:
            found: str | None = cursor.execute(query, (thread_id,)).fetchone()[0]
        return found

    def for_workflow(self, classes: Collection[tuple[str, str]]) -> Self:
        clone = copy.copy(self)
        clone._grouped = copy.copy(self._grouped)
        clone.serde = clone._grouped.serde = serializer(classes)
        return clone

    def close(self) -> None:
        self._writer.close()
        self._grouped.conn.close()
        self.conn.close()

    async def aget_tuple(self, config: RunnableConfig) -> CheckpointTuple | None:
        return self.get_tuple(config)

    async def aget_delta_channel_history(self, *, config: RunnableConfig, channels: Sequence[str]) -> Mapping[str, Any]:
        return self.get_delta_channel_history(config=config, channels=channels)

    async def aput(
        self,
        config: RunnableConfig,
        checkpoint: Checkpoint,
        metadata: CheckpointMetadata,
        new_versions: ChannelVersions,
    ) -> RunnableConfig:
        saved: RunnableConfig = await self._commits.run(
            lambda: self._grouped.put(config, checkpoint, metadata, new_versions)
        )
        self._last_saved[config["configurable"]["thread_id"]] = checkpoint["id"]
        return saved

    async def aput_writes(
        self, config: RunnableConfig, writes: Sequence[tuple[str, Any]], task_id: str, task_path: str = ""
    ) -> None:
        await self._commits.run(lambda: self._grouped.put_writes(config, writes, task_id, task_path))

    async def adelete_thread(self, thread_id: str) -> None:
        self._last_saved.pop(thread_id, None)
        await self._commits.run(lambda: self._grouped.delete_thread(thread_id))

    async def _prune(self, kept_ids: str, **values: str) -> None:
        def prune() -> None:
            others = f"thread_id = :thread AND checkpoint_id NOT IN ({kept_ids})"
            for table in ("writes", "checkpoints"):
                self._grouped.conn.execute(f"DELETE FROM {table} WHERE {others}", values)

        self._last_saved.pop(values["thread"], None)
        await self._commits.run(prune)

    async def _transact(self, jobs: list[Callable[[], Any]]) -> list[Any]:
        return await self._writer.transact(lambda: [job() for job in jobs])


def _connect(path: Path) -> sqlite3.Connection:
    connection = sqlite3.connect(path, LOCK_WAIT_SECONDS, check_same_thread=False)
    configure(connection)
    return connection
