"""Questions that no article answers, so that the team can write one."""

import re
from datetime import datetime, timedelta
from typing import NamedTuple

from sqlalchemy import bindparam, delete, func, insert, select

from bot.base.thread import Thread
from bot.store.database import Tx
from bot.store.tables import gaps

KEPT_FOR = timedelta(days=30)
QUESTION_CHARACTERS = 300
WORD_OR_HAN = re.compile(r"[\u4e00-\u9fff]{1,2}|\w+")


class Gap(NamedTuple):
    question: str
    times: int
    last_asked: datetime


_MOST_ASKED = (
    select(
        func.min(gaps.c.question).label("question"),
        func.count(gaps.c.thread.distinct()).label("times"),
        func.max(gaps.c.asked_at).label("last_asked"),
    )
    .where(gaps.c.asked_at > bindparam("since"))
    .group_by(func.lower(gaps.c.question))
    .order_by(func.count(gaps.c.thread.distinct()).desc(), func.max(gaps.c.asked_at).desc())
    .limit(bindparam("most"))
)


def is_question(said: str, is_follow_up: bool) -> bool:
    """Tell whether an article could have answered this, unlike a greeting or "and then?" after an article."""
    length, asks = len(WORD_OR_HAN.findall(said[:QUESTION_CHARACTERS])), "?" in said or "？" in said
    return asks and length >= 4 if is_follow_up else length >= (2 if asks else 4)


def record(tx: Tx, thread: Thread, customer: str, said: str) -> None:
    tx.run(insert(gaps), thread=thread, customer=customer, question=_as_kept(said), asked_at=tx.now)


def forget(tx: Tx, thread: Thread, said: str) -> bool:
    """Take back a gap, and return whether there was one."""
    return bool(tx.run(delete(gaps).where(gaps.c.thread == thread, gaps.c.question == _as_kept(said))))


def _as_kept(said: str) -> str:
    return " ".join(said[:QUESTION_CHARACTERS].split())


def most_asked(tx: Tx, most: int) -> list[Gap]:
    return tx.all(Gap, _MOST_ASKED, since=tx.now - KEPT_FOR, most=most)


def forget_old(tx: Tx) -> None:
    tx.run(delete(gaps).where(gaps.c.asked_at <= tx.now - KEPT_FOR))
