"""What an export's words say of an order's money. A reading that frees money needs evidence."""

import re
from functools import lru_cache

from bot.orders.book import DISPUTE

Cells = dict[str, str]

ALL, NOTHING = "all", "0"
"""For the cell `unpaid`. With neither it nor an amount, a row doesn't say whether the order was paid."""
UNCONFIRMED = "payment unconfirmed"
"""Ends the status of an order that may be unpaid, so that a person looks at any refund."""

NEVER_PAID = frozenset(
    {"unpaid", "not paid", "pending payment", "payment pending", "awaiting payment", "payment failed", "failed"}
    | {"declined", "voided", "void", "authorized", "authorised", "uncaptured", "expired", "draft", "partially paid"}
)
PAID = frozenset(
    {"paid", "fully paid", "succeeded", "captured", "settled", "complete", "completed", "yes", "true", "1"}
)
NO = frozenset({"no", "false", "0"})
NO_DISPUTE = NO | {"won", "none"}
HANDED_OVER = frozenset({"paid", "delivered", "complete", "completed", "refunded"})
"""By then the courier has had the cash."""
ON_DELIVERY = re.compile(
    r"\bcod\b|cash(?! ?app)|(on|upon|at) (delivery|pick ?up|collection|arrival)|nachnahme|rembours|reembolso"
    r"|contrassegno|livraison|entrega|pobran|货到付款|代金引換|代引"
)
PAID_AT_CHECKOUT = re.compile(
    r"card|karte|carte|tarjeta|visa|amex|paypal|ppcp|stripe|square|mollie|adyen|braintree|klarna|ideal|sofort"
    r"|(apple|google|amazon|shop|ali|wechat|after|woo|world) ?pay|woocommerce payments|cash ?app"
)


@lru_cache(1000)
def words_of(status: str) -> str:
    return " ".join(re.split(r"[\s_-]+", status.lower())).removeprefix("wc ")


def becomes(row: Cells, status: str) -> None:
    """OrderChange a row's status. What the old one said of the money still holds."""
    if (old := words_of(row.get("status", ""))) in NEVER_PAID and not row.get("unpaid"):
        row["unpaid"] = ALL
    if old != "refunded" and not DISPUTE.search(old):
        row["status"] = status


def unconfirmed(status: str) -> str:
    return f"{status}, {UNCONFIRMED}" if status else UNCONFIRMED


def read_payment_columns(row: Cells) -> None:
    """Put what the columns on payment and disputes say into the row's `status` and `unpaid`."""
    _read_flags(row)
    if stated := words_of(row.get("payment_status", "")):
        _read_payment_status(row, stated)
    elif not (row.get("unpaid") or row.get("paid")):
        _read_method_and_date(row)
    if (dispute := words_of(row.get("dispute", ""))) and dispute not in NO_DISPUTE:
        becomes(row, "disputed")


def method_of(row: Cells) -> str:
    return words_of(row.get("payment_method") or row.get("method_title", ""))


def date_paid(row: Cells) -> str:
    """Return the cell `paid_at`, or "" if it holds no date, which exports write as "-", 0000-00-00 and so on."""
    cell = row.get("paid_at", "")
    return cell if re.search("[1-9]", cell) else ""


def _read_flags(row: Cells) -> None:
    """Move a yes or no in `paid` or `unpaid`, which may stand in place of an amount, to `payment_status`."""
    for column, when_true, when_false in (("paid", "paid", "unpaid"), ("unpaid", "unpaid", "paid")):
        if column in row and (flag := row[column].lower()) in ("yes", "true", "no", "false"):
            del row[column]
            row["payment_status"] = row.get("payment_status") or (when_false if flag in NO else when_true)


def _read_payment_status(row: Cells, stated: str) -> None:
    has_amount, status = row.get("unpaid") or row.get("paid"), words_of(row.get("status", ""))
    if stated in PAID or (stated == "partially refunded" and row.get("refunded")):
        row["status"] = status or "paid"
        if not has_amount and status not in NEVER_PAID:
            row["unpaid"] = NOTHING
    elif stated in NEVER_PAID or stated in NO or stated == "pending":
        if not (stated == "partially paid" and has_amount):
            row["unpaid"] = ALL
    elif "refund" in stated or DISPUTE.search(stated):
        becomes(row, stated)
    else:
        becomes(row, unconfirmed(status))


def _read_method_and_date(row: Cells) -> None:
    method, status = method_of(row), words_of(row.get("status", ""))
    if status in NEVER_PAID or not (method or "paid_at" in row):
        return
    if ON_DELIVERY.search(method):
        if status not in HANDED_OVER:
            row["unpaid"] = ALL
    elif date_paid(row):
        row["unpaid"] = NOTHING
    elif status not in ("paid", "refunded") and ("paid_at" in row or not PAID_AT_CHECKOUT.search(method)):
        row["status"] = unconfirmed(status)
