"""What is said while a person has the thread. The desk is silent, and reads it at its next turn."""

from typing import NamedTuple

from sqlalchemy import bindparam, delete, insert, select

from bot.base.thread import Thread
from bot.store.database import Tx
from bot.store.tables import overheard

LINES_READ, LINE_CHARACTERS = 30, 1000


class Line(NamedTuple):
    writer: str
    text: str


_IN_THREAD = overheard.c.thread == bindparam("thread")
_LATEST = select(*overheard.c["writer", "text"]).where(_IN_THREAD).order_by(overheard.c.ts.desc()).limit(LINES_READ)


def keep(tx: Tx, thread: Thread, ts: str, writer: str, text: str) -> None:
    tx.run(insert(overheard), thread=thread, ts=ts, writer=writer, text=text[:LINE_CHARACTERS])


def in_thread(tx: Tx, thread: Thread) -> list[Line]:
    return tx.all(Line, _LATEST, thread=thread)[::-1]


def forget(tx: Tx, thread: Thread) -> None:
    tx.run(delete(overheard).where(_IN_THREAD), thread=thread)
