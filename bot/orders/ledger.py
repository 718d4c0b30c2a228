"""An order's part of the ledger: what has been asked back and paid back on it, and what is left."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, fields
from datetime import datetime
from decimal import Decimal
from typing import Any, Literal

from sqlalchemy import bindparam, func, select

from bot.approvals import records
from bot.approvals.states import PAID_OR_RESERVED, State
from bot.base import money
from bot.base.catalogue.wording import Wording
from bot.orders.book import Order, OrderBook
from bot.store.database import Tx
from bot.store.tables import orders, requests
from graphs.refusal import Refusal

STRIPE_STEP = Decimal("0.01")
"""Stripe refunds nothing finer, even in a currency that has thousandths."""


FINANCE = "finance"
"""Who pays a refund that is only recorded."""

InShopFigure = Literal["confirmed", "matched", "doubtful"]
"""Whether the shop's figure for an order's refunds counts one of ours.

Matched: the figure rose by just its amount, so it counts once. Doubtful: it rose by another, so both count.
"""
IN_FIGURE = ("confirmed", "matched")


@dataclass(frozen=True)
class Refund:
    id: str
    order_id: str
    amount: Decimal
    currency: str
    state: State
    created_at: datetime
    ended_at: datetime | None
    paid_via: str | None
    paid_at: datetime | None
    in_shop_figure: InShopFigure | None
    exported_at: datetime | None
    maybe_exported: bool

    @classmethod
    def from_row(cls, row: Mapping[str, Any]) -> "Refund":
        return cls(**{field.name: row[field.name] for field in fields(cls)})

    @property
    def is_owed(self) -> bool:
        return self.state == State.DONE and self.paid_at is None

    @property
    def standing(self) -> str:
        return "recorded" if self.is_owed else "paid" if self.state == State.DONE else str(self.state)

    @property
    def shown_amount(self) -> str:
        return money.show(self.amount, self.currency)

    def status(self, say: Wording, state: State | None = None) -> str:
        """Say where the refund stands, for the customer."""
        state = state or (State.RUNNING if self.state == State.CLEARED else self.state)
        key = "refund_paid" if state == State.DONE and self.paid_at else f"refund_{state}"
        return say(key, amount=self.shown_amount, order=self.order_id, id=self.id)


@dataclass(frozen=True)
class Balance:
    order: Order
    refunds: list[Refund]

    @property
    def spent(self) -> Decimal:
        ours = (refund.amount for refund in self.refunds if refund.state in PAID_OR_RESERVED)
        return sum(ours, self.order.refunded_by_shop)

    @property
    def left(self) -> Decimal:
        return max(self.order.total - self.order.unpaid - self.spent, Decimal(0))

    @property
    def is_overdrawn(self) -> bool:
        return self.spent > self.order.total - self.order.unpaid

    def is_in_doubt(self, more: Decimal | int) -> bool:
        """Tell whether this much more is left only if what was matched with the shop's figure really is in it."""
        matched = sum(refund.amount for refund in self.refunds if refund.in_shop_figure == "matched")
        return matched > 0 and self.spent + matched + more > self.order.total - self.order.unpaid

    def why_held(self, refund: Refund) -> str | None:
        """Say why finance mustn't pay a recorded refund as things stand, or return None if it may."""
        if refund.in_shop_figure:
            return "The shop's records suggest that it has been paid. Check before paying it."
        if refund.maybe_exported:
            return "The database has been restored since, so finance may have had it already. Check before paying it."
        if self.is_overdrawn:
            return "With what the shop has refunded, it would come to more than was paid. Check before paying it."
        return None

    def without(self, request_id: str | None) -> "Balance":
        """Return the balance as it would be if this waiting refund had never been asked for."""
        return Balance(self.order, [r for r in self.refunds if (r.id, r.state) != (request_id, State.WAITING)])

    def show(self, amount: Decimal) -> str:
        return money.show(amount, self.order.currency)


REFUNDS = select(*(requests.c[field.name] for field in fields(Refund))).order_by(requests.c.created_at)
_ON_ORDER = REFUNDS.where(requests.c.order_id == bindparam("order_id"))
_ON_ORDERS = REFUNDS.where(requests.c.order_id.in_(bindparam("order_ids", expanding=True)))
_DONE_FOR = select(requests.c.automatic, requests.c.created_at).where(
    records.IS_THEIRS, requests.c.state == State.DONE, requests.c.amount.is_not(None)
)


def balance(tx: Tx, order: Order) -> Balance:
    return Balance(order, tx.all(Refund, _ON_ORDER, order_id=order.order_id))


def refunds_on(tx: Tx, order_ids: Collection[str]) -> dict[str, list[Refund]]:
    by_order = defaultdict[str, list[Refund]](list)
    for refund in tx.all(Refund, _ON_ORDERS, order_ids=order_ids) if order_ids else ():
        by_order[refund.order_id].append(refund)
    return by_order


def check_refund(
    tx: Tx, order_book: OrderBook, reference: str, amount: Decimal, replacing: str | None = None
) -> Balance | Refusal:
    """Return the order's balance if this customer may ask for this much of it, or else the refusal."""
    found = order_book.matching(reference)
    if len(found) > 1:
        ids = ", ".join(order.order_id for order in found)
        return Refusal("which_order", {"orders": ids})
    if not found:
        # The same words whether it is someone else's or nobody's.
        return Refusal("no_such_order")
    standing = balance(tx, found[0]).without(replacing)
    return check_amount(standing, amount) or standing


def check_amount(standing: Balance, amount: Decimal) -> Refusal | None:
    order = standing.order
    if waiting := next((refund for refund in standing.refunds if refund.state == State.WAITING), None):
        code, values = "already_waiting", {"amount": waiting.shown_amount, "id": waiting.id}
    elif order.unpaid and order.unpaid >= order.total:
        code, values = "never_paid", {}
    elif amount <= 0:
        code, values = "not_positive", {}
    elif order.payment_id and amount % STRIPE_STEP:
        code, values = "not_whole", {"amount": standing.show(max(STRIPE_STEP, money.minor_unit(order.currency)))}
    elif not money.is_whole(amount, order.currency) and amount != standing.left:
        code, values = "not_whole", {"amount": standing.show(money.minor_unit(order.currency))}
    elif amount > standing.left:
        code, values = "too_much", {"amount": standing.show(standing.left)}
    else:
        return None
    return Refusal(code, {"order": order.order_id, **values})


def approved_since(tx: Tx, party: str, since: datetime) -> bool:
    """Tell whether a person has approved a payment that this customer or account asked for since then."""
    return any(not automatic and made >= since for automatic, made in tx.rows(_DONE_FOR, party=party))


def export_orders(tx: Tx) -> Iterator[dict[str, Any]]:
    done = (
        select(requests.c.order_id, func.sum(requests.c.amount).label("paid"))
        .where(requests.c.state == State.DONE)
        .group_by(requests.c.order_id)
        .subquery()
    )
    for row in tx.stream(select(orders, done.c.paid).outerjoin(done).order_by(orders.c.order_id)):
        yield {
            "order_id": row.order_id,
            "email": row.email,
            "total": money.plain(row.total, row.currency),
            "currency": row.currency,
            "status": row.status,
            "tracking_number": row.tracking_number,
            "created_at": row.placed_at,
            "tier": row.tier or None,
            "items": row._mapping["items"],
            "unpaid": money.plain(row.unpaid, row.currency),
            "payment_id": row.payment_id,
            "refunded": money.plain(row.refunded_by_shop + (row.paid or 0), row.currency),
        }
