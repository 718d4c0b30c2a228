"""The order records. Whatever a conversation reads from them goes through an `OrderBook`."""

import re
import unicodedata
from dataclasses import dataclass
from datetime import datetime
from decimal import Decimal
from functools import cached_property
from itertools import islice
from string import ascii_lowercase, digits

from sqlalchemy import bindparam, func, select

from bot.accounts import accounts
from bot.base.people import Customer
from bot.orders import links, tiers
from bot.spending.totals import Payee
from bot.store.database import Tx
from bot.store.tables import account_emails, orders

WORD = re.compile(r"[a-z0-9]+(?:[-_/][a-z0-9]+)*")
DOTTED_WORD = re.compile(r"[a-z0-9]+(?:[-_/.][a-z0-9]+)*")
WORDS_TRIED = 200
LOOSE_NUMBER = re.compile(
    r"(?<![\w$€£¥.,/-])(?<!refund )(?<!refund of )((?:#|ord(?:er)?[-_ #]{0,2})\d+|\d{3,})(?![a-z0-9]|[.,/-]\d)",
    re.I | re.A,
)
"""A number that may stand for an order with letters before it, and doesn't look like an amount or a date."""
WITHOUT_ITS_DASH = re.compile(r"(?<![\w-])[a-z]{1,10}\d{3,}\b", re.I | re.A)
LOOSE_NUMBERS_TRIED = 5
LIKE_AN_ORDER = re.compile(
    r"(?<![a-z0-9])(?!(?-i:R-[A-Z0-9]{8}\b))(?:#[a-z]{0,5}\d{3,}|[a-z]{1,5}-\d+|[a-z]{1,5}\d{4,})"
    r"|(?:(?<=\border )|(?<=\bon )|(?<=\bis )|(?<=\babout )|(?<=number )|(?<=订单))\d{3,}(?![.,:/-]\d)",
    re.I | re.A,
)
SHOP_NAME = re.compile(r"[a-z][a-z0-9]{0,19}", re.I | re.A)
"""A team with several shops puts one before each order's number, as in `eu/1001`."""
LEADING_ZEROS = re.compile(r"(^|/)0+(?=[0-9]+$)")

ORDINARY_STATUSES = frozenset(
    {"paid", "confirmed", "processing", "processed", "unfulfilled", "fulfilled", "partially fulfilled"}
    | {"shipped", "in transit", "delivered", "complete", "completed"}
)
"""A refund on an order with any other status, such as pending, cancelled or disputed, needs a person."""
UNKNOWN_STATUS = "unknown"
DISPUTE = re.compile(r"disput|charge ?back|charged back|fraud")
SAYS_ORDER = ("", "ord", "order")
"""What a customer may put before a number without meaning any of its letters."""


@dataclass(frozen=True, slots=True)
class Order:
    order_id: str
    key: str
    email: str | None
    total: Decimal
    currency: str
    status: str
    tracking_number: str | None
    placed_at: datetime | None
    refunded_by_shop: Decimal
    unpaid: Decimal
    payment_id: str | None
    tier: str | None
    items: str | None
    linked_to: str | None
    linked_by: str | None
    linked_at: datetime | None
    stripe_customer: str | None
    """Set for an invoice that was read from Stripe."""

    @property
    def is_ordinary(self) -> bool:
        return self.status in ORDINARY_STATUSES

    @property
    def is_disputed(self) -> bool:
        return bool(DISPUTE.search(self.status))


def key_of(order_id: str) -> str:
    """Return the key that an order's spellings share: `#w100` is `W100`, and `000123` is a spreadsheet's `123`."""
    key = order_id.strip().lstrip("# ").lower()
    return LEADING_ZEROS.sub(r"\1", key) if key.startswith("0") or "/0" in key else key


def in_shop(shop: str | None, order_id: str) -> str:
    return f"{shop}/{order_id.lstrip('# ')}" if shop else order_id


def without_shop(key: str) -> str:
    shop, _, number = key.partition("/")
    return number if number and SHOP_NAME.fullmatch(shop) else key


_GET = select(orders).where(orders.c.order_id == bindparam("order_id"))
_OWNED = select(orders).where(
    orders.c.email.in_([bindparam("profile"), bindparam("linked")])
    # Compared in a way that keeps the planner from going through all the orders with no email.
    | ((orders.c.linked_to == bindparam("customer")) & (func.coalesce(orders.c.email, "") == ""))
    | orders.c.email.in_(select(account_emails.c.email).where(account_emails.c.account == bindparam("account")))
    | (orders.c.stripe_customer == bindparam("stripe_customer"))
)
_NOBODY = dict.fromkeys(("customer", "profile", "linked", "account", "stripe_customer"))
_BY_KEYS = _OWNED.where(orders.c.key.in_(bindparam("keys", expanding=True)))
_FROM_THE_SLASH = func.ltrim(orders.c.key, ascii_lowercase + digits)
_IN_ANY_SHOP = _OWNED.where(_FROM_THE_SLASH.in_(bindparam("endings", expanding=True))).order_by(orders.c.key)
_ANY_BY_KEYS = select(orders).where(orders.c.key.in_(bindparam("keys", expanding=True))).limit(1)
_BY_ENDING = _OWNED.where(orders.c.key.endswith(bindparam("number")))
_ALIKE = _OWNED.where(*(orders.c[name] == bindparam(name) for name in ("total", "currency")))
_LATEST = _OWNED.order_by(orders.c.placed_at.desc(), orders.c.key.desc()).limit(bindparam("most"))


def get(tx: Tx, order_id: str) -> Order:
    return tx.all(Order, _GET, order_id=order_id)[0]


def find(tx: Tx, order_id: str) -> Order | None:
    """Find an order by its id, whoever owns it."""
    return tx.first(Order, _ANY_BY_KEYS, keys=[key_of(order_id)])


def with_number_in(tx: Tx, text: str) -> Order | None:
    """Find an order that a text names, whoever owns it. So nothing that depends on this may reach a customer."""
    return tx.first(Order, _ANY_BY_KEYS, keys=list(map(key_of, numbers_in(text))))


def has_orders(tx: Tx, email: str) -> bool:
    return bool(tx.rows(_LATEST, most=1, **_NOBODY | {"profile": email}))


def as_ascii(text: str) -> str:
    """Turn the wide letters and digits of a Chinese keyboard into ordinary ones."""
    return text if text.isascii() else unicodedata.normalize("NFKC", text)


def numbers_in(text: str) -> list[str]:
    """Return the words that could be order numbers."""
    text = as_ascii(text).lower()
    with_digits = (word for word in (*WORD.findall(text), *DOTTED_WORD.findall(text)) if re.search(r"\d", word))
    return list(islice(dict.fromkeys(with_digits), WORDS_TRIED))


class OrderBook:
    """The orders that one customer may see and refund.

    Those are their account's, where they speak for one. Otherwise they are those with the email in their profile, and
    those that an admin has linked to them.
    """

    def __init__(self, tx: Tx, customer: Customer) -> None:
        self._tx, self.customer = tx, customer
        self.account = accounts.find(tx, customer.account)
        self.link = None if customer.account else links.of(tx, customer.id)
        self.emails = {"profile": customer.profile_email, "linked": self.link.email if self.link else None}
        theirs = {"account": customer.account, "stripe_customer": self.account and self.account.stripe_customer}
        self._whose = _NOBODY | (theirs if customer.account else {"customer": customer.id, **self.emails})

    @cached_property
    def payee(self) -> Payee:
        return Payee.of(self._tx, self.customer.id, **self.emails, account=self.customer.account)

    @property
    def tier(self) -> str:
        return self.account.tier or "" if self.account else tiers.of(self._tx, self.customer.id, **self.emails)

    @property
    def email(self) -> str | None:
        """The email that a team's tool is given."""
        if self.account:
            return next(iter(accounts.emails_of(self._tx, self.account.id)), None)
        return self.link.email if self.link else self.customer.profile_email

    def alike(self, order: Order) -> list[Order]:
        """Return their orders that have the same total as this one."""
        return self._tx.all(Order, _ALIKE, total=order.total, currency=order.currency, **self._whose)

    def with_ids(self, order_ids: list[str]) -> list[Order]:
        keys = [key_of(order_id) for order_id in order_ids]
        return self._tx.all(Order, _BY_KEYS, keys=keys, **self._whose) if keys else []

    def named_in(self, text: str) -> list[list[Order]]:
        """Return, for each order that a text names, the customer's orders that it could be."""
        references = numbers_in(text := as_ascii(text))
        if exact := self.with_ids(references):
            # A bare number is the key of #1008, but may as well mean W1008.
            bare = (order for order in exact if order.key.isdigit() and order.order_id.lower() not in text.lower())
            wider = {order.key: self.matching(order.key) for order in bare}
            return [wider.get(order.key, [order]) for order in exact]
        if in_shops := self._in_any_shop(references):
            return in_shops
        numbers = islice(
            dict.fromkeys([*WITHOUT_ITS_DASH.findall(text), *LOOSE_NUMBER.findall(text)]), LOOSE_NUMBERS_TRIED
        )
        return list(filter(None, map(self.matching, numbers)))

    def matching(self, reference: str) -> list[Order]:
        """Return the customer's orders that match by id, or else by the number in which the id ends."""
        exact, number, letters = self.with_ids([reference]), _number(reference.strip()), _letters(reference.strip())
        if not number or (exact and (letters or exact[0].order_id == reference.strip())):
            return exact or next(iter(self._in_any_shop([reference])), [])
        ending = self._tx.all(Order, _BY_ENDING, number=number, **self._whose)
        found = [order for order in ending if _number(order.key) == number]
        alike = [o for o in found if letters and letters in (_letters(o.key), _letters(without_shop(o.key)))]
        return sorted(alike or (found if letters in SAYS_ORDER else ()), key=lambda order: order.key)

    def find(self, reference: str) -> Order | None:
        """Return the order that a reference means, if only one of the customer's can be meant."""
        found = self.matching(reference)
        return found[0] if len(found) == 1 else None

    def latest(self, most: int) -> list[Order]:
        return self._tx.all(Order, _LATEST, most=most, **self._whose)

    def _in_any_shop(self, references: list[str]) -> list[list[Order]]:
        """Group their orders by these numbers. A customer doesn't know what the team calls its shops."""
        keys = list(dict.fromkeys(map(key_of, references)))
        found = self._tx.all(Order, _IN_ANY_SHOP, endings=[f"/{key}" for key in keys], **self._whose) if keys else []
        return list(filter(None, ([order for order in found if without_shop(order.key) == key] for key in keys)))


def _number(order_id: str) -> str:
    """Return the digits in which an order's id ends, without leading zeros."""
    return key_of(order_id[len(order_id.rstrip(digits)) :])


def _letters(order_id: str) -> str:
    """Return what comes before the number in an order's id, without punctuation."""
    return "".join(filter(str.isalnum, order_id.rstrip(digits).lower()))
