"""Transactions. All that reads or changes the tables is a plain function of a `Tx`."""

import asyncio
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, Concatenate, NamedTuple, ParamSpec, TypeVar

from sqlalchemy import URL, Connection, CursorResult, Executable, Table, create_engine, event
from sqlalchemy.dialects import sqlite
from sqlalchemy.exc import DatabaseError

from bot.errors import SignoffError
from bot.store.columns import Thread
from bot.store.migrate import migrate

P = ParamSpec("P")
T = TypeVar("T")
Clock = Callable[[], datetime]

LOCK_WAIT_SECONDS = 30


def system_clock() -> datetime:
    return datetime.now(UTC)


def upsert(table: Table) -> sqlite.Insert:
    """An INSERT that can say what to do on a conflict, which standard SQL can't."""
    return sqlite.insert(table)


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


Work = Drain | Proceed | Advance | Follow | Send | Review
"""What a transaction leaves to be done. After a crash the sweep finds it in the tables, and every start reviews."""


@dataclass
class Tx:
    connection: Connection
    now: datetime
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
    result: asyncio.Future[Any]


class Database:
    def __init__(self, path: Path, clock: Clock = system_clock) -> None:
        self.clock = clock
        self.on_work: Callable[[Work], None] = lambda work: None
        self._queue: list[_Queued] = []
        self._committer: asyncio.Task[None] | None = None
        self._worker = ThreadPoolExecutor(1, "database")
        self._engine = create_engine(
            URL.create("sqlite", database=str(path)),
            connect_args={"timeout": LOCK_WAIT_SECONDS, "isolation_level": None},
            hide_parameters=True,  # they hold customers' words, and errors are logged
        )
        event.listen(self._engine, "connect", _configure)
        try:
            create_private_file(path)
            self._writer, self._reader = self._engine.connect(), self._engine.connect()
            self._reader.exec_driver_sql("PRAGMA query_only = ON")
            self._reader.commit()
            with self.transaction() as tx:
                migrate(tx.connection)
        except (OSError, DatabaseError) as error:
            cause = getattr(error, "orig", error)
            raise SignoffError(f"Can't open the database {path}: {cause}. Check DATABASE_URL.") from error

    @contextmanager
    def transaction(self, reading: bool = False) -> Iterator[Tx]:
        """A transaction on the calling thread. The bot uses `run` and `read` instead."""
        connection = self._reader if reading else self._writer
        with connection.begin():
            # Taking the write lock first makes transactions serial, so a check holds until its commit.
            connection.exec_driver_sql("BEGIN" if reading else "BEGIN IMMEDIATE")
            yield Tx(connection, self.clock())

    async def read(self, job: Callable[Concatenate[Tx, P], T], /, *args: P.args, **kwargs: P.kwargs) -> T:
        """Run a short `job` that changes nothing, on what has been committed so far.

        A reader of SQLite's write-ahead log waits for no writer, and handing over to a thread
        would cost more than the queries do, so this runs on the event loop.
        """
        with self.transaction(reading=True) as tx:
            return job(tx, *args, **kwargs)

    async def run(self, job: Callable[Concatenate[Tx, P], T], /, *args: P.args, **kwargs: P.kwargs) -> T:
        """Run `job` in a transaction, and return once that is on disk.

        Jobs that pile up share one commit. If one of them raises, each is run again by itself,
        so a job must change nothing but the database.
        """
        result: asyncio.Future[T] = asyncio.get_running_loop().create_future()
        self._queue.append(_Queued(lambda tx: job(tx, *args, **kwargs), result))
        if self._committer is None or self._committer.done():
            self._committer = asyncio.create_task(self._commit_queue())
        return await result

    def close(self) -> None:
        self._worker.shutdown()
        self._writer.close()
        self._reader.close()
        self._engine.dispose()

    async def _commit_queue(self) -> None:
        while self._queue:
            batch, self._queue = self._queue, []
            await self._commit(batch)

    async def _commit(self, batch: list[_Queued]) -> None:
        def transact() -> tuple[list[Any], list[Work]]:
            with self.transaction() as tx:
                return [queued.job(tx) for queued in batch], tx.work

        try:
            results, work = await asyncio.get_running_loop().run_in_executor(self._worker, transact)
        except Exception as error:
            if len(batch) > 1:
                for queued in batch:
                    await self._commit([queued])
            elif not batch[0].result.cancelled():
                batch[0].result.set_exception(error)
            return
        for queued, result in zip(batch, results, strict=True):
            if not queued.result.cancelled():
                queued.result.set_result(result)
        for item in work:
            self.on_work(item)


def _configure(connection: Any, record: object) -> None:
    for pragma in ("journal_mode = WAL", "synchronous = FULL", "foreign_keys = ON", "cache_size = -20000"):
        connection.execute(f"PRAGMA {pragma}")


def create_private_file(path: Path) -> None:
    """SQLite gives its journal files the same permissions."""
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    if not path.exists():
        path.touch(mode=0o600)
