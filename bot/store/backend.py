"""What differs between SQLite and PostgreSQL. All else is written once."""

from collections.abc import Collection, Iterator
from contextlib import AbstractAsyncContextManager, contextmanager
from contextvars import ContextVar
from pathlib import Path
from typing import TYPE_CHECKING, Protocol

from sqlalchemy import Connection, Engine

if TYPE_CHECKING:  # LangGraph takes a second to import, and most commands do without it
    from bot.store.checkpoints import Checkpoints

LOCK_WAIT_SECONDS = 30

_claim: ContextVar[list[int]] = ContextVar("claim")


class Unavailable(Exception):
    """The database is locked, full or gone. That is no fault of the work, which waits for it."""


class Superseded(Unavailable):
    """This replica was taken for dead, and its work is another's now."""


class Backend(Protocol):
    name: str
    """For people, so without a password."""
    engine: Engine
    is_shared: bool
    """Whether other replicas may be at work on it."""

    def connect(self, reading: bool) -> Connection: ...

    def begin(self, connection: Connection, reading: bool) -> None:
        """A writer takes the one write lock first. So transactions are serial, and a check holds until its commit."""

    def require_claims(self, connection: Connection, jobs: Collection[int]) -> None:
        """Raise `Superseded` unless these jobs are still running, and keep them so until the commit."""

    def checkpoints(self) -> "AbstractAsyncContextManager[Checkpoints]": ...

    def erase_checkpoints(self, connection: Connection, thread_ids: Collection[str]) -> None: ...

    def scrub(self) -> None:
        """Leave no old copy of what has just been erased, as far as a client can see to that."""

    def back_up(self, folder: Path) -> None:
        """Leave out the bookmarks, or a restored bot would answer again all that has been written since."""


@contextmanager
def claiming(job: int) -> Iterator[None]:
    """What is written in here commits only while the queue has this job down as ours."""
    _claim.set(held := [job])
    try:
        yield
    finally:
        held.clear()  # also for any task that was started in here, and outlives the job


def claimed_job() -> int | None:
    return next(iter(_claim.get([])), None)
