"""What the report counts, besides the figures that Slack shows too."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from typing import Any, NamedTuple

from sqlalchemy import BigInteger, Column, ColumnElement, case, func, select, type_coerce

from bot.approvals.figures import in_the_ledger
from bot.approvals.states import AMENDED, State
from bot.base.period import Period
from bot.config.money import Budget
from bot.config.schema import Config
from bot.conversations import stats
from bot.month_end.ledger import name_of
from bot.spending import budgets
from bot.spending.budgets import Standing
from bot.store.columns import MICROSECOND, loaded_instant
from bot.store.database import Tx
from bot.store.tables import accounts, conversations, requests, votes

SLOT = timedelta(minutes=15) // MICROSECOND
"""Every time zone's day begins on one of these, so the database can group by them without knowing the zone."""
WAITS = {
    "Under 5 min": timedelta(minutes=5),
    "5 to 15 min": timedelta(minutes=15),
    "15 to 60 min": timedelta(hours=1),
    "1 to 4 h": timedelta(hours=4),
    "4 to 24 h": timedelta(hours=24),
}
LONGER = "Longer"
NO_POLICY = "No policy (default rules)"
OUTCOMES = ("Automatic", "Approved", "Rejected", "Expired", "Withdrawn", "Waiting")
VOTES = ("Approved", "Approved with a change", "Rejected")


class Outgoing(NamedTuple):
    """The payments with one tool, in one currency, on one day."""

    day: date
    tool: str
    currency: str
    payments: int
    amount: Decimal
    automatically: Decimal


def money_out(tx: Tx, period: Period) -> list[Outgoing]:
    amount = func.sum(requests.c.amount)
    sums = [func.count(), amount, amount.filter(requests.c.automatic)]
    keys = [requests.c.tool, requests.c.currency]
    found = _by_day(tx, period, requests.c.cleared_at, in_the_ledger(*period), keys, sums)
    return [Outgoing._make((*key, *totals)) for key, totals in found.items()]


def money_by_account(tx: Tx, period: Period) -> dict[str, dict[str, Decimal]]:
    """Sum what went to each account, by its name and then by currency."""
    sums = select(accounts.c.name, requests.c.currency, func.sum(requests.c.amount)).where(in_the_ledger(*period))
    sums = sums.join_from(requests, accounts, accounts.c.id == requests.c.account)
    found = defaultdict[str, dict[str, Decimal]](dict)
    for name, currency, total in tx.rows(sums.group_by(accounts.c.name, requests.c.currency).order_by(accounts.c.name)):
        found[name][currency] = total
    return found


def conversations_by_day(tx: Tx, period: Period) -> dict[date, tuple[int, int]]:
    """Return how many conversations began on each day, and how many of those were solved without a person."""
    sums = [func.count(), func.count().filter(stats.IS_SOLVED_ALONE)]
    found = _by_day(tx, period, conversations.c.started_at, stats.begun_between(*period), [], sums)
    return {day: (count, alone) for (day,), (count, alone) in found.items()}


def _by_day(
    tx: Tx, period: Period, at: Column[Any], where: ColumnElement[bool], keys: list[Any], sums: list[Any]
) -> dict[tuple[Any, ...], list[Any]]:
    slot, zone = (type_coerce(at, BigInteger) // SLOT).label("slot"), period.start.tzinfo
    found = defaultdict[tuple[Any, ...], list[Any]](lambda: [0] * len(sums))
    for number, *rest in tx.stream(select(slot, *keys, *sums).where(where).group_by(slot, *keys)):
        key = (loaded_instant(number * SLOT).astimezone(zone).date(), *rest[: len(keys)])
        found[key] = [total + (more or 0) for total, more in zip(found[key], rest[len(keys) :], strict=True)]
    return found


def budget_by_day(config: Config, budget: Budget, period: Period, outgoing: list[Outgoing]) -> Iterator[Standing]:
    """Yield where a budget stood at the end of each day. `outgoing` must go back to the start of its first period."""
    by_day = defaultdict[date, list[Outgoing]](list)
    for out in outgoing:
        by_day[out.day] += [out] if budget.covers(out.tool) else []
    spent = dict[str, Decimal]()
    for day in Period(budgets.period_of(config, budget, period.start).start, period.end).days():
        midnight = datetime.combine(day, time(), period.start.tzinfo)
        spent = {} if budgets.period_of(config, budget, midnight).start == midnight else dict(spent)
        for out in by_day[day]:
            spent[out.currency] = spent.get(out.currency, 0) + out.amount
        if period.has(midnight):
            yield Standing.of(config, budget, spent)


def waits(tx: Tx, period: Period) -> dict[str, int]:
    wait = requests.c.decided_in
    band = case(*((wait < longest, name) for name, longest in WAITS.items()), else_=LONGER).label("band")
    decided = select(band).where(_within(requests.c.ended_at, period), wait.is_not(None), _IS_A_REQUEST).subquery()
    counts = dict(tx.rows(select(decided, func.count()).group_by(decided.c.band)))
    return {name: counts.get(name, 0) for name in (*WAITS, LONGER)}


def votes_by_approver(tx: Tx, period: Period) -> dict[str, Counter[str]]:
    """Count the votes that each person cast. Whoever lowers or edits a request votes as its replacement is made."""
    approved, changed, rejected = VOTES
    how = case((~votes.c.approved, rejected), (votes.c.cast_at == requests.c.created_at, changed), else_=approved)
    cast = (
        select(votes.c.cast_by, how.label("how")).join(requests).where(_within(votes.c.cast_at, period), _IS_A_REQUEST)
    )
    each = cast.subquery()
    return _tally(tx.rows(select(name_of(each.c.cast_by), each.c.how, func.count()).group_by(*each.c)))


def outcomes_by_policy(tx: Tx, period: Period) -> dict[str, Counter[str]]:
    """Count the requests made in the period by what has come of them. One that was amended counts once."""
    automatic, approved, rejected, expired, withdrawn, waiting = OUTCOMES
    state = requests.c.state
    how = case(
        (requests.c.automatic, automatic),
        (state == State.REJECTED, rejected),
        (state == State.EXPIRED, expired),
        (state == State.WITHDRAWN, withdrawn),
        (state == State.WAITING, waiting),
        else_=approved,
    )
    policy = func.coalesce(requests.c.terms["policy"].as_string(), NO_POLICY)
    made = select(policy.label("policy"), how.label("how")).where(_within(requests.c.created_at, period), _IS_A_REQUEST)
    each = made.where(*(state != amended for amended in AMENDED)).subquery()
    return _tally(tx.rows(select(each, func.count()).group_by(*each.c)))


_IS_A_REQUEST = requests.c.thread.is_not(None)
"""And not a change of settings."""


def _within(at: Column[Any], period: Period) -> ColumnElement[bool]:
    return (at >= period.start) & (at < period.end)


def _tally(rows: Any) -> dict[str, Counter[str]]:
    """Gather rows of a name, an outcome and a count, with the name that has most first."""
    tallies: Mapping[str, Counter[str]] = defaultdict(Counter)
    for name, outcome, count in rows:
        tallies[name][outcome] += count
    return dict(sorted(tallies.items(), key=lambda item: (-item[1].total(), item[0])))
