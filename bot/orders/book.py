"""The order book. Whatever a conversation reads from it goes through an `Account`."""

import re
from dataclasses import dataclass
from datetime import datetime
from decimal import Decimal
from itertools import islice

from sqlalchemy import bindparam, select

from bot.orders import links
from bot.store.database import Tx
from bot.store.tables import orders

EMAIL = re.compile(r"[^@\s<>|,;]+@[^@\s<>|,;]+")
WORD = re.compile(r"[a-z0-9]+(?:[-_/][a-z0-9]+)*")
WORDS_TRIED = 200

ORDINARY_STATUSES = frozenset(
    {"pending", "paid", "confirmed", "processing", "processed", "unfulfilled", "fulfilled"}
    | {"shipped", "in transit", "delivered", "complete", "completed"}
)
"""A refund on an order with any other status, such as cancelled, returned or disputed, needs a person."""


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
    tier: str | None

    @property
    def is_ordinary(self) -> bool:
        return self.status in ORDINARY_STATUSES


@dataclass(frozen=True)
class Customer:
    """Who is asking, according to Slack. Someone from another organisation has no email here."""

    id: str
    profile_email: str | None


def key_of(order_id: str) -> str:
    """What makes two spellings the same order: `#w100` is `W100`."""
    return order_id.strip().lstrip("# ").lower()


_GET = select(orders).where(orders.c.order_id == bindparam("order_id"))
_OWNED = select(orders).where(orders.c.email.in_([bindparam("profile"), bindparam("linked")]))
_BY_KEYS = _OWNED.where(orders.c.key.in_(bindparam("keys", expanding=True)))
_ANY_BY_KEYS = select(orders).where(orders.c.key.in_(bindparam("keys", expanding=True))).limit(1)
_BY_ENDING = _OWNED.where(orders.c.key.endswith(bindparam("number")))
_LATEST = _OWNED.order_by(orders.c.placed_at.desc(), orders.c.key.desc()).limit(bindparam("most"))


def get(tx: Tx, order_id: str) -> Order:
    return tx.all(Order, _GET, order_id=order_id)[0]


def with_number_in(tx: Tx, text: str) -> Order | None:
    """Whoever's it is. So nothing that depends on this may reach a customer."""
    return tx.first(Order, _ANY_BY_KEYS, keys=numbers_in(text))


def has_orders(tx: Tx, email: str) -> bool:
    return tx.run(_LATEST, most=1, profile=email, linked=None).first() is not None


def numbers_in(text: str) -> list[str]:
    """The words that could be order numbers."""
    with_digits = (word for word in WORD.findall(text.lower()) if re.search(r"\d", word))
    return list(islice(dict.fromkeys(with_digits), WORDS_TRIED))


class Account:
    """One customer's orders: those with the email in their profile, or with the one that an admin linked."""

    def __init__(self, tx: Tx, customer: Customer) -> None:
        self._tx = tx
        self.customer = customer
        self.link = links.of(tx, customer.id)
        self.emails = {"profile": customer.profile_email, "linked": self.link and self.link.email}

    @property
    def email(self) -> str | None:
        """The one that a team's tool is given."""
        return self.link.email if self.link else self.customer.profile_email

    def with_ids(self, order_ids: list[str]) -> list[Order]:
        keys = [key_of(order_id) for order_id in order_ids]
        return self._tx.all(Order, _BY_KEYS, keys=keys, **self.emails) if keys else []

    def named_in(self, text: str) -> list[Order]:
        return self.with_ids(numbers_in(text))

    def find(self, reference: str) -> Order | None:
        """By its id, or else by the number in which the id ends, if only one of their orders does."""
        if exact := self.with_ids([reference]):
            return exact[0]
        number = _number(reference)
        ending = self._tx.all(Order, _BY_ENDING, number=number, **self.emails) if number else []
        found = [
            order
            for order in ending
            if _number(order.key) == number and _letters(reference) in ("", _letters(order.key))
        ]
        return found[0] if len(found) == 1 else None

    def latest(self, most: int) -> list[Order]:
        return self._tx.all(Order, _LATEST, most=most, **self.emails)


def _number(order_id: str) -> str:
    return order_id[len(order_id.rstrip("0123456789")) :]


def _letters(order_id: str) -> str:
    """What comes before the number, without punctuation."""
    return "".join(filter(str.isalnum, order_id.rstrip("0123456789").lower()))
