"""How the desk has done in a period."""

from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import ColumnElement, and_, exists, func, select

from bot.config.workflows import SUPPORT
from bot.store.database import Tx
from bot.store.tables import conversations, gaps, staff_alerts, tickets, waits


@dataclass(frozen=True)
class Stats:
    conversations: int
    without_person: int
    """With no ticket, takeover or question that went without an article. Approvals don't count."""
    median_first_answer_ms: int | None
    ratings: int
    mean_rating: float | None
    tokens: int


IS_SOLVED_ALONE = and_(
    *(~exists().where(table.c.thread == conversations.c.thread) for table in (tickets, staff_alerts, gaps, waits))
)


def begun_between(start: datetime, end: datetime) -> ColumnElement[bool]:
    return and_(
        conversations.c.started_at >= start, conversations.c.started_at < end, conversations.c.workflow == SUPPORT
    )


def between(tx: Tx, start: datetime, end: datetime) -> Stats:
    lately, waited = begun_between(start, end), conversations.c.first_answer_ms
    totals = select(
        func.count(), func.count().filter(IS_SOLVED_ALONE), func.count(waited), func.sum(conversations.c.tokens)
    )
    [(count, without_person, answered, tokens)] = tx.rows(totals.where(lately))
    middle = select(waited).where(lately, waited.is_not(None)).order_by(waited).offset(answered // 2).limit(1)
    rated = select(func.count(tickets.c.rating), func.avg(tickets.c.rating))
    [(ratings, mean)] = tx.rows(rated.where(tickets.c.resolved_at >= start, tickets.c.resolved_at < end))
    return Stats(count, without_person, tx.value(middle), ratings, mean, tokens or 0)
