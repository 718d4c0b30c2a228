"""Transactions. All that reads or changes the tables is a plain function of a `Tx`."""

import asyncio
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, Concatenate, NamedTuple, ParamSpec, TypeVar

from sqlalchemy import Connection, CursorResult, Executable, Table
from sqlalchemy.dialects import postgresql
from sqlalchemy.exc import DatabaseError, DBAPIError, OperationalError

from bot.errors import SignoffError
from bot.store.backend import Backend, Superseded, Unavailable, claimed_job
from bot.store.columns import Thread
from bot.store.migrate import migrate
from bot.store.sqlite import Sqlite

P = ParamSpec("P")
T = TypeVar("T")
Clock = Callable[[], datetime]


def system_clock() -> datetime:
    return datetime.now(UTC)


def upsert(table: Table) -> postgresql.Insert:
    """An INSERT that can say what to do on a conflict, which standard SQL can't. SQLite spells it the same."""
    return postgresql.insert(table)


@dataclass(frozen=True)
class Drain:
    thread: Thread


@dataclass(frozen=True)
class Proceed:
    """With a workflow's run."""

    thread: Thread


@dataclass(frozen=True)
class Advance:
    request_id: str


@dataclass(frozen=True)
class Follow:
    """A refund, by asking its shop what has come of it."""

    request_id: str


@dataclass(frozen=True)
class Send:
    lane: str


@dataclass(frozen=True)
class Review:
    """The config has changed, so the waiting requests may have lost approvers."""


@dataclass(frozen=True)
class CatchUp:
    """On what was written in a channel, or in direct messages, while the bot wasn't listening."""

    source: str


Work = Drain | Proceed | Advance | Follow | Send | Review | CatchUp
"""What a transaction leaves to be done. After a crash the sweep finds it in the tables, and every start reviews."""


@dataclass
class Tx:
    connection: Connection
    now: datetime
    backend: Backend
    work: list[Work] = field(default_factory=list)

    def run(self, statement: Executable, /, **values: Any) -> CursorResult[Any]:
        return self.connection.execute(statement, values)

    def all(self, record: Callable[..., T], statement: Executable, /, **values: Any) -> list[T]:
        """The rows as records whose fields are named like the columns."""
        result = self.run(statement, **values)
        names = list(result.keys())
        return [record(**dict(zip(names, row, strict=True))) for row in result]

    def first(self, record: Callable[..., T], statement: Executable, /, **values: Any) -> T | None:
        return next(iter(self.all(record, statement, **values)), None)


class _Queued(NamedTuple):
    job: Callable[[Tx], Any]
    claim: int | None
    result: asyncio.Future[Any]


class Database:
    def __init__(self, place: Path | str, clock: Clock = system_clock) -> None:
        """`place` is SQLite's file, or PostgreSQL's URL."""
        self.clock, self.backend = clock, _backend(place)
        self.on_work: Callable[[Work], None] = lambda work: None
        self._queue: list[_Queued] = []
        self._committer: asyncio.Task[None] | None = None
        self._writing, self._reading = ThreadPoolExecutor(1, "writing"), ThreadPoolExecutor(1, "reading")
        try:
            self._writer, self._reader = self.backend.connect(reading=False), self.backend.connect(reading=True)
            with self.transaction() as tx:
                migrate(tx.connection)
        except (OSError, DatabaseError, Unavailable) as error:
            cause = str(getattr(error, "orig", error)).partition("\n")[0]
            raise SignoffError(f"Can't open the database {self.backend.name}: {cause}. Check DATABASE_URL.") from error

    @contextmanager
    def transaction(self, reading: bool = False) -> Iterator[Tx]:
        """A transaction on the calling thread. The bot uses `run` and `read` instead."""
        connection = self._reader if reading else self._writer
        try:
            with connection.begin():
                self.backend.begin(connection, reading)
                yield Tx(connection, self.clock(), self.backend)
        except DBAPIError as error:
            if isinstance(error, OperationalError) or error.connection_invalidated:
                raise Unavailable(str(error.orig).partition("\n")[0]) from error
            raise

    async def read(self, job: Callable[Concatenate[Tx, P], T], /, *args: P.args, **kwargs: P.kwargs) -> T:
        """Run a short `job` that changes nothing, on what has been committed so far."""

        def transact() -> T:
            with self.transaction(reading=True) as tx:
                return job(tx, *args, **kwargs)

        if self.backend.is_shared:
            return await asyncio.get_running_loop().run_in_executor(self._reading, transact)
        # A reader of SQLite's write-ahead log waits for no writer, and a thread would cost more than the queries do.
        return transact()

    async def run(self, job: Callable[Concatenate[Tx, P], T], /, *args: P.args, **kwargs: P.kwargs) -> T:
        """Run `job` in a transaction, and return once that is on disk.

        Jobs that pile up share one commit. If one of them raises, each is run again by itself,
        so a job must change nothing but the database.
        """
        result: asyncio.Future[T] = asyncio.get_running_loop().create_future()
        self._queue.append(_Queued(lambda tx: job(tx, *args, **kwargs), claimed_job(), result))
        if self._committer is None or self._committer.done():
            self._committer = asyncio.create_task(self._commit_queue())
        return await result

    def close(self) -> None:
        self._writing.shutdown()
        self._reading.shutdown()
        self._writer.close()
        self._reader.close()
        self.backend.engine.dispose()

    async def _commit_queue(self) -> None:
        while self._queue:
            batch, self._queue = self._queue, []
            await self._commit(batch)

    async def _commit(self, batch: list[_Queued]) -> None:
        def transact() -> tuple[list[Any], list[Work]]:
            with self.transaction() as tx:
                self.backend.require_claims(tx.connection, {queued.claim for queued in batch if queued.claim})
                return [queued.job(tx) for queued in batch], tx.work

        try:
            results, work = await asyncio.get_running_loop().run_in_executor(self._writing, transact)
        except Exception as error:
            # A commit whose answer was lost may have happened, so it must not be made again.
            is_final = len(batch) == 1 or (isinstance(error, Unavailable) and not isinstance(error, Superseded))
            for queued in batch:
                if not is_final:
                    await self._commit([queued])
                elif not queued.result.cancelled():
                    queued.result.set_exception(error)
            return
        for queued, result in zip(batch, results, strict=True):
            if not queued.result.cancelled():
                queued.result.set_result(result)
        for item in work:
            self.on_work(item)


def _backend(place: Path | str) -> Backend:
    if isinstance(place, Path):
        return Sqlite(place)
    try:
        from bot.store.postgres import Postgres
    except ImportError:
        raise SignoffError("PostgreSQL needs an extra. Install it with `pip install '.[postgres]'`.") from None
    return Postgres(place)
