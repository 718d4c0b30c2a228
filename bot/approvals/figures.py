"""Approvals in figures, over a period. What was asked for by command is left out, but for a count of what waits."""

import math
from collections import Counter, defaultdict
from dataclasses import dataclass
from datetime import datetime, timedelta
from decimal import Decimal
from typing import NamedTuple

from sqlalchemy import ColumnElement, case, exists, func, or_, select, text

from bot.approvals import records
from bot.approvals.states import AMENDED, MAY_HAVE_GONE_OUT, State
from bot.store.database import Tx
from bot.store.tables import approvals, audit, requests


class PassRate(NamedTuple):
    passed: int
    ended: int
    """Passed, rejected or expired. A stage that was withdrawn or lowered was never judged."""


class Paid(NamedTuple):
    total: Decimal
    automatically: Decimal


@dataclass(frozen=True)
class Figures:
    """A period's figures. `needing_a_person` and `from_before` add up to `outcomes` and `waiting_now`."""

    automatic: int
    needing_a_person: int
    from_before: int
    """Those that needed a person, and were still open when the period began."""
    outcomes: Counter[str]
    """Of those that needed a person, by state. One that is approved and under way is `running`."""
    waiting_now: int
    amendments: int
    changes_waiting: int
    median_wait: timedelta | None
    p90_wait: timedelta | None
    pass_rates: dict[str, PassRate]
    escalations: int
    money_out: dict[str, Paid]
    money_by_tool: dict[str, dict[str, Decimal]]
    is_past: bool
    """If so, the outcomes and what waits are as they were when the period ended."""


def between(tx: Tx, start: datetime, end: datetime, is_past: bool = False) -> Figures:
    """Count the requests that were open at some time in a period.

    Lowering or editing one ends it and makes another. The two count as one, from the first asking to the last outcome.
    """
    ended_at, is_ours = requests.c.ended_at, requests.c.thread.is_not(None)
    ended = (ended_at >= start) & (ended_at < end) & is_ours
    was_open = ((ended_at >= start) | ended_at.is_(None)) & is_ours
    ended_later = case((requests.c.cleared_at < end, State.RUNNING), else_=State.WAITING)
    as_it_was = (
        select(
            case((ended_at >= end, ended_later), else_=requests.c.state).label("state"),
            requests.c.automatic,
            (requests.c.created_at < start).label("is_older"),
        )
        .where(was_open, requests.c.created_at < end)
        .subquery()
    )

    states, from_before, asked_automatically = Counter[str](), 0, 0
    for state, automatic, is_older, count in tx.rows(select(as_it_was, func.count()).group_by(*as_it_was.c)):
        if automatic:
            asked_automatically += 0 if is_older else count
        else:
            states[State.RUNNING if state == State.CLEARED else state] += count
            from_before += count if is_older else 0
    paid, by_tool = _money_out(tx, start, end)
    amendments = sum(states.pop(state, 0) for state in AMENDED)
    waiting_now = states.pop(State.WAITING, 0)

    wait = requests.c.decided_in
    waits = tx.column(select(wait).where(ended, wait.is_not(None)).order_by(wait))
    escalated = select(func.count()).where(text("event = 'escalated'"), audit.c.at >= start, audit.c.at < end)
    escalated = escalated.where(_has_a_thread(audit.c.request_id))
    return Figures(
        automatic=asked_automatically,
        needing_a_person=states.total() + waiting_now - from_before,
        from_before=from_before,
        outcomes=states,
        waiting_now=waiting_now,
        amendments=amendments,
        changes_waiting=0 if is_past else len(records.waiting_by_command(tx)),
        median_wait=waits[math.ceil(len(waits) * 0.5) - 1] if waits else None,
        p90_wait=waits[math.ceil(len(waits) * 0.9) - 1] if waits else None,
        pass_rates=_pass_rates(tx, start, end),
        escalations=tx.value(escalated),
        money_out=paid,
        money_by_tool=by_tool,
        is_past=is_past,
    )


def in_the_ledger(start: datetime, end: datetime) -> ColumnElement[bool]:
    """Select the payments of a period: those that were cleared in it, and have or may have gone out."""
    is_in_period = (requests.c.cleared_at >= start) & (requests.c.cleared_at < end)
    return is_in_period & requests.c.amount.is_not(None) & or_(*(requests.c.state == one for one in MAY_HAVE_GONE_OUT))


def _money_out(tx: Tx, start: datetime, end: datetime) -> tuple[dict[str, Paid], dict[str, dict[str, Decimal]]]:
    """Sum a period's payments by currency, and by tool and currency."""
    kinds, amount = (requests.c.currency, requests.c.tool), func.sum(requests.c.amount)
    sums = select(*kinds, amount, amount.filter(requests.c.automatic)).where(in_the_ledger(start, end))
    paid, by_tool = dict[str, Paid](), defaultdict[str, dict[str, Decimal]](dict)
    for currency, tool, total, automatically in tx.rows(sums.group_by(*kinds).order_by(*kinds)):
        before = paid.get(currency, Paid(Decimal(0), Decimal(0)))
        paid[currency] = Paid(before.total + total, before.automatically + (automatically or 0))
        by_tool[tool][currency] = total
    return paid, dict(by_tool)


def _pass_rates(tx: Tx, start: datetime, end: datetime) -> dict[str, PassRate]:
    rates = (
        select(approvals.c.label, func.count().filter(approvals.c.state == "approved"), func.count())
        .where(approvals.c.ended_at >= start, approvals.c.ended_at < end)
        .where(approvals.c.state.in_(["approved", "rejected", "expired"]))
        .where(_has_a_thread(approvals.c.request_id))
        .group_by(approvals.c.label)
        .order_by(func.min(approvals.c.stage), approvals.c.label)
    )
    return {label: PassRate(passed, count) for label, passed, count in tx.rows(rates)}


def _has_a_thread(request_id: ColumnElement[str]) -> ColumnElement[bool]:
    return ~exists().where(requests.c.id == request_id, requests.c.thread.is_(None))
