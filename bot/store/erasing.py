"""Erasing what was said, when it is old or when its writer asks. The ledger and the audit log hold no words."""

from collections.abc import Sequence
from datetime import timedelta

from sqlalchemy import ColumnElement, delete, or_, select, update

from bot.base.errors import SignoffError
from bot.base.thread import Thread
from bot.store import audit
from bot.store.database import Tx
from bot.store.tables import (
    attachments,
    conversations,
    drafts,
    gaps,
    inbox,
    outbox,
    participants,
    people,
    requests,
    runs,
    staff_alerts,
    texts,
    transcripts,
    votes,
)

ERASED = "[erased]"
AT_A_TIME = 500

_THREAD = conversations.c.thread
_UNFINISHED = or_(requests.c.ended_at.is_(None), requests.c.remind_at.is_not(None), requests.c.ready_since.is_not(None))
_BEING_ANSWERED = or_(
    _THREAD.in_(select(inbox.c.thread).where(inbox.c.handled.is_(None))), _THREAD.in_(select(runs.c.thread))
)


def _has_unfinished_request(*conditions: ColumnElement[bool]) -> ColumnElement[bool]:
    return _THREAD.in_(select(requests.c.thread).where(_UNFINISHED, requests.c.thread.is_not(None), *conditions))


def expire_some(tx: Tx, kept_for: timedelta | None) -> int:
    """Erase a batch of old conversations, except those with something still open, and return how many."""
    if kept_for is None:
        return 0
    with_staff = _THREAD.in_(select(staff_alerts.c.thread).where(staff_alerts.c.state != "closed"))
    is_open = or_(_BEING_ANSWERED, with_staff, _has_unfinished_request())
    old = select(_THREAD).where(conversations.c.active_at < tx.now - kept_for, ~is_open).limit(AT_A_TIME)
    _erase(tx, threads := tx.column(old))
    return len(threads)


def forget(tx: Tx, user: str) -> tuple[int, int]:
    """Erase a user's conversations and other texts, and return how many there were of each."""
    joined = select(participants.c.thread).where(participants.c.person == user)
    theirs = select(_THREAD).where((conversations.c.owner == user) | _THREAD.in_(joined))
    # A refund runs on its order and amount. Any other request runs on its words.
    if busy := tx.value(theirs.where(_BEING_ANSWERED | _has_unfinished_request(requests.c.order_id.is_(None)))):
        raise SignoffError(f"Nothing was erased: the thread {busy} is still going on. Decide its request, or wait.")
    threads = tx.column(theirs.where(conversations.c.active_at.is_not(None)))
    for start in range(0, len(threads), AT_A_TIME):
        _erase(tx, threads[start : start + AT_A_TIME])
    for table in (transcripts, attachments):
        tx.run(delete(table).where(table.c.writer == user))
    # The ledger goes on saying who approved what.
    tx.run(delete(people).where(people.c.id == user, people.c.id.not_in(select(votes.c.cast_by))))

    # Arguments and answers are read as JSON, so they go. The rest keep their places, by which comments are numbered.
    count = tx.run(delete(texts).where(texts.c.person == user, texts.c.kind.in_(["requested", "notes", "answer"])))
    count += tx.run(update(texts).where(texts.c.person == user, texts.c.text != ERASED), text=ERASED)
    audit.record(tx, "forgotten", None, person=user)
    return len(threads), count


def _erase(tx: Tx, threads: Sequence[Thread]) -> None:
    """Erase what was said in these threads. The write lock is held, so no turn can begin in one meanwhile."""
    if not threads:
        return
    keys = [str(thread) for thread in threads]
    tx.run(update(conversations).where(_THREAD.in_(threads)), checkpoint_id=None, active_at=None, offer=None)
    tx.run(update(staff_alerts).where(staff_alerts.c.thread.in_(threads)), trail=[])
    tx.run(delete(outbox).where(outbox.c.lane.in_(keys), outbox.c.held_until.is_not(None)))
    tx.run(update(gaps).where(gaps.c.thread.in_(threads)), question="")
    for table in (transcripts, attachments, drafts, participants):
        tx.run(delete(table).where(table.c.thread.in_(threads)))
    tx.backend.erase_checkpoints(tx.connection, keys)
