"""How often a customer or an account has complained, in whichever thread."""

from datetime import timedelta

from sqlalchemy import bindparam, func, or_, select

from bot.base.thread import Thread
from bot.store.database import Tx, upsert
from bot.store.tables import complaints

COUNTED_FOR = timedelta(days=90)

_ADD = upsert(complaints).on_conflict_do_nothing()
_EARLIER = select(func.count()).where(
    complaints.c.customer == bindparam("customer"),
    complaints.c.made_at > bindparam("since"),
    or_(complaints.c.thread != bindparam("thread"), complaints.c.tickets_before != bindparam("tickets")),
)


def record(tx: Tx, customer: str, thread: Thread, tickets: int) -> None:
    """Record a complaint. `tickets` is how many the thread has: until it gets another, this is one complaint."""
    tx.run(_ADD, customer=customer, thread=thread, tickets_before=tickets, made_at=tx.now)


def earlier(tx: Tx, customer: str, thread: Thread, tickets: int) -> int:
    return int(tx.value(_EARLIER, customer=customer, thread=thread, tickets=tickets, since=tx.now - COUNTED_FOR))
