"""What Signoff asks of a shop. A team's own is written against this."""

from collections.abc import Mapping
from dataclasses import dataclass
from decimal import Decimal
from typing import Any, Literal, Protocol, runtime_checkable


@dataclass(frozen=True)
class Payout:
    """A refund that has passed every check, and has had its sign-off."""

    id: str
    """The request's. It is the same on each try, so it is the idempotency key."""
    order_id: str
    amount: Decimal
    currency: str
    reason: str
    customer_id: str
    customer_email: str | None
    payment_id: str | None


@dataclass(frozen=True)
class Payment:
    state: Literal["paid", "pending", "failed", "recorded"]
    """A recorded one is left for finance to pay."""
    reference: str | None = None
    reason: str = ""
    """Why it failed, for the staff."""


@runtime_checkable
class Shop(Protocol):
    async def look_up(self, order_id: str) -> Mapping[str, Any] | None:
        """The order as it is now, whoever's it is, in the columns of an import. With None, the book's record stands."""

    async def pay(self, payout: Payout) -> Payment:
        """If this raises, nobody knows whether it was paid."""


@runtime_checkable
class Traceable(Protocol):
    """A shop that also has this, and whose `pay` honours the id, is asked again after a crash or a timeout."""

    async def trace(self, payout: Payout) -> Payment | None:
        """What has come of it so far, or None if it never arrived."""
