"""Tickets: a promise to a customer that a person will follow up."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from sqlalchemy import String, bindparam, cast, insert, select

from bot.store import audit, outbox, tables, words
from bot.store.columns import Thread
from bot.store.database import Tx
from bot.store.tables import tickets
from graphs.desk.turn import Priority

PREFIX = "T-"


@dataclass(frozen=True)
class Ticket:
    id: str
    created_at: datetime
    priority: Priority
    customer: str
    thread: Thread
    summary: str


_ID = PREFIX + cast(tickets.c.id, String)
_ADD = insert(tickets).returning(tickets.c.id)
_ALL = (
    select(_ID.label("id"), *tickets.c["created_at", "priority", "customer", "thread"])
    .add_columns(tables.words.c.text.label("summary"))
    .outerjoin_from(tickets, tables.words, tables.words.c.subject == _ID)
    .order_by(tickets.c.id)
)
_GET = _ALL.where(tickets.c.id == bindparam("number"))
_LATEST_IN = select(_ID).where(tickets.c.thread == bindparam("thread")).order_by(tickets.c.id.desc()).limit(5)


def open_ticket(tx: Tx, thread: Thread, customer: str, summary: str, priority: Priority) -> str:
    """Returns the ticket's id. A pressing one calls the staff."""
    number = tx.run(_ADD, thread=thread, customer=customer, priority=priority, created_at=tx.now).scalar_one()
    ticket = f"{PREFIX}{number}"
    words.keep(tx, ticket, "ticket_opened", customer, summary)
    audit.record(tx, "ticket_opened", customer, ticket=ticket, priority=priority, words=ticket)
    if priority in ("high", "urgent"):
        outbox.call_staff(tx, number)
    return ticket


def get(tx: Tx, number: int) -> Ticket:
    return tx.all(Ticket, _GET, number=number)[0]


def latest_in(tx: Tx, thread: Thread) -> list[str]:
    return list(tx.run(_LATEST_IN, thread=thread).scalars())


def export(tx: Tx) -> Iterator[dict[str, Any]]:
    for row in tx.run(_ALL):
        yield {**row._asdict(), "thread": str(row.thread)}
