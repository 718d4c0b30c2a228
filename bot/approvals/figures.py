"""Approvals in figures, over a period. What was asked for by command is left out, but for a count of what waits."""

import math
from collections import Counter, defaultdict
from dataclasses import dataclass
from datetime import datetime, timedelta
from decimal import Decimal
from typing import NamedTuple

from sqlalchemy import ColumnElement, exists, func, select, text

from bot.approvals import records
from bot.approvals.states import AMENDED, State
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


def between(tx: Tx, start: datetime, end: datetime) -> Figures:
    """Count the requests that were open at some time in a period that ends now.

    Lowering or editing one ends it and makes another. The two count as one, from the first asking to the last outcome.
    """
    is_ours = requests.c.thread.is_not(None)
    in_period = (requests.c.ended_at > start) & (requests.c.ended_at <= end)
    ended, was_open = in_period & is_ours, (in_period | requests.c.ended_at.is_(None)) & is_ours

    kinds = requests.c.state, requests.c.automatic, requests.c.currency
    counts = func.count(), func.count().filter(requests.c.created_at <= start)
    states, paid = Counter[str](), defaultdict[str, Paid](lambda: Paid(Decimal(0), Decimal(0)))
    from_before = asked_automatically = 0
    for state, automatic, currency, count, older, amount in tx.rows(
        select(*kinds, *counts, func.sum(requests.c.amount)).where(was_open).group_by(*kinds)
    ):
        if automatic:
            asked_automatically += count - older
        else:
            states[State.RUNNING if state == State.CLEARED else state] += count
            from_before += older
        if state == State.DONE and currency:
            paid[currency] = Paid(paid[currency].total + amount, paid[currency].automatically + amount * automatic)
    amendments = sum(states.pop(state, 0) for state in AMENDED)
    waiting_now = states.pop(State.WAITING, 0)

    wait = requests.c.decided_in
    waits = tx.column(select(wait).where(ended, wait.is_not(None)).order_by(wait))
    escalated = select(func.count()).where(text("event = 'escalated'"), audit.c.at > start, audit.c.at <= end)
    escalated = escalated.where(_has_a_thread(audit.c.request_id))
    return Figures(
        automatic=asked_automatically,
        needing_a_person=states.total() + waiting_now - from_before,
        from_before=from_before,
        outcomes=states,
        waiting_now=waiting_now,
        amendments=amendments,
        changes_waiting=len(records.waiting_by_command(tx)),
        median_wait=waits[math.ceil(len(waits) * 0.5) - 1] if waits else None,
        p90_wait=waits[math.ceil(len(waits) * 0.9) - 1] if waits else None,
        pass_rates=_pass_rates(tx, start, end),
        escalations=tx.value(escalated),
        money_out=dict(sorted(paid.items())),
    )


def _pass_rates(tx: Tx, start: datetime, end: datetime) -> dict[str, PassRate]:
    rates = (
        select(approvals.c.label, func.count().filter(approvals.c.state == "approved"), func.count())
        .where(approvals.c.ended_at > start, approvals.c.ended_at <= end)
        .where(approvals.c.state.in_(["approved", "rejected", "expired"]))
        .where(_has_a_thread(approvals.c.request_id))
        .group_by(approvals.c.label)
        .order_by(func.min(approvals.c.stage), approvals.c.label)
    )
    return {label: PassRate(passed, count) for label, passed, count in tx.rows(rates)}


def _has_a_thread(request_id: ColumnElement[str]) -> ColumnElement[bool]:
    return ~exists().where(requests.c.id == request_id, requests.c.thread.is_(None))
