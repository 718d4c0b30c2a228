"""One purchase can be on record twice: from a shop's export and from Stripe's, or under two names for the shop."""

from collections import defaultdict
from datetime import datetime
from decimal import Decimal
from typing import NamedTuple

from bot.orders import ledger
from bot.orders.book import Order, OrderBook, without_shop
from bot.store.database import Tx

DAYS_APART = 3
STRIPES_IDS = ("ch_", "py_", "pi_")


class Purchase(NamedTuple):
    order_id: str
    key: str
    email: str | None
    total: Decimal
    currency: str
    placed_at: datetime | None
    is_invoice: bool = False

    @classmethod
    def of(cls, order: Order) -> "Purchase":
        """Describe an order of a known customer, who may have several emails."""
        return cls(
            order.order_id, order.key, None, order.total, order.currency, order.placed_at, bool(order.stripe_customer)
        )

    @property
    def is_named_by_stripe(self) -> bool:
        return self.is_invoice or without_shop(self.key).startswith(STRIPES_IDS)


class Purchases:
    """An index in which a purchase's twin is found at once, however many orders its customer has."""

    def __init__(self) -> None:
        self._by_number: dict[tuple[object, ...], str] = {}
        self._by_day = defaultdict[tuple[object, ...], dict[int | None, str]](dict)

    def add(self, purchase: Purchase) -> None:
        sale = purchase.email, purchase.total, purchase.currency
        self._by_number[*sale, without_shop(purchase.key)] = purchase.order_id
        day = purchase.placed_at.toordinal() if purchase.placed_at else None
        self._by_day[*sale, purchase.is_named_by_stripe][day] = purchase.order_id

    def twin_of(self, purchase: Purchase) -> str | None:
        """Find an order of the same customer and total, with the same number or from the other export."""
        sale = purchase.email, purchase.total, purchase.currency
        if same_number := self._by_number.get((*sale, without_shop(purchase.key))):
            return same_number
        days = self._by_day.get((*sale, not purchase.is_named_by_stripe), {})
        if purchase.placed_at is None:
            return next(iter(days.values()), None)
        near = (purchase.placed_at.toordinal() + apart for apart in range(-DAYS_APART, DAYS_APART + 1))
        return next((days[day] for day in (*near, None) if day in days), None)


def refunded_twin(tx: Tx, order_book: OrderBook, order: Order) -> str | None:
    """Find an order that may be the same purchase, and on which money has gone back or is in question."""
    others = [other for other in order_book.alike(order) if other.order_id != order.order_id]
    refunds, spent = ledger.refunds_on(tx, [other.order_id for other in others]), Purchases()
    for other in others:
        if other.is_disputed or ledger.Balance(other, refunds.get(other.order_id, [])).spent:
            spent.add(Purchase.of(other))
    return spent.twin_of(Purchase.of(order))
