"""Keeping an account's Stripe invoices among the orders, so that they are looked up and refunded like any other."""

from collections import Counter
from collections.abc import Iterator, Sequence
from datetime import datetime
from decimal import Decimal
from typing import Any, NamedTuple

from sqlalchemy import bindparam, insert, or_, select, update

from bot.orders import book
from bot.orders.book import Order
from bot.store.database import Tx
from bot.store.tables import orders

_ADD = insert(orders).values(refunded_by_shop=Decimal(0))
_CHANGE = update(orders).where(orders.c.key == bindparam("known_as"))


class Invoice(NamedTuple):
    number: str
    total: Decimal
    """What was to be paid, after any credit from the balance."""
    paid: Decimal
    currency: str
    status: str
    created_at: datetime
    payment_ids: tuple[str, ...]
    """Its payments that went through Stripe."""
    has_credit_note: bool
    items: str | None


def changes(tx: Tx, customer: str, invoices: Sequence[Invoice]) -> Iterator[tuple[Order | None, dict[str, Any]]]:
    """Yield each invoice that is new or has changed, with its record. It never takes the place of another order."""
    keys, uses = [book.key_of(one.number) for one in invoices], Counter(p for one in invoices for p in one.payment_ids)
    found = tx.all(Order, select(orders).where(or_(orders.c.key.in_(keys), orders.c.payment_id.in_(list(uses)))))
    by_key, paid_for = {order.key: order for order in found}, {order.payment_id: order.key for order in found}
    for key, invoice in dict(zip(keys, invoices, strict=True)).items():
        if (old := by_key.get(key)) and old.stripe_customer != customer:
            continue
        is_shared = any(uses[payment] > 1 or paid_for.get(payment, key) != key for payment in invoice.payment_ids)
        new = _columns(invoice, is_shared)
        if old is None:
            yield None, new | {"order_id": invoice.number, "key": key, "stripe_customer": customer}
            continue
        # Refunds that have been made are looked up by the payment, and only the payment tells of a dispute.
        new |= {"payment_id": old.payment_id or new["payment_id"]} | ({"status": old.status} if old.is_disputed else {})
        if any(getattr(old, name) != value for name, value in new.items()):
            yield old, new


def take_in(tx: Tx, customer: str, invoices: Sequence[Invoice]) -> None:
    for old, columns in list(changes(tx, customer, invoices)):
        if old:
            tx.run(_CHANGE, known_as=old.key, **columns)
        else:
            tx.run(_ADD, **columns)


def _columns(invoice: Invoice, is_shared: bool) -> dict[str, Any]:
    """Describe an invoice as an order. Any status but "paid" makes each refund need a person."""
    has_own_payment = len(invoice.payment_ids) == 1 and not is_shared
    status = invoice.status
    if status == "paid" and invoice.has_credit_note:
        status = "paid, with a credit note"
    elif status == "paid" and invoice.total and not has_own_payment:
        several = "paid in parts" if len(invoice.payment_ids) > 1 else "paid together with something else"
        status = several if invoice.payment_ids else "paid outside stripe"
    return {
        "total": invoice.total,
        "unpaid": max(invoice.total - invoice.paid, Decimal(0)),
        "currency": invoice.currency,
        "status": status,
        "placed_at": invoice.created_at,
        "payment_id": invoice.payment_ids[0] if has_own_payment and invoice.status == "paid" else None,
        "items": invoice.items,
    }
