"""How long each account has waited for a person, in a period."""

from collections import defaultdict
from datetime import datetime, timedelta
from statistics import median_low
from typing import NamedTuple

from sqlalchemy import or_, select

from bot.store.database import Tx
from bot.store.tables import accounts, waits


class ReplyTimes(NamedTuple):
    account: str | None
    """Its name, or None for the customers who are in no account."""
    waits: int
    breaches: int
    median: timedelta | None
    longest: timedelta | None


def by_account(tx: Tx, start: datetime, end: datetime) -> list[ReplyTimes]:
    """Sum up the waits that began in a period, with the most breaches first. One that is overdue now is a breach."""
    is_breach = or_(waits.c.ended_at > waits.c.deadline, waits.c.ended_at.is_(None) & (waits.c.deadline < tx.now))
    begun = select(accounts.c.name, waits.c.replied_in, is_breach).outerjoin_from(
        waits, accounts, accounts.c.id == waits.c.account
    )
    found = defaultdict[str | None, list[tuple[timedelta | None, bool]]](list)
    for name, *wait in tx.rows(begun.where(waits.c.started_at >= start, waits.c.started_at < end)):
        found[name].append(tuple(wait))
    figures = []
    for name, its in found.items():
        times = [time for time, _ in its if time is not None]
        median, breaches = median_low(times) if times else None, sum(bool(is_late) for _, is_late in its)
        figures.append(ReplyTimes(name, len(its), breaches, median, max(times, default=None)))
    return sorted(figures, key=lambda one: (-one.breaches, -one.waits, one.account or ""))
