"""What is said while a person has the thread. The desk is silent, and reads it at its next turn."""

from typing import NamedTuple

from sqlalchemy import bindparam, delete, insert, select

from bot.base.thread import Thread
from bot.store.database import Tx
from bot.store.tables import transcripts

LINES_READ, LINE_CHARACTERS = 30, 1000


class TranscriptLine(NamedTuple):
    writer: str
    text: str


_IN_THREAD = transcripts.c.thread == bindparam("thread")
_LATEST = select(*transcripts.c["writer", "text"]).where(_IN_THREAD).order_by(transcripts.c.ts.desc()).limit(LINES_READ)


def keep(tx: Tx, thread: Thread, ts: str, writer: str, text: str) -> None:
    tx.run(insert(transcripts), thread=thread, ts=ts, writer=writer, text=text[:LINE_CHARACTERS])


def in_thread(tx: Tx, thread: Thread) -> list[TranscriptLine]:
    return tx.all(TranscriptLine, _LATEST, thread=thread)[::-1]


def forget(tx: Tx, thread: Thread) -> None:
    tx.run(delete(transcripts).where(_IN_THREAD), thread=thread)
