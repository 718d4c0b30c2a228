"""Matching a period of the ledger against Stripe's refunds, and the credits that Signoff has made there."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from datetime import datetime
from decimal import Decimal
from typing import TYPE_CHECKING, Literal, NamedTuple

from sqlalchemy import ColumnElement, or_, select

from bot.approvals.states import MAY_HAVE_GONE_OUT, State
from bot.base.money import Money
from bot.base.period import Period
from bot.month_end.ledger import standing
from bot.shops.shops import STRIPE
from bot.store.database import Database, Tx
from bot.store.tables import orders, requests

if TYPE_CHECKING:  # it needs an extra
    from bot.shops.stripe import StripeRefund
    from bot.shops.stripe_billing import StripeBilling

REFUND_ID = re.compile(r"\b(?:re|pyr)_\w+")
IDS_AT_A_TIME = 400

Kind = Literal["only in the ledger", "only at Stripe", "different"]


class Ours(NamedTuple):
    id: str
    kind: str
    state: str
    amount: Decimal
    currency: str
    cleared_at: datetime | None
    paid_via: str | None
    paid_at: datetime | None
    reference: str | None
    payment_id: str | None
    stripe_customer: str | None
    """Whose balance it credits, if it does."""

    @property
    def money(self) -> Money:
        return Money(self.amount, self.currency)

    @property
    def refund_id(self) -> str | None:
        """Stripe's id for it. Finance or a team's tool may have paid it there too, and given that as its reference."""
        return found[0] if (found := REFUND_ID.search(self.reference or "")) else None

    @property
    def standing(self) -> str:
        return standing(self.kind, self.state, self.paid_at)


class Difference(NamedTuple):
    kind: Kind
    date: datetime
    request_id: str | None
    stripe_id: str | None
    money: Money
    detail: str


@dataclass
class Reconciliation:
    differences: list[Difference] = field(default_factory=list)
    matched: list[Money] = field(default_factory=list)
    across_the_edge: list[Money] = field(default_factory=list)
    """Matched too, but one side dates them outside the period."""
    paid_otherwise: list[Money] = field(default_factory=list)


async def reconcile(db: Database, stripe: "StripeBilling", period: Period) -> Reconciliation:
    # The ledger is read last, so that it has any refund that the bot makes meanwhile.
    theirs = {refund.id: refund for refund in await stripe.refunds_in(period)}
    ours = await db.read(_ours, period, theirs.values())
    found = {refund.request_id for refund in theirs.values()}
    for one in ours:  # Stripe may have it under a later date
        if one.id not in found and one.refund_id not in theirs:
            theirs |= {refund.id: refund for refund in await _look_for(stripe, one)}
    return _compare(period, ours, theirs)


def _ours(tx: Tx, period: Period, theirs: Collection["StripeRefund"]) -> list[Ours]:
    """Return the period's payments, failed ones too, and those of any other time that Stripe's refunds point to."""

    def where(condition: ColumnElement[bool]) -> list[Ours]:
        credited = requests.c.terms["stripe_customer"].as_string().label("stripe_customer")
        rows = select(*requests.c[Ours._fields[:-2]], orders.c.payment_id, credited).outerjoin(orders)
        return tx.all(Ours, rows.where(requests.c.amount.is_not(None), condition))

    ours = where((requests.c.cleared_at >= period.start) & (requests.c.cleared_at < period.end))
    others = sorted({refund.request_id for refund in theirs if refund.request_id} - {one.id for one in ours})
    for start in range(0, len(others), IDS_AT_A_TIME):
        ours += where(requests.c.id.in_(others[start : start + IDS_AT_A_TIME]))
    if by_hand := {refund.id for refund in theirs if not refund.request_id}:  # finance may pay weeks later
        has_id = or_(*(requests.c.reference.contains(prefix, autoescape=True) for prefix in ("re_", "pyr_")))
        ours += [
            one for one in where(has_id & requests.c.paid_via.is_distinct_from(STRIPE)) if one.refund_id in by_hand
        ]
    return list(dict.fromkeys(ours))


async def _look_for(stripe: "StripeBilling", one: Ours) -> list["StripeRefund"]:
    if one.stripe_customer:  # Stripe lists credits only by customer
        return [credit for credit in await stripe.credits_of(one.stripe_customer) if credit.request_id == one.id]
    if one.paid_via == STRIPE and one.payment_id:
        return [refund for refund in await stripe.refunds_of(one.payment_id) if refund.request_id == one.id]
    return list(filter(None, [await stripe.refund(one.refund_id)])) if one.refund_id else []


def _compare(period: Period, ours: list[Ours], theirs: dict[str, "StripeRefund"]) -> Reconciliation:
    result, unmatched, by_request = Reconciliation(), dict(theirs), defaultdict[str | None, list[str]](list)
    for refund in sorted(theirs.values(), key=lambda refund: refund.state == "failed"):
        by_request[refund.request_id].append(refund.id)

    # Signoff's own refunds go first, so that a mistyped reference can't take one from its request.
    for one in sorted(ours, key=lambda one: one.id not in by_request):
        its = (unmatched.pop(key) for key in (one.refund_id, *by_request.get(one.id, ())) if key and key in unmatched)
        date = one.cleared_at or period.start
        if match := next(its, None):
            if detail := " ".join(_differences(one, match)):
                result.differences.append(Difference("different", date, one.id, match.id, one.money, detail))
            elif match.state != "failed":
                is_inside = period.has(date) and period.has(match.created_at)
                (result.matched if is_inside else result.across_the_edge).append(one.money)
        elif one.state in MAY_HAVE_GONE_OUT and (one.paid_via == STRIPE or one.refund_id):
            lack = "another payment has the same reference" if one.refund_id in theirs else "Stripe has no such refund"
            detail = f"The ledger says {one.standing}, but {lack}."
            result.differences.append(Difference("only in the ledger", date, one.id, one.refund_id, one.money, detail))
        elif one.state in MAY_HAVE_GONE_OUT:
            result.paid_otherwise.append(one.money)

    known = {one.id for one in ours}
    for refund in (refund for refund in unmatched.values() if refund.state != "failed"):
        detail = f"{_origin(refund, known)} It is on the payment {next(iter(refund.payment_ids), '(none)')}."
        stray = Difference("only at Stripe", refund.created_at, refund.request_id, refund.id, refund.money, detail)
        result.differences.append(stray)
    result.differences.sort(key=lambda difference: difference.date)
    return result


def _differences(one: Ours, refund: "StripeRefund") -> Iterator[str]:
    if one.money != refund.money:
        yield f"The ledger has {one.money.shown}, and Stripe has {refund.money.shown}."
    has_failed = one.state not in (*MAY_HAVE_GONE_OUT, State.WAITING, State.CLEARED)
    if ("failed" if has_failed else one.standing) != refund.state:
        yield f"The ledger says {one.standing}, and Stripe says {refund.state}."
    if one.payment_id and refund.payment_ids and one.payment_id not in refund.payment_ids:
        yield f"The order's payment is {one.payment_id}, and Stripe has refunded {refund.payment_ids[0]}."


def _origin(refund: "StripeRefund", known: Collection[str]) -> str:
    if refund.request_id is None:
        return "It wasn't made by Signoff."
    return "It is a second refund for its request." if refund.request_id in known else "The ledger lacks its request."
