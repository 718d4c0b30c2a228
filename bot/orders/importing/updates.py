"""What a newer row may change about an order on record. Its silence never frees money."""

import re
from datetime import timedelta

from bot.base import money
from bot.orders.book import DISPUTE, ORDINARY_STATUSES, UNKNOWN_STATUS
from bot.orders.importing.payment_words import NEVER_PAID, UNCONFIRMED, unconfirmed
from bot.orders.importing.rows import Row
from bot.store.columns import loaded_amount, loaded_instant

SAME_ORDER_WITHIN = timedelta(days=7)
"""A shop and Stripe may date one order a little apart."""
UNDONE = re.compile(r"cancell?ed|returned|refunded")


def contradiction(old: Row, row: Row) -> str | None:
    """Say why the row may be of another order with the same number, if it may."""
    if old.email and row.email not in (None, old.email):
        return f"order {old.order_id} is {old.email}'s on record, but {row.email}'s here"
    if _is_failed_try(old, row):
        return None
    is_same_owner = old.email is not None and old.email == row.email
    was_never_paid = is_same_owner and old.unpaid >= old.total > 0
    if (old.total, old.currency) != (row.total, row.currency) and not was_never_paid:
        return f"order {old.order_id} came to {_total(old)} on record, but {_total(row)} here"
    payments = {old.payment_id, row.payment_id} - {None}
    # Stripe has two ids for one payment: its charge's, and its payment intent's.
    may_be_one = is_same_owner and sum(str(payment).startswith("pi_") for payment in payments) == 1
    if len(payments) > 1 and not (was_never_paid or may_be_one):
        return f"order {old.order_id} was paid by {old.payment_id} on record, but by {row.payment_id} here"
    if old.email != row.email and old.placed_at and row.placed_at:  # one has no email, so little else ties them
        then, now = loaded_instant(old.placed_at), loaded_instant(row.placed_at)
        if abs(now - then) > SAME_ORDER_WITHIN:
            return f"order {old.order_id} is from {then:%Y-%m-%d} on record, but from {now:%Y-%m-%d} here"
    return None


def updated(old: Row, row: Row, is_live: bool) -> Row:
    """Lay the row over the order on record. A live shop's row is the order as it is now, but a file may be old."""
    if _is_failed_try(old, row):
        return old
    # Neither a card nor a parcel passes from one customer to another.
    kept = row if row.email not in (None, old.email) and contradiction(old, row) else old
    has_moved_on = is_live and old.status in NEVER_PAID and row.status in ORDINARY_STATUSES
    still_unpaid = row.total if old.unpaid >= old.total > 0 else old.unpaid
    return Row(
        order_id=old.order_id,
        key=old.key,
        email=row.email or old.email,
        total=row.total,
        currency=row.currency,
        status=_status(old, row, is_live),
        tracking_number=row.tracking_number or kept.tracking_number,
        placed_at=min(filter(None, (old.placed_at, row.placed_at)), default=None),
        refunded_by_shop=max(row.refunded_by_shop, old.refunded_by_shop if row.currency == old.currency else 0),
        unpaid=row.unpaid if row.says_what_is_paid or has_moved_on else max(row.unpaid, still_unpaid),
        payment_id=row.payment_id or kept.payment_id,
        tier=old.tier if row.tier is None else row.tier,
        items=row.items or kept.items,
    )


def _status(old: Row, row: Row, is_live: bool) -> str:
    if row.status in (UNKNOWN_STATUS, old.status):
        return old.status
    if DISPUTE.search(old.status):
        return row.status if row.says_no_dispute or DISPUTE.search(row.status) else old.status
    if is_live or row.status not in ORDINARY_STATUSES:
        return row.status
    if old.status.endswith(UNCONFIRMED) and not row.says_what_is_paid:
        return unconfirmed(row.status)
    is_accounted_for = old.status == "partially refunded" and row.refunded_by_shop
    says_less = row.status == "paid" and old.status in ORDINARY_STATUSES  # Stripe knows nothing of parcels
    return old.status if says_less or (UNDONE.search(old.status) and not is_accounted_for) else row.status


def _is_failed_try(old: Row, row: Row) -> bool:
    """Tell whether the row is a try at paying that came to nothing, for an order that was paid otherwise."""
    return row.payment_id not in (None, old.payment_id) and row.unpaid >= row.total and old.unpaid < old.total


def _total(row: Row) -> str:
    return f"{money.plain(loaded_amount(row.total), row.currency)} {row.currency}"
