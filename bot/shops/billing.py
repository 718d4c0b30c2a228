"""What Signoff asks of the service that bills an account."""

from datetime import datetime
from typing import NamedTuple, Protocol

from bot.base.money import Money
from bot.orders.invoices import Invoice
from bot.shops.interface import Payment

INVOICES_READ = 100
"""The latest. One that has been read once stays among the orders."""


class Subscription(NamedTuple):
    status: str
    items: list[str]
    period_ends_at: datetime | None
    ends_at: datetime | None
    """Set if it has been cancelled for a later day."""


class Plan(NamedTuple):
    subscriptions: list[Subscription]
    credit: Money | None
    """What comes off the next invoice. It is negative if more will be added to it."""


class Billing(Protocol):
    async def invoices(self, customer: str) -> list[Invoice]: ...

    async def plan(self, customer: str) -> Plan: ...

    async def credit(self, customer: str, request_id: str, money: Money) -> Payment:
        """Credit a customer's balance. If this raises, nobody knows whether it was credited."""

    async def trace_credit(self, customer: str, request_id: str) -> Payment | None:
        """Return what came of a request's credit, or None if it never arrived."""
