"""The audit log. Rows hold ids, amounts and decisions, and never anybody's words."""

from collections.abc import Iterator
from decimal import Decimal
from typing import Any, Protocol

from sqlalchemy import insert, select

from bot import money
from bot.store.database import Tx
from bot.store.tables import audit, words

_ADD = insert(audit)


class Money(Protocol):
    @property
    def order_id(self) -> str: ...
    @property
    def amount(self) -> Decimal: ...
    @property
    def currency(self) -> str: ...


class Subject(Protocol):
    @property
    def id(self) -> str: ...
    @property
    def refund(self) -> Money | None: ...


def record(
    tx: Tx, /, event: str, actor: str | None, request: Subject | None = None, order_id: str | None = None, **detail: Any
) -> None:
    """The actor is a Slack user, or None for Signoff itself. `order_id` is for an event that has no request."""
    refund = request.refund if request else None
    tx.run(
        _ADD,
        at=tx.now,
        event=event,
        actor=actor,
        request_id=request and request.id,
        order_id=refund.order_id if refund else order_id,
        amount=refund and refund.amount,
        currency=refund and refund.currency,
        detail=detail,
    )


def export(tx: Tx, with_words: bool = False) -> Iterator[dict[str, Any]]:
    """Every row, oldest first. A row points to words by naming their subject in `words`; their kind is its event."""
    rows = select(audit).order_by(audit.c.id)
    if with_words:
        pointed_to = (words.c.subject == audit.c.detail["words"].as_string()) & (words.c.kind == audit.c.event)
        rows = rows.add_columns(words.c.text).outerjoin(words, pointed_to)
    for row in tx.run(rows).mappings():
        yield {**row, "amount": row.amount and money.plain(row.amount, row.currency)}
