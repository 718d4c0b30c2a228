"""The exports that are known by their columns, and what each one's words mean in Signoff's."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache

from bot.sheet import Sheet, spelling_of

Cells = dict[str, str]

COLUMNS = (
    "order_id",
    "email",
    "total",
    "currency",
    "status",
    "tracking_number",
    "created_at",
    "refunded",
    "payment_id",
    "tier",
)
"""Those that `--map` can name. A layout may add `unpaid`: an amount, or `ALL`."""
ALL = "all"

NEVER_PAID = frozenset(
    {"unpaid", "not paid", "pending payment", "payment pending", "awaiting payment", "payment failed", "failed"}
    | {"declined", "voided", "void", "authorized", "authorised", "uncaptured", "expired", "draft", "partially paid"}
)


@lru_cache(1000)
def words_of(status: str) -> str:
    return " ".join(re.split(r"[\s_-]+", status.lower())).removeprefix("wc ")


def _as_it_stands(row: Cells) -> None:
    pass


def _shopify(row: Cells) -> None:
    """An order's further rows have only its name and a line item."""
    status, shipping = words_of(row.get("status", "")), words_of(row.get("fulfillment", ""))
    if status == "pending":
        row["status"] = "pending payment"
    elif status == "partially paid" and row.get("outstanding"):
        row["unpaid"] = row["outstanding"]
    elif status == "paid" or (status == "partially refunded" and row.get("refunded")):
        row["status"] = "partially fulfilled" if shipping == "partial" else shipping or "paid"
    if row.get("cancelled_at"):
        _becomes(row, "cancelled")


def _woocommerce(row: Cells) -> None:
    row["order_id"] = row.get("order_number") or row.get("order_id", "")  # the one that the customer was given
    row["email"] = row.get("email") or row.get("account_email", "")
    status, is_cash = words_of(row.get("status", "")), words_of(row.get("method", "")) in ("cod", "cash on delivery")
    if status == "pending":
        row["status"] = "pending payment"
    is_doubtful = status in ("on hold", "cancelled", "checkout draft") and not row.get("paid_at")
    if is_doubtful or (is_cash and status == "processing"):
        row["unpaid"] = ALL
    # One plugin lists the refunds without their sum. With this status, a person looks at any further one.
    if row.get("refund_items") and not row.get("refunded") and status != "refunded":
        _becomes(row, "partially refunded")


def _stripe(row: Cells) -> None:
    """A payment that never became a charge has no id of its own."""
    row["payment_id"] = row.get("payment_id") or row.get("id") or row.get("intent", "")
    row.setdefault("order_id", row["payment_id"])
    row["order_id"] = row["order_id"] or row["payment_id"]
    status = words_of(row.get("status", ""))
    if status in ("succeeded", "partially refunded", "partial refund"):
        row["status"] = status = "paid"
    if row.get("captured", "").lower() == "false" or status not in ("paid", "refunded", "disputed", ""):
        row["unpaid"] = ALL
    if row.get("dispute") and words_of(row["dispute"]) != "won":
        _becomes(row, "disputed")


def _becomes(row: Cells, status: str) -> None:
    """What the old status said of the money still holds."""
    if (old := words_of(row.get("status", ""))) in NEVER_PAID:
        row.setdefault("unpaid", ALL)
    if old != "refunded":
        row["status"] = status


@dataclass(frozen=True)
class Layout:
    name: str
    spellings: Mapping[str, Sequence[str]]
    required: Sequence[str]
    translate: Callable[[Cells], None] = _as_it_stands

    def sheet(self, mapped: Mapping[str, str], has_default_currency: bool) -> Sheet:
        """`mapped` is by column the title that a person has given for it, or an empty one if the file has none."""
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
    "item": ["lineitemname"],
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
    "method": ["paymentmethod"],
    "refunded": ["orderrefundamount", "refundedtotal", "refundtotal", "totalrefunded"],
    "refund_items": ["refunditems"],
    "payment_id": ["transactionid"],
}
STRIPE = EVERYWHERE | {
    "id": ["id"],
    "intent": ["paymentintentid"],
    "email": ["customeremail"],
    "total": ["amount"],
    "status": ["status"],
    "captured": ["captured"],
    "dispute": ["disputestatus"],
    "created_at": ["createddateutc", "createdutc", "createddate", "created"],
    "refunded": ["amountrefunded"],
}
PLAIN = EVERYWHERE | {
    "order_id": ["orderid", "ordernumber"],
    "email": ["email", "emailaddress", "customeremail"],
    "total": ["total"],
    "status": ["status", "orderstatus"],
    "created_at": ["createdat", "created", "date", "orderdate", "orderedat", "placedat"],
    "refunded": ["refunded", "refundedamount", "amountrefunded"],
    "payment_id": ["paymentid", "paymentintentid", "chargeid"],
}

# "Name" and "id" could be anything, so a layout also needs a column that is particular to it.
KNOWN = (
    Layout("Shopify", SHOPIFY, ("order_id", "email", "total", "item"), _shopify),
    Layout("Shopify", SHOPIFY, ("order_id", "email", "total", "status", "fulfillment"), _shopify),
    Layout("WooCommerce", WOOCOMMERCE, ("order_number", "email", "total", "status"), _woocommerce),
    Layout("WooCommerce", WOOCOMMERCE, ("order_id", "email", "total", "status"), _woocommerce),
    Layout("Stripe", STRIPE, ("id", "email", "total", "refunded", "status"), _stripe),
)
OURS = Layout("plain", PLAIN, ("order_id", "email", "total", "status"))
