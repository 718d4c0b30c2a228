"""What a post says of itself in its metadata: which messages it answers, and where its requests stand.

So Slack's history is a second record, from which a restored database learns what it has lost.
Whoever reads a post can read its metadata, so a receipt has nothing of an order that the post doesn't show.
"""

from collections.abc import Iterable, Sequence
from datetime import datetime
from decimal import Decimal

from pydantic import BaseModel

from bot.approvals.request import Request
from bot.approvals.states import State
from bot.base.thread import Thread
from bot.config.approvals import REFUND
from bot.store import audit
from bot.store.database import Tx


class Entry(BaseModel, frozen=True):
    """Where one request stood. Later releases read these, so a field's name and default are part of the format."""

    id: str
    state: State
    asked_in: tuple[str, ...] = ()
    automatic: bool = False
    kind: str = "refund"
    """Like the fields up to `is_paid`, it is given only for money."""
    tool: str = REFUND
    account: str | None = None
    cleared_at: datetime | None = None
    order_id: str | None = None
    amount: Decimal | None = None
    currency: str | None = None
    paid_via: str | None = None
    is_paid: bool = False
    needs_agent: bool = False
    """Whether only another turn could make it again. A refund that the customer asked for needs none."""


class Receipt(BaseModel, frozen=True):
    mark: str
    """Of the audit log, when the post was written."""
    thread: str = ""
    customer: str = ""
    answers: tuple[str, ...] = ()
    """The `ts` of messages that need nothing more."""
    requests: tuple[Entry, ...] = ()


def of(tx: Tx, thread: Thread, customer: str, requests: Iterable[Request] = (), answers: Sequence[str] = ()) -> str:
    entries = tuple(map(_entry, requests))
    receipt = Receipt(
        mark=audit.mark(tx), thread=str(thread), customer=customer, answers=tuple(answers), requests=entries
    )
    return receipt.model_dump_json(exclude_defaults=True)


def of_the_log(tx: Tx) -> str:
    return Receipt(mark=audit.mark(tx)).model_dump_json(exclude_defaults=True)


def _entry(request: Request) -> Entry:
    return Entry(
        id=request.id,
        state=request.state,
        asked_in=request.terms.asked_in,
        automatic=request.automatic,
        needs_agent=request.needs_agent,
        **request.on_receipt,
    )
