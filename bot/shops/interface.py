"""What Signoff asks of a shop. A team's own is written against this."""

from collections.abc import Mapping
from dataclasses import dataclass
from decimal import Decimal
from typing import Any, Literal, Protocol, runtime_checkable


@dataclass(frozen=True)
class Payout:
    """A refund that has passed every check, and has any approval that it needs."""

    id: str
    """The request's. It is the same on each try, so it is the idempotency key."""
    order_id: str
    amount: Decimal
    currency: str
    reason: str
    customer_id: str
    customer_email: str | None
    payment_id: str | None
    account: str = ""
    """The name of the account for which it was asked, if any."""
    tier: str = ""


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
        """Return the order as it is now, whoever owns it, in an import's columns. With None, the record stands."""

    async def pay(self, payout: Payout) -> Payment:
        """Pay a refund, and return what came of it. If this raises, nobody knows whether it was paid."""


@runtime_checkable
class Traceable(Protocol):
    """A shop that can be asked again after a crash or a timeout. Its `pay` must honour the payout's id."""

    async def trace(self, payout: Payout) -> Payment | None:
        """Return what has come of a payout so far, or None if it never arrived."""
