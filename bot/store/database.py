"""Transactions. All that reads or changes the tables is a plain function of a `Tx`."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, Concatenate, ParamSpec, TypeVar

from sqlalchemy import Connection, CursorResult, Executable, Table
from sqlalchemy.dialects import postgresql

from bot.base.errors import SignoffError
from bot.base.thread import Thread
from bot.store.backend import DATABASE_ERRORS, Backend, Statement, Unavailable, claimed_job
from bot.store.group_commit import GroupCommit
from bot.store.migrate import migrate
from bot.store.sqlite import Sqlite

P = ParamSpec("P")
T = TypeVar("T")
Clock = Callable[[], datetime]


def system_clock() -> datetime:
    return datetime.now(UTC)


def upsert(table: Table) -> postgresql.Insert:
    """Return an INSERT that can handle a conflict, which standard SQL can't. SQLite spells it the same."""
    return postgresql.insert(table)


@dataclass(frozen=True)
class Drain:
    thread: Thread


@dataclass(frozen=True)
class Proceed:
    """The work of going on with a workflow's run."""

    thread: Thread


@dataclass(frozen=True)
class Advance:
    request_id: str


@dataclass(frozen=True)
class Follow:
    """The work of asking a refund's shop what has come of it."""

    request_id: str


@dataclass(frozen=True)
class Send:
    lane: str


@dataclass(frozen=True)
class Review:
    """The work of checking whether the waiting requests have lost approvers, after a change of config."""


@dataclass(frozen=True)
class CatchUp:
    """The work of reading what was written in a channel, or in direct messages, while the bot wasn't listening."""

    source: str


@dataclass(frozen=True)
class LookUp:
    """The work of asking Slack for someone's name."""

    user: str


@dataclass(frozen=True)
class Forward:
    """The work of handing a ticket to the team's own `create_ticket`."""

    ticket: str


Work = Drain | Proceed | Advance | Follow | Send | Review | CatchUp | LookUp | Forward
"""What a transaction leaves to be done. After a crash the sweep finds it in the tables, and every start reviews."""


@dataclass
class Tx:
    connection: Connection
    now: datetime
    backend: Backend
    kinds: Mapping[str, Any]
    """The class of each kind of request, by its name."""
    work: list[Work] = field(default_factory=list)

    def run(self, statement: Statement, /, **values: Any) -> int:
        """Execute a statement, and return how many rows it changed."""
        return self.backend.execute(self.connection, statement, values).changed

    def rows(self, statement: Statement, /, **values: Any) -> Sequence[tuple[Any, ...]]:
        return self.backend.execute(self.connection, statement, values).rows

    def column(self, statement: Statement, /, **values: Any) -> list[Any]:
        return [row[0] for row in self.rows(statement, **values)]

    def value(self, statement: Statement, /, **values: Any) -> Any:
        """Return the first column of the first row, or None if there is no row."""
        return next(iter(self.column(statement, **values)), None)

    def all(self, record: Callable[..., T], statement: Statement, /, **values: Any) -> list[T]:
        """Return the rows as records whose fields are named like the columns."""
        columns, rows, _ = self.backend.execute(self.connection, statement, values)
        return [record(**dict(zip(columns, row, strict=True))) for row in rows]

    def first(self, record: Callable[..., T], statement: Statement, /, **values: Any) -> T | None:
        return next(iter(self.all(record, statement, **values)), None)

    def stream(self, statement: Executable, /, **values: Any) -> CursorResult[*tuple[Any, ...]]:
        """Return a cursor, for more rows than should be in memory at once."""
        return self.connection.execute(statement, values)


@dataclass
class _Job:
    run: Callable[[Tx], Any]
    claim: int | None
    work: Sequence[Work] = ()


class Database:
    def __init__(self, place: Path | str, clock: Clock = system_clock, kinds: Iterable[Any] = ()) -> None:
        """Open and migrate a SQLite file or a PostgreSQL URL. Only requests of these `kinds` can be read."""
        self._kinds = {kind.kind: kind for kind in kinds}
        self.place, self.clock, self.backend = place, clock, _backend(place)
        self.on_work: Callable[[Work], None] = lambda work: None
        self._commits = GroupCommit(self._transact, then=self._hand_out_work)
        try:
            self.backend.open()
            with self.transaction() as tx:
                migrate(tx.connection)
        except (OSError, *DATABASE_ERRORS, Unavailable) as error:
            cause = str(getattr(error, "orig", error)).partition("\n")[0]
            raise SignoffError(f"Can't open the database {self.backend.name}: {cause}. Check DATABASE_URL.") from error

    @contextmanager
    def transaction(self, reading: bool = False) -> Iterator[Tx]:
        """Open a transaction on the calling thread. The bot uses `run` and `read` instead."""
        with self.backend.transaction(reading) as connection:
            yield Tx(connection, self.clock(), self.backend, self._kinds)

    async def read(self, job: Callable[Concatenate[Tx, P], T], /, *args: P.args, **kwargs: P.kwargs) -> T:
        """Run a short `job` that changes nothing, on what has been committed so far."""
        return await self.backend.transact(
            lambda connection: job(Tx(connection, self.clock(), self.backend, self._kinds), *args, **kwargs),
            reading=True,
        )

    async def run(self, job: Callable[Concatenate[Tx, P], T], /, *args: P.args, **kwargs: P.kwargs) -> T:
        """Run `job` in a transaction, and return once that is on disk. It must change nothing but the database."""
        result: T = await self._commits.run(_Job(lambda tx: job(tx, *args, **kwargs), claimed_job()))
        return result

    def close(self) -> None:
        self.backend.close()

    async def _transact(self, jobs: list[_Job]) -> list[Any]:
        def run_all(connection: Connection) -> list[Any]:
            self.backend.require_claims(connection, {job.claim for job in jobs if job.claim})
            now, results = self.clock(), []
            for job in jobs:
                results.append(job.run(tx := Tx(connection, now, self.backend, self._kinds)))
                job.work = tx.work
            return results

        return await self.backend.transact(run_all, reading=False)

    def _hand_out_work(self, job: _Job) -> None:
        for work in job.work:
            self.on_work(work)


def _backend(place: Path | str) -> Backend:
    if isinstance(place, Path):
        return Sqlite(place)
    try:
        from bot.store.postgres import Postgres
    except ImportError:
        raise SignoffError("PostgreSQL needs an extra. Install it with `pip install '.[postgres]'`.") from None
    return Postgres(place)
