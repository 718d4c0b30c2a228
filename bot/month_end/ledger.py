"""The ledger as a controller reads it: a row for each payment, with names in place of Slack's ids."""

import json
from collections.abc import Iterator
from datetime import datetime, tzinfo
from decimal import Decimal
from typing import Any, NamedTuple

from sqlalchemy import Row, Select, func, select

from bot.actions.action import CONFIRMED
from bot.actions.refund.request import RefundRequest
from bot.actions.tool_call import ToolCall
from bot.approvals.figures import in_the_ledger
from bot.approvals.states import State
from bot.base.period import Period
from bot.store.database import Tx
from bot.store.erasing import ERASED
from bot.store.tables import accounts, people, requests, texts, votes
from bot.tools.payment_results import REFERENCE_CHARACTERS

REASONS = ("reason", "description", "memo", "note")
"""The arguments in which a team's tool may be told why."""


class Entry(NamedTuple):
    id: str
    date: datetime
    """Of its last approval, or of its request if it needed none."""
    tool: str
    amount: Decimal
    currency: str
    state: str
    customer: str
    account: str | None
    email: str | None
    order_id: str | None
    reason: str
    approved_by: str
    approved_at: datetime | None
    paid_via: str | None
    paid_at: datetime | None
    reference: str | None


class Total(NamedTuple):
    currency: str
    payments: int
    amount: Decimal
    unconfirmed: Decimal
    """The part that is still pending, or whose outcome is unknown."""


def name_of(user: Any) -> Any:
    """Select someone's name, or their Slack id if that is all there is."""
    known = select(func.nullif(people.c.name, "")).where(people.c.id == user).correlate_except(people)
    return func.coalesce(known.scalar_subquery(), user)


def _text(kind: str) -> Any:
    its = select(texts.c.text).where(texts.c.subject == requests.c.id, texts.c.kind == kind, texts.c.text != ERASED)
    return its.scalar_subquery().label(kind)


def _rows(period: Period) -> Select[*tuple[Any, ...]]:
    for_whom = func.coalesce(" for " + name_of(func.nullif(votes.c.voter, votes.c.cast_by)), "")
    approvers = select(func.aggregate_strings(name_of(votes.c.cast_by) + for_whom, ", "))
    return (
        select(
            *requests.c["id", "cleared_at", "kind", "tool", "amount", "currency", "state", "email", "order_id"],
            *requests.c["automatic", "paid_via", "paid_at", "reference"],
            name_of(requests.c.requester).label("name"),
            requests.c.requester,
            select(accounts.c.name).where(accounts.c.id == requests.c.account).scalar_subquery().label("account"),
            approvers.where(votes.c.request_id == requests.c.id).scalar_subquery().label("approvers"),
            *map(_text, ("requested", "said", "result")),
        )
        .where(in_the_ledger(*period))
        .order_by(requests.c.cleared_at, requests.c.id)
    )


def entries(tx: Tx, period: Period, zone: tzinfo) -> Iterator[Entry]:
    for row in tx.stream(_rows(period)):
        date, is_refund = row.cleared_at.astimezone(zone), row.kind == RefundRequest.kind
        yield Entry(
            id=row.id,
            date=date,
            tool=row.tool,
            amount=row.amount,
            currency=row.currency,
            state=standing(row.kind, row.state, row.paid_at),
            customer=(row.name == row.requester and row.email) or row.name,
            account=row.account,
            email=row.email,
            order_id=row.order_id,
            reason=(row.requested if is_refund else _reason_among(row.requested)) or row.said or "",
            approved_by="Automatic" if row.automatic else row.approvers or "Not known (recovered after a restore)",
            approved_at=None if row.automatic else date,
            paid_via=row.paid_via,
            paid_at=row.paid_at and row.paid_at.astimezone(zone),
            reference=row.reference or _result_of(row),
        )


def standing(kind: str, state: str, paid_at: datetime | None) -> str:
    """Name a payment's state. A graph makes its own calls, so of those Signoff knows only the approval."""
    if state != State.DONE:
        return state
    return "paid" if paid_at else "recorded" if kind == RefundRequest.kind else "approved"


def totals(tx: Tx, period: Period) -> list[Total]:
    amount, currency = func.sum(requests.c.amount), requests.c.currency
    sums = select(currency, func.count(), amount, amount.filter(requests.c.state != State.DONE))
    found = tx.rows(sums.where(in_the_ledger(*period)).group_by(currency).order_by(currency))
    return [Total(code, count, total, unconfirmed or Decimal(0)) for code, count, total, unconfirmed in found]


def _reason_among(stored: str | None) -> str | None:
    arguments = json.loads(stored or "{}")
    given = (arguments.get(name) for name in REASONS if isinstance(arguments, dict))
    return next((reason for reason in given if reason and isinstance(reason, str)), None)


def _result_of(row: Row[Any]) -> str | None:
    """Return what a tool answered, which is where its reference is if it has no field for one."""
    is_its_own = row.kind == ToolCall.kind and row.state == State.DONE and row.result != CONFIRMED
    return row.result[:REFERENCE_CHARACTERS] if row.result and is_its_own else None
