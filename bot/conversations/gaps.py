"""Questions that no article answers, so that the team can write one."""

import re
from datetime import timedelta
from typing import NamedTuple

from sqlalchemy import bindparam, delete, func, insert, select, update

from bot.base.thread import Thread
from bot.knowledge.embeddings import Embedder
from bot.knowledge.grouping import alike
from bot.store.database import Tx
from bot.store.tables import gaps

KEPT_FOR = timedelta(days=30)
QUESTION_CHARACTERS = 250
WORDINGS_GROUPED = 300
"""Few enough to embed while Slack waits for a command's answer."""
WORD_OR_HAN = re.compile(r"[\u4e00-\u9fff]{1,2}|\w+")


class Gap(NamedTuple):
    question: str
    times: int
    """In how many conversations it was asked."""
    other_wordings: tuple[str, ...] = ()


_MOST_ASKED = (
    select(func.min(gaps.c.question).label("question"), func.count(gaps.c.thread.distinct()).label("times"))
    .where(gaps.c.asked_at > bindparam("since"), gaps.c.question != "")
    .group_by(func.lower(gaps.c.question))
    .order_by(func.count(gaps.c.thread.distinct()).desc(), func.max(gaps.c.asked_at).desc())
    .limit(WORDINGS_GROUPED)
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


def wordings(tx: Tx) -> list[Gap]:
    """Return the wordings that were asked most, and of those the latest first."""
    return tx.all(Gap, _MOST_ASKED, since=tx.now - KEPT_FOR)


def grouped(found: list[Gap], embedder: Embedder | None) -> list[Gap]:
    """Add up the wordings of each question under its commonest, and return the most asked first. This blocks."""
    groups = [[found[place] for place in places] for places in alike([gap.question for gap in found], embedder)]
    merged = (
        Gap(first.question, first.times + sum(gap.times for gap in rest), tuple(gap.question for gap in rest))
        for first, *rest in groups
    )
    return sorted(merged, key=lambda gap: -gap.times)


def forget_old(tx: Tx) -> None:
    """Drop old questions' words. Their rows stay, or a past month's conversations would come to count as solved."""
    tx.run(update(gaps).where(gaps.c.asked_at <= tx.now - KEPT_FOR, gaps.c.question != ""), question="")
