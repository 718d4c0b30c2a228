"""The exports that are known by their columns, and what each one's words mean in Signoff's."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal

from bot.base.sheet import Sheet, spelling_of
from bot.orders.importing.payment_words import (
    ALL,
    NOTHING,
    ON_DELIVERY,
    PAID_AT_CHECKOUT,
    Cells,
    becomes,
    date_paid,
    method_of,
    read_payment_columns,
    words_of,
)

COLUMNS = (
    *("order_id", "email", "total", "currency", "status", "tracking_number", "created_at", "refunded", "tier"),
    *("payment_id", "payment_status", "payment_method", "paid_at", "paid", "unpaid", "dispute", "items"),
)
"""Those that `--map` can name."""

LISTED_REFUND = re.compile(r"(?:^|;)\s*amount:\s*-?(\d{1,12}(?:\.\d{1,4})?)\s*(?=[|;]|$)")
PAID_BEFORE_PROCESSING = re.compile(r"bacs|bank transfer|che(ck|que)")
"""WooCommerce keeps such an order on hold until the money has come."""


class NoOrder(Exception):
    """The row is of a checkout that came to nothing."""


def _plain(row: Cells) -> None:
    # A file may have several of these, and one may only count the items, or be JSON.
    if named := [row[name] for name in ("items", "product_name", "item_name", "product", "item") if name in row]:
        row["items"] = next((cell for cell in named if re.match(r"[^[{]*?[^\W\d]", cell[:300])), "")
    if row.get("status", "").lower() in ("wc-pending", "wc-on-hold"):
        row["status"] = "pending payment"


def _shopify(row: Cells) -> None:
    """Translate a row of a Shopify export. An order's further rows have only its name and a line item."""
    status, shipping = words_of(row.get("status", "")), words_of(row.get("fulfillment", ""))
    if status == "pending":
        row["status"] = "pending payment"
    elif status == "partially paid" and row.get("outstanding"):
        row["unpaid"] = row["outstanding"]
    elif status == "paid" or (status == "partially refunded" and row.get("refunded")):
        row["status"] = "partially fulfilled" if shipping == "partial" else shipping or "paid"
        row.setdefault("unpaid", NOTHING)
    if row.get("cancelled_at"):
        becomes(row, "cancelled")


def _woocommerce(row: Cells) -> None:
    row["order_id"] = row.get("order_number") or row.get("order_id", "")  # the one that the customer was given
    row["email"] = row.get("email") or row.get("account_email", "")
    status, method = words_of(row.get("status", "")), method_of(row)
    is_prepaid = PAID_AT_CHECKOUT.search(method) or PAID_BEFORE_PROCESSING.search(method) or row.get("payment_id")
    if status == "pending":
        row["status"] = "pending payment"
    elif status in ("on hold", "cancelled", "checkout draft") and not date_paid(row):
        row["unpaid"] = ALL
    elif status == "completed" or (status == "processing" and is_prepaid and not ON_DELIVERY.search(method)):
        row.setdefault("unpaid", NOTHING)
    if listed := row.get("refund_items"):
        amounts = LISTED_REFUND.findall(listed)
        if len(amounts) != listed.count("amount:") or not amounts:
            raise ValueError(f"refund_items {listed[:40]!r} isn't a list like amount:10.00|reason:late;amount:5.00")
        row["also_refunded"] = f"{sum(map(Decimal, amounts)):.4f}"


def _stripe(row: Cells) -> None:
    status = words_of(row.get("status", ""))
    if status in ("succeeded", "partially refunded", "partial refund"):
        row["status"] = status = "paid"
    was_charged = status in ("paid", "refunded", "disputed", "")
    if not row.get("id") and not (was_charged and status):
        raise NoOrder
    row["payment_id"] = row.get("payment_id") or row.get("id") or row.get("intent", "")
    row["order_id"] = row.get("order_id") or row["payment_id"]
    if row.get("captured", "").lower() == "false" or not was_charged:
        row["unpaid"] = ALL
    if not row.get("dispute") and re.search("[1-9]", row.get("disputed_amount", "")):
        row["dispute"] = "yes"


@dataclass(frozen=True)
class Layout:
    name: str
    spellings: Mapping[str, Sequence[str]]
    required: Sequence[str]
    own_words: Callable[[Cells], None]
    tells_of_payment: Sequence[str] = ()
    """Its own columns from which it is known whether an order was paid."""

    def translate(self, row: Cells) -> None:
        """Rewrite a row in Signoff's columns. Raises `NoOrder`, or `ValueError` for a cell that makes no sense."""
        self.own_words(row)
        read_payment_columns(row)
        row["created_at"] = row.get("created_at") or row.get("purchased_at") or date_paid(row)

    def sheet(self, mapped: Mapping[str, str], has_default_currency: bool) -> Sheet:
        """Return the columns to look for. `mapped` has the titles that a person gave, empty for an absent column."""
        theirs = {column: [spelling_of(title)] if title else [] for column, title in mapped.items()}
        ours = {column: names for column, names in self.spellings.items() if column not in theirs}
        required = [*self.required, *mapped, *([] if has_default_currency else ["currency"])]
        if "order_id" in mapped:
            ours.pop("order_number", None)
        return Sheet(ours | theirs, [c for c in dict.fromkeys(required) if theirs.get(c, c in ours)])


EVERYWHERE = {
    "currency": ["currency", "ordercurrency", "currencycode"],
    "tracking_number": ["trackingnumber", "tracking"],
    "tier": ["tier", "customertier"],
}
SHOPIFY = EVERYWHERE | {
    "order_id": ["name"],
    "email": ["email"],
    "total": ["total"],
    "status": ["financialstatus"],
    "fulfillment": ["fulfillmentstatus"],
    "cancelled_at": ["cancelledat"],
    "outstanding": ["outstandingbalance"],
    "created_at": ["createdat"],
    "refunded": ["refundedamount"],
    "payment_id": ["paymentreference"],
    "items": ["lineitemname"],
}
WOOCOMMERCE = EVERYWHERE | {
    "order_id": ["orderid"],
    "order_number": ["ordernumber"],
    "email": ["billingemail", "emailbilling", "billingemailaddress"],
    "account_email": ["customeremail"],
    "total": ["ordertotal", "ordertotalamount"],
    "status": ["status", "orderstatus"],
    "created_at": ["orderdate"],
    "paid_at": ["paiddate", "datepaid"],
    "payment_method": ["paymentmethod"],
    "method_title": ["paymentmethodtitle"],
    "refunded": ["orderrefundamount", "refundedtotal", "refundtotal", "totalrefunded"],
    "refund_items": ["refunditems"],
    "payment_id": ["transactionid"],
    "items": ["itemname"],
}
STRIPE = EVERYWHERE | {
    "id": ["id"],
    "intent": ["paymentintentid"],
    "email": ["customeremail"],
    "total": ["amount"],
    "status": ["status"],
    "captured": ["captured"],
    "paid": ["amountcaptured"],
    "dispute": ["disputestatus"],
    "disputed_amount": ["disputedamount"],
    "created_at": ["createddateutc", "createdutc", "createddate", "created"],
    "refunded": ["amountrefunded"],
    "items": ["description"],
}
PLAIN = EVERYWHERE | {
    "order_id": ["orderid", "ordernumber"],
    "email": ["email", "emailaddress", "customeremail"],
    "total": ["total"],
    "status": ["status", "orderstatus"],
    "created_at": ["createdat", "created", "date", "orderdate", "orderedat", "placedat"],
    "refunded": ["refunded", "refundedamount", "amountrefunded"],
    "purchased_at": ["purchasedate", "purchasedat", "datecreated", "createdon", "orderedon"],
    "payment_id": ["paymentid", "paymentintentid", "chargeid"],
    "payment_status": ["paymentstatus", "financialstatus", "ispaid"],
    "payment_method": ["paymentmethod"],
    "method_title": ["paymentmethodtitle"],
    "paid_at": ["paidat", "paiddate", "datepaid"],
    "paid": ["amountpaid", "paidamount", "totalpaid"],
    "unpaid": ["unpaid", "outstanding", "outstandingbalance", "balancedue", "amountdue"],
    "dispute": ["dispute", "disputed", "disputestatus", "chargeback"],
    "items": ["items"],
    "item": ["item"],
    "item_name": ["itemname"],
    "product": ["product"],
    "product_name": ["productname"],
}

METHODS = ("payment_method", "method_title")
# "Name" and "id" could be anything, so a layout also needs a column that is particular to it.
KNOWN = (
    Layout("Shopify", SHOPIFY, ("order_id", "email", "total", "items"), _shopify, ["status"]),
    Layout("Shopify", SHOPIFY, ("order_id", "email", "total", "status", "fulfillment"), _shopify, ["status"]),
    Layout("WooCommerce", WOOCOMMERCE, ("order_number", "email", "total", "status"), _woocommerce, METHODS),
    Layout("WooCommerce", WOOCOMMERCE, ("order_id", "email", "total", "status"), _woocommerce, METHODS),
    Layout("Stripe", STRIPE, ("id", "email", "total", "refunded", "status"), _stripe, ["status"]),
)
OURS = Layout("plain", PLAIN, ("order_id", "email", "total", "status"), _plain)
