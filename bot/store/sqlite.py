"""SQLite: two files, for one process."""

import sqlite3
from collections.abc import AsyncIterator, Callable, Collection, Iterator, Mapping
from contextlib import ExitStack, asynccontextmanager, closing, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

from filelock import FileLock, Timeout
from sqlalchemy import URL, Connection, create_engine, event

from bot.base.errors import SignoffError
from bot.store.backend import LOCK_WAIT_SECONDS, Statement, StatementResult, T, outages
from bot.store.sqlite_statements import execute
from bot.store.sqlite_writer import SqliteWriter

if TYPE_CHECKING:
    from bot.store.checkpoints import Checkpoints

PRAGMAS = ("journal_mode = WAL", "synchronous = FULL", "foreign_keys = ON", "secure_delete = ON", "cache_size = -20000")


class Sqlite:
    is_shared = False

    def __init__(self, path: Path) -> None:
        self.name, self.path, self.checkpoints_path = str(path), path, path.with_suffix(".checkpoints.db")
        self._engine = create_engine(
            URL.create("sqlite", database=str(path)),
            connect_args={"timeout": LOCK_WAIT_SECONDS, "isolation_level": None},
            hide_parameters=True,  # they hold customers' words, and errors are logged
        )
        event.listen(self._engine, "connect", configure)

    def open(self) -> None:
        create_private_file(self.path)
        self._reading, self._writing = self._engine.connect(), self._engine.connect()
        self._drivers: dict[Connection, Any] = {}
        for connection in (self._reading, self._writing):
            connection.begin()  # which sends nothing, but has SQLAlchemy and Alembic leave transactions to us
            self._drivers[connection] = connection.connection.driver_connection
        self._drivers[self._reading].execute("PRAGMA query_only = ON")
        self._writer = SqliteWriter(self._drivers[self._writing])

    def close(self) -> None:
        self._writer.close()
        self._writing.close()
        self._reading.close()
        self._engine.dispose()

    @contextmanager
    def transaction(self, reading: bool) -> Iterator[Connection]:
        connection = self._reading if reading else self._writing
        with outages(), self._drivers[connection] as driver:
            if reading:
                driver.execute("BEGIN")
            else:
                self._writer.begin_when_free()
            yield connection

    async def transact(self, job: Callable[[Connection], T], reading: bool) -> T:
        if not reading:
            return await self._writer.transact(lambda: job(self._writing))
        with self.transaction(reading) as connection:  # a reader of the write-ahead log waits for no writer
            return job(connection)

    def execute(self, connection: Connection, statement: Statement, values: Mapping[str, Any]) -> StatementResult:
        return execute(self._drivers[connection], connection.dialect, statement, values)

    def require_claims(self, connection: Connection, jobs: Collection[int]) -> None:
        """Do nothing, since there is no other process to lose the jobs to."""

    @asynccontextmanager
    async def checkpoints(self) -> AsyncIterator["Checkpoints"]:
        """Open the checkpoints, and refuse a second process: one run per thread holds only within a process."""
        from bot.store.sqlite_checkpoints import SqliteCheckpoints

        try:
            lock = FileLock(self.path.with_suffix(".lock"), mode=0o600).acquire(blocking=False)
        except Timeout:
            raise SignoffError(f"Another `signoff run` is using {self.path}. Stop it first.") from None
        with lock, closing(SqliteCheckpoints(self.checkpoints_path)) as checkpoints:
            yield checkpoints

    def erase_checkpoints(self, connection: Connection, thread_ids: Collection[str]) -> None:
        with closing(sqlite3.connect(self.checkpoints_path, LOCK_WAIT_SECONDS)) as file:
            configure(file)
            with file:
                for table in ("checkpoints", "writes"):
                    file.executemany(f"DELETE FROM {table} WHERE thread_id = ?", zip(thread_ids))

    def scrub(self) -> None:
        for path in self._files():
            with closing(sqlite3.connect(path, LOCK_WAIT_SECONDS)) as file:
                file.execute("PRAGMA wal_checkpoint(TRUNCATE)")

    def back_up(self, folder: Path) -> None:
        paths = self._files()
        with ExitStack() as stack:
            sources = [stack.enter_context(closing(sqlite3.connect(path))) for path in paths]
            # The two must be as of one moment. The bot waits only while their reads begin.
            with closing(sqlite3.connect(self.path, LOCK_WAIT_SECONDS)) as writer:
                writer.execute("BEGIN IMMEDIATE")
                for source in sources:
                    source.execute("BEGIN").execute("SELECT count(*) FROM sqlite_master").fetchall()
            for path, source in zip(paths, sources, strict=True):
                create_private_file(folder / path.name)
                with closing(sqlite3.connect(folder / path.name, isolation_level=None)) as copy:
                    source.backup(copy)
                    if path == self.path:
                        copy.execute("DELETE FROM bookmarks")

    def _files(self) -> list[Path]:
        return [path for path in (self.path, self.checkpoints_path) if path.exists()]


def configure(connection: Any, record: object = None) -> None:
    for pragma in PRAGMAS:
        connection.execute(f"PRAGMA {pragma}")


def create_private_file(path: Path) -> None:
    """Create a file that only its owner can read, if missing. SQLite gives its journals the same permissions."""
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    if not path.exists():
        path.touch(mode=0o600)
