"""A customer's wait for a person's reply. A thread has at most one going on, and `sla` acts on its clock."""

from dataclasses import dataclass
from datetime import datetime, timedelta

from sqlalchemy import bindparam, func, insert, select, update

from bot.accounts import accounts
from bot.base.thread import Thread
from bot.config.schema import ANY_TIER, Config
from bot.conversations import conversations
from bot.store.database import Tx
from bot.store.tables import accounts as accounts_table
from bot.store.tables import waits

IN_AN_ACCOUNTS_CHANNEL = timedelta(hours=4)
"""The time for a reply there, unless the config sets one. Elsewhere there is no clock until it does."""


@dataclass(frozen=True)
class Wait:
    id: int
    thread: Thread
    customer: str
    account: str | None
    is_addressed: bool
    started_at: datetime
    deadline: datetime
    due_at: datetime | None
    ended_at: datetime | None
    replied_in: timedelta | None


_ADD = insert(waits)
_OPEN = select(waits).where(waits.c.ended_at.is_(None))
_GOING_ON = _OPEN.where(waits.c.thread == bindparam("thread"))
_STILL_OPEN = _OPEN.where(waits.c.id == bindparam("id"))
_CHANGE = update(waits).where(waits.c.id == bindparam("wait"))
_DUE = select(waits.c.id).where(waits.c.due_at <= bindparam("now")).limit(bindparam("most"))


def going_on(tx: Tx, thread: Thread) -> Wait | None:
    return tx.first(Wait, _GOING_ON, thread=thread)


def still_open(tx: Tx, wait_id: int) -> Wait | None:
    return tx.first(Wait, _STILL_OPEN, id=wait_id)


def due(tx: Tx, most: int) -> list[int]:
    return tx.column(_DUE, now=tx.now, most=most)


def queue(tx: Tx, most: int, owner: str | None = None) -> tuple[int, list[Wait]]:
    """Return how many customers wait, and those with least time left: all, or those of one owner's accounts."""
    owned = waits.c.account.in_(select(accounts_table.c.id).where(accounts_table.c.owner == owner))
    waiting = _OPEN.where(owned) if owner else _OPEN
    count = tx.value(select(func.count()).select_from(waiting.subquery()))
    return count, tx.all(Wait, waiting.order_by(waits.c.deadline).limit(most))


def start(
    tx: Tx, config: Config, thread: Thread, customer: str, since: datetime | None = None, is_addressed: bool = False
) -> bool:
    """Put a thread on the clock, unless it is already, and return whether it has one."""
    if wait := going_on(tx, thread):
        if is_addressed:
            tx.run(_CHANGE, wait=wait.id, is_addressed=True)
        return True
    conversation, times = conversations.get(tx, thread), config.sla.first_reply
    tier = account.tier if (account := accounts.find(tx, conversation.account)) else conversation.tier
    usual = IN_AN_ACCOUNTS_CHANNEL if accounts.has_channel(tx, thread.channel) else None
    if allowed := times.get(tier or ANY_TIER) or times.get(ANY_TIER) or usual:
        since = min(since or tx.now, tx.now)
        warn_at, deadline = (config.hours.after(since, length) for length in (allowed / 2, allowed))
        whose = {"thread": thread, "customer": customer, "account": conversation.account}
        tx.run(_ADD, **whose, is_addressed=is_addressed, started_at=since, due_at=warn_at, deadline=deadline)
    return bool(allowed)


def set_next_step(tx: Tx, wait: Wait, due_at: datetime | None) -> None:
    tx.run(_CHANGE, wait=wait.id, due_at=due_at)


def end(tx: Tx, config: Config, thread: Thread, replied_at: datetime | None = None) -> None:
    """Stop a thread's clock, because a person has replied or because there is no longer any need to."""
    if wait := going_on(tx, thread):
        ended_at = min(max(replied_at or tx.now, wait.started_at), tx.now)
        replied_in = config.hours.between(wait.started_at, ended_at) if replied_at else None
        tx.run(_CHANGE, wait=wait.id, due_at=None, ended_at=ended_at, replied_in=replied_in)
