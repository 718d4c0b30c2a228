"""Writing to one SQLite file from the event loop.

Statements run on the loop, since handing the interpreter to a thread and back for each costs more than they do.
Only the waits go to a thread: for the disk, and for a lock that another connection holds.
"""

import asyncio
import sqlite3
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from bot.store.backend import LOCK_WAIT_SECONDS, outages

T = TypeVar("T")


class SqliteWriter:
    def __init__(self, connection: sqlite3.Connection) -> None:
        self._connection, self._waiting = connection, ThreadPoolExecutor(1, "sqlite")
        connection.execute("PRAGMA busy_timeout = 0")

    async def transact(self, job: Callable[[], T]) -> T:
        """Run `job` in a write transaction, and return once the commit is on disk. Call it one at a time."""
        connection, loop = self._connection, asyncio.get_running_loop()

        def when_free() -> T:  # all on the thread, so that it never holds the lock while it waits for the loop
            with connection:
                self.begin_when_free()
                return job()

        with outages():
            try:
                connection.execute("BEGIN IMMEDIATE")
            except sqlite3.OperationalError:
                return await loop.run_in_executor(self._waiting, when_free)
            with connection:  # which rolls back after an error
                result = job()
                await loop.run_in_executor(self._waiting, connection.commit)
            return result

    def begin_when_free(self) -> None:
        self._connection.execute(f"PRAGMA busy_timeout = {LOCK_WAIT_SECONDS * 1000:.0f}")
        try:
            self._connection.execute("BEGIN IMMEDIATE")
        finally:
            self._connection.execute("PRAGMA busy_timeout = 0")

    def close(self) -> None:
        self._waiting.shutdown()
