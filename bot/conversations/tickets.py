"""Tickets: a promise to a customer that a person will follow up."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from typing import Any, get_args

from sqlalchemy import String, bindparam, case, cast, func, insert, select, text, update

from bot.base.thread import Thread
from bot.store import audit, outbox, tables, texts
from bot.store.database import Forward, Tx
from bot.store.tables import conversations, staff_alerts, tickets
from graphs.desk.turn import Priority

PREFIX = "T-"


@dataclass(frozen=True)
class Ticket:
    id: str
    created_at: datetime
    priority: Priority
    customer: str
    thread: Thread
    owner: str | None
    resolved_at: datetime | None
    rating: int | None
    link: str | None
    account: str | None
    """Its name."""
    summary: str

    @property
    def status(self) -> str:
        return "resolved" if self.resolved_at else "assigned" if self.owner else "open"


_ID = PREFIX + cast(tickets.c.id, String)
_ADD = insert(tickets).returning(tickets.c.id)
_CHANGE = update(tickets).where(tickets.c.id == bindparam("number"))
_ALL = (
    select(
        _ID.label("id"),
        *tickets.c["created_at", "priority", "customer", "thread", "owner", "resolved_at", "rating", "link"],
        tables.accounts.c.name.label("account"),
        tables.texts.c.text.label("summary"),
    )
    .outerjoin_from(tickets, tables.texts, tables.texts.c.subject == _ID)
    .outerjoin(conversations, conversations.c.thread == tickets.c.thread)
    .outerjoin(tables.accounts, tables.accounts.c.id == conversations.c.account)
)
_TO_FORWARD = select(_ID.label("ticket")).where(text("is_to_forward"))  # spelt out, for the partial index
_GET = _ALL.where(tickets.c.id == bindparam("number"))
_IN_THREAD = (
    select(_ID.label("id"), tickets.c.resolved_at).where(tickets.c.thread == bindparam("thread")).order_by(tickets.c.id)
)
_URGENCY = case({priority: place for place, priority in enumerate(get_args(Priority))}, value=tickets.c.priority)
_UNRESOLVED = tickets.c.resolved_at.is_(None)
_QUEUE = _ALL.where(_UNRESOLVED).order_by(_URGENCY.desc(), tickets.c.id).limit(bindparam("most"))
_UNRESOLVED_IN = _ALL.where(_UNRESOLVED, tickets.c.thread == bindparam("thread")).order_by(tickets.c.id)
_ALERTS_SHOWING = select(staff_alerts.c.id).where(
    staff_alerts.c.thread == bindparam("thread"),
    (staff_alerts.c.ticket == bindparam("ticket")) | (staff_alerts.c.state != "closed"),
)


def add(tx: Tx, thread: Thread, customer: str, summary: str, priority: Priority, forwards: bool) -> str:
    """Store a ticket and return its id. `alerts.open_ticket` also alerts the staff to a pressing one."""
    number = tx.value(
        _ADD, thread=thread, customer=customer, priority=priority, created_at=tx.now, is_to_forward=forwards
    )
    ticket = f"{PREFIX}{number}"
    tx.work += [Forward(ticket)] if forwards else []
    texts.keep(tx, ticket, "ticket_opened", customer, summary)
    audit.record(tx, "ticket_opened", customer, ticket=ticket, priority=priority, words=ticket)
    _redraw_alerts(tx, thread, ticket)
    return ticket


def find(tx: Tx, ticket: str) -> Ticket | None:
    return tx.first(Ticket, _GET, number=_number(ticket))


def in_thread(tx: Tx, thread: Thread) -> dict[str, bool]:
    """Return whether each of a thread's tickets is resolved, by id and oldest first."""
    return {ticket: bool(resolved_at) for ticket, resolved_at in tx.rows(_IN_THREAD, thread=thread)}


def unresolved_in(tx: Tx, thread: Thread) -> list[Ticket]:
    return tx.all(Ticket, _UNRESOLVED_IN, thread=thread)


def queue(tx: Tx, most: int) -> tuple[int, list[Ticket]]:
    """Return the number of unresolved tickets, and the first `most` of them by priority and then by age."""
    return tx.value(select(func.count()).where(_UNRESOLVED)), tx.all(Ticket, _QUEUE, most=most)


def assign(tx: Tx, by: str, ticket: Ticket, owner: str) -> None:
    _change(tx, ticket, owner=owner)
    audit.record(tx, "ticket_assigned", by, ticket=ticket.id, owner=owner)


def resolve(tx: Tx, by: str, ticket: Ticket) -> None:
    _change(tx, ticket, owner=ticket.owner or by, resolved_at=tx.now)
    audit.record(tx, "ticket_resolved", by, ticket=ticket.id)


def rate(tx: Tx, by: str, ticket: Ticket, rating: int) -> None:
    _change(tx, ticket, rating=rating)
    audit.record(tx, "ticket_rated", by, ticket=ticket.id, rating=rating)


def mark_forwarded(tx: Tx, ticket: Ticket) -> bool:
    """Mark a ticket as handed on, and return False if it has been before."""
    return bool(tx.run(_CHANGE.where(tickets.c.is_to_forward), number=_number(ticket.id), is_to_forward=False))


def keep_link(tx: Tx, ticket: Ticket, link: str) -> None:
    _change(tx, ticket, link=link)


def unfinished(tx: Tx) -> list[Forward]:
    return tx.all(Forward, _TO_FORWARD)


def export(tx: Tx) -> Iterator[dict[str, Any]]:
    for row in tx.stream(_ALL.order_by(tickets.c.id)):
        yield {"id": row.id, "status": Ticket(**row._asdict()).status, **row._asdict(), "thread": str(row.thread)}


def _change(tx: Tx, ticket: Ticket, **columns: Any) -> None:
    tx.run(_CHANGE, number=_number(ticket.id), **columns)
    _redraw_alerts(tx, ticket.thread, ticket.id)


def _redraw_alerts(tx: Tx, thread: Thread, ticket: str) -> None:
    """Redraw the cards that show the ticket: its own staff alert's, and that of the one going on in its thread."""
    for alert_id in tx.column(_ALERTS_SHOWING, thread=thread, ticket=ticket):
        outbox.draw_alert(tx, alert_id)


def _number(ticket: str) -> int:
    return int(ticket.removeprefix(PREFIX))
