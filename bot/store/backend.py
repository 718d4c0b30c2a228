"""What differs between SQLite and PostgreSQL. All else is written once."""

import sqlite3
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import AbstractAsyncContextManager, AbstractContextManager, contextmanager
from contextvars import ContextVar
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol, TypeVar

from sqlalchemy import CompoundSelect, Connection, Select, UpdateBase
from sqlalchemy.exc import DatabaseError, DBAPIError, OperationalError

if TYPE_CHECKING:  # LangGraph takes a second to import, and most commands do without it
    from bot.store.checkpoints import Checkpoints

LOCK_WAIT_SECONDS = 30
DATABASE_ERRORS = (DatabaseError, sqlite3.DatabaseError)

T = TypeVar("T")
Statement = Select[*tuple[Any, ...]] | CompoundSelect[*tuple[Any, ...]] | UpdateBase

_claim: ContextVar[list[int]] = ContextVar("claim")


class Unavailable(Exception):
    """The database is locked, full or gone. That is no fault of the work, which waits for it."""


class Superseded(Unavailable):
    """This replica was taken for dead, and its work is another's now."""


class StatementResult(NamedTuple):
    columns: Sequence[str]
    rows: Sequence[tuple[Any, ...]]
    changed: int


class Backend(Protocol):
    name: str
    """For people, so without a password."""
    is_shared: bool
    """Whether other replicas may be at work on it."""

    def open(self) -> None: ...

    def close(self) -> None: ...

    def transaction(self, reading: bool) -> AbstractContextManager[Connection]:
        """Open a transaction. Writers take the one write lock first, so a check holds until its commit."""

    async def transact(self, job: Callable[[Connection], T], reading: bool) -> T:
        """Run `job` in a transaction, without keeping the event loop waiting."""

    def execute(self, connection: Connection, statement: Statement, values: Mapping[str, Any]) -> StatementResult: ...

    def require_claims(self, connection: Connection, jobs: Collection[int]) -> None:
        """Raise `Superseded` unless these jobs are still running, and keep them so until the commit."""

    def checkpoints(self) -> "AbstractAsyncContextManager[Checkpoints]": ...

    def erase_checkpoints(self, connection: Connection, thread_ids: Collection[str]) -> None: ...

    def scrub(self) -> None:
        """Leave no old copy of what has just been erased, as far as a client can see to that."""

    def back_up(self, folder: Path) -> None:
        """Back up into `folder` without the bookmarks, whose absence tells a bot that it is on a backup."""


@contextmanager
def outages() -> Iterator[None]:
    try:
        yield
    except sqlite3.OperationalError as error:
        raise Unavailable(str(error)) from error
    except DBAPIError as error:
        if isinstance(error, OperationalError) or error.connection_invalidated:
            raise Unavailable(str(error.orig).partition("\n")[0]) from error
        raise


@contextmanager
def claiming(job: int) -> Iterator[None]:
    """Let what is written in this context commit only while the queue still has this job down as ours."""
    _claim.set(held := [job])
    try:
        yield
    finally:
        held.clear()  # also for any task that was started in here, and outlives the job


def claimed_job() -> int | None:
    return next(iter(_claim.get([])), None)
