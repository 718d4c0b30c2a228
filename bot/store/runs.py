"""A workflow's runs. A thread has one at a time, for one message, and its other messages wait in the inbox."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any

from sqlalchemy import bindparam, delete, insert, select, update

from bot.base.thread import Thread
from bot.store import flags, inbox
from bot.store.database import Proceed, Tx
from bot.store.tables import runs

NOTED_FOR = timedelta(days=400)


@dataclass(frozen=True)
class Run:
    thread: Thread
    ts: str
    said: str
    waited: bool
    """Whether the message was written before the run ahead of it had ended."""
    ready_since: datetime | None
    requests_made: int = 0
    is_moving: bool = True
    crashes: int = 0


_THIS = runs.c.thread == bindparam("of")
_GET, _ADD, _CHANGE, _REMOVE = (
    select(runs).where(_THIS),
    insert(runs),
    update(runs).where(_THIS),
    delete(runs).where(_THIS),
)
_READY = select(runs.c.thread).where(runs.c.ready_since.is_not(None))


def going_on(tx: Tx, thread: Thread) -> Run | None:
    return tx.first(Run, _GET, of=thread)


def start_next(tx: Tx, thread: Thread, waited: bool) -> None:
    if message := inbox.first_held(tx, thread):
        tx.run(_ADD, **vars(Run(thread, message.ts, message.text, waited, ready_since=tx.now)))
        inbox.mark(tx, [message], "answered")
        tx.work.append(Proceed(thread))


def change(tx: Tx, thread: Thread, **columns: Any) -> None:
    tx.run(_CHANGE, of=thread, **columns)


def wake(tx: Tx, thread: Thread) -> None:
    change(tx, thread, ready_since=tx.now)
    tx.work.append(Proceed(thread))


def note_edit(tx: Tx, run: Run, text: str) -> None:
    """Store the new text of a run's message, empty if it was deleted. The graph has most likely had the old."""
    change(tx, run.thread, said=text)
    flags.renew(tx, NOTED_FOR, f"edited {run.thread} {run.ts}")


def is_edited(tx: Tx, run: Run) -> bool:
    return flags.has(tx, f"edited {run.thread} {run.ts}")


def call_off(tx: Tx, run: Run) -> None:
    """Make a run end in silence, without going on."""
    flags.renew(tx, NOTED_FOR, f"called off {run.thread} {run.ts}")
    wake(tx, run.thread)


def is_called_off(tx: Tx, run: Run) -> bool:
    return flags.has(tx, f"called off {run.thread} {run.ts}")


def end(tx: Tx, thread: Thread) -> None:
    tx.run(_REMOVE, of=thread)
    start_next(tx, thread, waited=True)


def unfinished(tx: Tx) -> list[Proceed]:
    return tx.all(Proceed, _READY)
