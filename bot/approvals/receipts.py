"""What a post says of itself in its metadata: which messages it answers, and where its requests stand.

So Slack's history is a second record, from which a restored database learns what it has lost.
Whoever reads a post can read its metadata, so a receipt has nothing of an order that the post doesn't show.
"""

from collections.abc import Iterable, Sequence
from decimal import Decimal

from pydantic import BaseModel

from bot.approvals.records import Request
from bot.approvals.states import State
from bot.base.thread import Thread
from bot.store import audit
from bot.store.database import Tx


class Entry(BaseModel, frozen=True):
    """Where one request stood. Later releases read these, so a field's name and default are part of the format."""

    id: str
    state: State
    asked_in: tuple[str, ...] = ()
    automatic: bool = False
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


def needs_agent(request: Request) -> bool:
    return not request.refund or request.terms.consent != "asked"


def _entry(request: Request) -> Entry:
    refund, terms = request.refund, request.terms
    money = {name: getattr(refund, name) for name in ("order_id", "amount", "currency", "paid_via")} if refund else {}
    return Entry(
        id=request.id,
        state=request.state,
        asked_in=terms.asked_in,
        automatic=request.automatic,
        is_paid=bool(refund and refund.paid_at),
        needs_agent=needs_agent(request),
        **money,
    )
