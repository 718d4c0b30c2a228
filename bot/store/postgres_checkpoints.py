"""LangGraph's PostgreSQL saver, fenced: a replica that has lost its job writes nothing."""

import asyncio
import copy
from collections.abc import AsyncIterator, Collection, Iterator, Sequence
from contextlib import asynccontextmanager, contextmanager
from typing import Any, Self

from langchain_core.runnables import RunnableConfig
from langgraph.checkpoint.base import ChannelVersions, Checkpoint, CheckpointMetadata, CheckpointTuple
from langgraph.checkpoint.postgres.aio import AsyncPostgresSaver
from procrastinate.schema import SchemaManager
from psycopg import AsyncConnection, OperationalError, errors
from psycopg.rows import DictRow, dict_row
from psycopg_pool import AsyncConnectionPool

from bot.store.backend import Superseded, Unavailable, claimed_job
from bot.store.checkpoints import Checkpoints, serializer
from bot.store.postgres import HOLD_CLAIMS, SETUP_LOCK, WITH_TIMEOUTS

Pool = AsyncConnectionPool[AsyncConnection[DictRow]]

CONNECTIONS = 4
DROP_UNUSED_BLOBS = """
    DELETE FROM checkpoint_blobs AS b WHERE thread_id = %(thread)s AND NOT EXISTS (
        SELECT FROM checkpoints AS c WHERE c.thread_id = b.thread_id AND c.checkpoint_ns = b.checkpoint_ns
        AND c.checkpoint -> 'channel_versions' ->> b.channel = b.version
    )"""


@asynccontextmanager
async def open_checkpoints(conninfo: str) -> AsyncIterator["PostgresCheckpoints"]:
    options = {"autocommit": True, "row_factory": dict_row}
    pool: Pool = AsyncConnectionPool(conninfo, kwargs=options, min_size=1, max_size=CONNECTIONS, open=False)
    async with pool:
        async with pool.connection() as connection:
            await _set_up(connection)
        yield PostgresCheckpoints(pool)


async def _set_up(connection: AsyncConnection[DictRow]) -> None:
    """Create the tables of the saver and of the queue that fences it, one replica at a time."""
    # To wait inside the server would deadlock with the saver's CREATE INDEX CONCURRENTLY, which waits for queries.
    while not await _value(connection, "SELECT pg_try_advisory_lock(%s) AS value", SETUP_LOCK):
        await asyncio.sleep(0.1)
    await AsyncPostgresSaver(connection).setup()
    if not await _value(connection, "SELECT to_regclass(%s) AS value", "procrastinate_jobs"):
        await connection.execute(SchemaManager.get_schema())
    await connection.execute("SELECT pg_advisory_unlock(%s)", [SETUP_LOCK])


class PostgresCheckpoints(AsyncPostgresSaver, Checkpoints):
    _placeholder = "%({})s"

    def __init__(self, pool: Pool) -> None:
        super().__init__(pool, serde=serializer())
        self._pool, self._last_saved = pool, {}

    async def latest(self, thread_id: str) -> str | None:
        query = "SELECT max(checkpoint_id) AS value FROM checkpoints WHERE thread_id = %s AND checkpoint_ns = ''"
        with _outages():
            async with self._pool.connection() as connection:
                found: str | None = await _value(connection, query, thread_id)
        return found

    def for_workflow(self, classes: Collection[tuple[str, str]]) -> Self:
        clone = copy.copy(self)
        clone.serde = serializer(classes)
        return clone

    async def aget_tuple(self, config: RunnableConfig) -> CheckpointTuple | None:
        with _outages():
            return await super().aget_tuple(config)

    async def aput(
        self,
        config: RunnableConfig,
        checkpoint: Checkpoint,
        metadata: CheckpointMetadata,
        new_versions: ChannelVersions,
    ) -> RunnableConfig:
        async with self._fenced() as connection:
            saver = AsyncPostgresSaver(connection, serde=self.serde)
            saved = await saver.aput(config, checkpoint, metadata, new_versions)
        self._last_saved[config["configurable"]["thread_id"]] = checkpoint["id"]
        return saved

    async def aput_writes(
        self, config: RunnableConfig, writes: Sequence[tuple[str, Any]], task_id: str, task_path: str = ""
    ) -> None:
        async with self._fenced() as connection:
            await AsyncPostgresSaver(connection, serde=self.serde).aput_writes(config, writes, task_id, task_path)

    async def adelete_thread(self, thread_id: str) -> None:
        self._last_saved.pop(thread_id, None)
        async with self._fenced() as connection:
            await AsyncPostgresSaver(connection).adelete_thread(thread_id)

    async def _prune(self, kept_ids: str, **values: str) -> None:
        self._last_saved.pop(values["thread"], None)
        async with self._fenced() as connection:
            for table in ("checkpoint_writes", "checkpoints"):
                others = f"thread_id = %(thread)s AND checkpoint_id NOT IN ({kept_ids})"
                await connection.execute(f"DELETE FROM {table} WHERE {others}", values)
            await connection.execute(DROP_UNUSED_BLOBS, values)

    @asynccontextmanager
    async def _fenced(self) -> AsyncIterator[AsyncConnection[DictRow]]:
        with _outages():
            async with self._pool.connection() as connection, connection.transaction():
                await connection.execute(WITH_TIMEOUTS)
                if (job := claimed_job()) and not (await connection.execute(HOLD_CLAIMS, {"jobs": [job]})).rowcount:
                    raise Superseded
                yield connection


async def _value(connection: AsyncConnection[DictRow], query: str, argument: object) -> Any:
    [row] = await (await connection.execute(query, [argument])).fetchall()
    return row["value"]


@contextmanager
def _outages() -> Iterator[None]:
    try:
        yield
    except (OperationalError, errors.IdleInTransactionSessionTimeout) as error:
        raise Unavailable(type(error).__name__) from error
