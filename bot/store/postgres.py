"""PostgreSQL: one database for the tables, the checkpoints and the queue, shared by any number of replicas."""

import asyncio
import os
import subprocess
from collections.abc import Callable, Collection, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractAsyncContextManager, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

from psycopg import Connection as DriverConnection
from psycopg import ProgrammingError
from psycopg.adapt import Dumper
from psycopg.conninfo import conninfo_to_dict, make_conninfo
from sqlalchemy import Connection, create_engine, event

from bot.base.errors import SignoffError
from bot.store.backend import LOCK_WAIT_SECONDS, Statement, StatementResult, Superseded, T, outages
from bot.store.sqlite import create_private_file

if TYPE_CHECKING:
    from bot.store.checkpoints import Checkpoints

WRITE_LOCK, SETUP_LOCK = 7_446_633_001, 7_446_633_002
"""Advisory locks. Any numbers will do that no other program uses in the same database."""
CONNECTION = {"connect_timeout": 5, "keepalives_idle": 5, "keepalives_interval": 2, "tcp_user_timeout": 15_000}

# The server ends the session of a replica that freezes in a transaction, or its locks would stop the others.
WITH_TIMEOUTS = (
    "SELECT set_config('idle_in_transaction_session_timeout', '5s', true), "
    f"set_config('lock_timeout', '{LOCK_WAIT_SECONDS}s', true)"
)
HOLD_CLAIMS = "SELECT id FROM procrastinate_jobs WHERE id = ANY(%(jobs)s) AND status = 'doing' FOR SHARE"
CHECKPOINT_TABLES = ("checkpoints", "checkpoint_writes", "checkpoint_blobs")


class Postgres:
    is_shared = True

    def __init__(self, url: str) -> None:
        try:
            self._given: dict[str, Any] = CONNECTION | conninfo_to_dict(url)
        except ProgrammingError:  # whose text would show the password
            raise SignoffError("DATABASE_URL must be like postgresql://user:password@host/database.") from None
        self.conninfo = make_conninfo(**self._given)
        self.name = f"{self._given.get('dbname', '')} at {self._given.get('host', 'this machine')}"
        self._engine = create_engine(
            "postgresql+psycopg://",
            connect_args=self._given,
            execution_options={"preserve_rowcount": True},
            hide_parameters=True,
        )
        event.listen(self._engine, "connect", _configure)

    def open(self) -> None:
        self._reading = self._engine.connect().execution_options(
            isolation_level="REPEATABLE READ", postgresql_readonly=True
        )
        # So that a writer sees what its lock waited for.
        self._writing = self._engine.connect().execution_options(isolation_level="READ COMMITTED")
        self._threads = {reading: ThreadPoolExecutor(1, "postgres") for reading in (True, False)}

    def close(self) -> None:
        for thread in self._threads.values():
            thread.shutdown()
        self._writing.close()
        self._reading.close()
        self._engine.dispose()

    @contextmanager
    def transaction(self, reading: bool) -> Iterator[Connection]:
        connection = self._reading if reading else self._writing
        with outages(), connection.begin():
            if not reading:
                connection.exec_driver_sql(f"{WITH_TIMEOUTS}, pg_advisory_xact_lock({WRITE_LOCK})")
            yield connection

    async def transact(self, job: Callable[[Connection], T], reading: bool) -> T:
        def transact() -> T:
            with self.transaction(reading) as connection:
                return job(connection)

        return await asyncio.get_running_loop().run_in_executor(self._threads[reading], transact)

    def execute(self, connection: Connection, statement: Statement, values: Mapping[str, Any]) -> StatementResult:
        result = connection.execute(statement, values)
        return (
            StatementResult(list(result.keys()), result.all(), -1)
            if result.returns_rows
            else StatementResult((), (), result.rowcount)
        )

    def require_claims(self, connection: Connection, jobs: Collection[int]) -> None:
        if jobs and connection.exec_driver_sql(HOLD_CLAIMS, {"jobs": list(jobs)}).rowcount < len(jobs):
            raise Superseded

    def checkpoints(self) -> "AbstractAsyncContextManager[Checkpoints]":
        from bot.store.postgres_checkpoints import open_checkpoints

        return open_checkpoints(self.conninfo)

    def erase_checkpoints(self, connection: Connection, thread_ids: Collection[str]) -> None:
        for table in CHECKPOINT_TABLES:
            connection.exec_driver_sql(f"DELETE FROM {table} WHERE thread_id = ANY(%s)", (list(thread_ids),))

    def scrub(self) -> None:
        """Do nothing, since the server's own vacuum reuses the space."""

    def back_up(self, folder: Path) -> None:
        create_private_file(dump := folder / "signoff.dump")
        given = dict(self._given)
        secret = {"PGPASSWORD": given.pop("password")} if "password" in given else {}  # `ps` shows arguments
        command = ["pg_dump", "--format=custom", "--exclude-table-data=bookmarks", f"--file={dump}"]
        try:
            subprocess.run([*command, f"--dbname={make_conninfo(**given)}"], env=os.environ | secret, check=True)
        except (OSError, subprocess.CalledProcessError):
            raise SignoffError("pg_dump failed or is missing. Install one of the server's major version.") from None


class _TextWithoutNul(Dumper):
    """A dumper that replaces NUL. PostgreSQL can't store it, and would refuse a message with one for ever."""

    def dump(self, text: str) -> bytes:
        return text.replace("\0", "\ufffd").encode()


def _configure(connection: DriverConnection, record: object) -> None:
    connection.adapters.register_dumper(str, _TextWithoutNul)
