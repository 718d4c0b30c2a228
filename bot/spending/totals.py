"""Sums over the ledger. Every request with an amount is in them, whatever its kind."""

from collections.abc import Collection, Mapping
from datetime import timedelta
from decimal import Decimal
from functools import cache
from typing import NamedTuple

from sqlalchemy import bindparam, func, or_, select

from bot.accounts import accounts
from bot.approvals.request import Request
from bot.approvals.states import PAID_OR_RESERVED, State
from bot.base.money import Money
from bot.base.period import Period
from bot.base.thread import Thread
from bot.store.backend import Statement
from bot.store.database import Tx
from bot.store.tables import account_emails, requests

CUSTOMER_PERIOD = timedelta(days=30)
DAY = timedelta(hours=24)


class Spent(NamedTuple):
    total: Decimal = Decimal(0)
    payments: int = 0

    def plus(self, amount: Decimal, payments: int = 1) -> "Spent":
        return Spent(self.total + amount, self.payments + payments)


class Payee(NamedTuple):
    """Whose money counts together: that of one Slack user, of either of their emails, and of their account."""

    customer: str
    profile: str | None
    linked: str | None = None
    account: str | None = None

    @classmethod
    def of(cls, tx: Tx, customer: str, profile: str | None, linked: str | None, account: str | None) -> "Payee":
        """Make a payee. Someone who has an account's billing email counts with it, wherever they ask."""
        return cls(
            customer, profile, linked, account or accounts.billed_as(tx, linked) or accounts.billed_as(tx, profile)
        )

    @classmethod
    def behind(cls, tx: Tx, request: Request) -> "Payee":
        return cls.of(tx, request.requester, request.email, None, request.account)


_IS_SPENT = or_(*(requests.c.state == state for state in PAID_OR_RESERVED))
_TOTALS = (
    select(requests.c.currency, func.sum(requests.c.amount))
    .where(requests.c.amount.is_not(None), _IS_SPENT)
    .group_by(requests.c.currency)
)
_IS_THEIRS = or_(
    requests.c.requester == bindparam("customer"),
    requests.c.email.in_([bindparam("profile"), bindparam("linked")]),
    requests.c.account == bindparam("account"),
    requests.c.email.in_(select(account_emails.c.email).where(account_emails.c.account == bindparam("account"))),
)
_OF_CUSTOMER = _TOTALS.where(
    _IS_THEIRS,
    func.coalesce(requests.c.order_id, requests.c.id) != bindparam("but_for"),
    or_(requests.c.state != State.DONE, requests.c.ended_at > bindparam("since")),
)
_AUTOMATIC = _TOTALS.add_columns(func.count()).where(requests.c.automatic, requests.c.created_at > bindparam("since"))
_CLEARED = _TOTALS.where(requests.c.cleared_at >= bindparam("start"), requests.c.cleared_at < bindparam("end"))
_WITH_TOOLS = requests.c.tool.in_(bindparam("tools", expanding=True))
_WITH_TOOL = select(requests.c.state).where(
    _IS_THEIRS,
    requests.c.tool == bindparam("tool"),
    requests.c.amount.is_not(None),
    or_(requests.c.ended_at.is_(None), requests.c.ended_at > bindparam("since"), requests.c.state == State.UNKNOWN),
)
_ENDINGS = _WITH_TOOL.distinct()
_SAME = _WITH_TOOL.where(
    _IS_SPENT,
    *(requests.c[name] == bindparam(name) for name in ("amount", "currency")),
    or_(requests.c.thread == bindparam("thread"), requests.c.account == bindparam("account")),
).limit(1)


def of_customer(tx: Tx, payee: Payee, but_for: str = "") -> dict[str, Decimal]:
    """Sum what is reserved for a customer, or was paid in the last 30 days. `but_for` is an order's or a call's id."""
    return dict(tx.rows(_OF_CUSTOMER, **payee._asdict(), but_for=but_for, since=tx.now - CUSTOMER_PERIOD))


def automatic_today(tx: Tx) -> dict[str, Spent]:
    return {currency: Spent(total, count) for currency, total, count in tx.rows(_AUTOMATIC, since=tx.now - DAY)}


def cleared_in(tx: Tx, period: Period, tools: Collection[str] | None, payee: Payee | None) -> Mapping[str, Decimal]:
    """Sum what was approved in a period, or needed no approval, and hasn't failed. None means all tools, or payees."""
    only = ({} if tools is None else {"tools": list(tools)}) | (payee._asdict() if payee else {})
    return dict(tx.rows(_cleared(tools is not None, payee is not None), **period._asdict(), **only))


@cache
def _cleared(by_tool: bool, by_payee: bool) -> Statement:
    return _CLEARED.where(*[_WITH_TOOLS] * by_tool, *[_IS_THEIRS] * by_payee)


def recent_states(tx: Tx, payee: Payee, tool: str) -> set[State]:
    """Return the states of a customer's requests for money with this tool, in the last 30 days."""
    return set(tx.column(_ENDINGS, **payee._asdict(), tool=tool, since=tx.now - CUSTOMER_PERIOD))


def is_repeat(tx: Tx, payee: Payee, thread: Thread, tool: str, asked: Money) -> bool:
    """Tell whether the same was asked for in the last day, in this thread or in any of their account's."""
    return bool(tx.rows(_SAME, **payee._asdict(), **asked._asdict(), thread=thread, tool=tool, since=tx.now - DAY))
