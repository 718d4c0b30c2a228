"""What is frozen when a request is made, so that no later change of config or orders alters its card."""

from datetime import datetime, timedelta
from decimal import Decimal

from pydantic import BaseModel


class Stage(BaseModel, frozen=True):
    approvers: tuple[str, ...]
    quorum: int


class Rung(BaseModel, frozen=True):
    after: timedelta
    to: tuple[str, ...]


class OrderAsShown(BaseModel, frozen=True):
    total: Decimal
    status: str
    placed_at: datetime | None
    left: Decimal
    earlier_refunds: tuple[str, ...]
    cumulative: Decimal
    owned_by_link: bool


class Terms(BaseModel, frozen=True):
    stages: tuple[Stage, ...]
    ladder: tuple[Rung, ...]
    expire_after: timedelta
    reasons: tuple[str, ...]
    """The rules that call for a person, in words."""
    linked_by: str | None = None
    """The admin whose link this request is the first test of, and who therefore can't approve it."""
    order: OrderAsShown | None = None
