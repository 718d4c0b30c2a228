"""A stage's clock. It counts business hours, and stands still while the customer is being asked something.

Each step's time runs from when Slack has the card or the escalation, not from when it fell due.
So after an outage nobody's turn has passed before they could know of it.
"""

from dataclasses import replace
from datetime import datetime, timedelta
from typing import Any

from bot.approvals import records
from bot.approvals.records import Approval
from bot.approvals.request import Request
from bot.approvals.terms import Terms
from bot.store.database import Tx

UNDELIVERED_GRACE = timedelta(days=3)
"""A request whose card can't be delivered must end too: it expires this much later than it would have."""


def reading(terms: Terms, approval: Approval, now: datetime) -> timedelta:
    since = approval.running_since
    return approval.time_used + (terms.hours.between(since, now) if since else timedelta(0))


def with_deadlines(terms: Terms, approval: Approval, now: datetime) -> Approval:
    """Return the approval with the times that follow from the state of its clock."""
    runs = approval.shown and approval.asked_at is None
    running_since = (approval.running_since or now) if runs else None
    # All the questions of a stage together can stop its clock for as long again as the stage lasts.
    restarts_at = approval.asked_at and approval.asked_at + terms.expire_after - approval.time_stopped

    since, used = running_since or restarts_at or now, approval.time_used
    expires_at = terms.hours.after(since, terms.expire_after - used)
    due_at = terms.escalation.due_at(since, approval.rungs_climbed, used) or expires_at
    if not runs:
        due_at = restarts_at or expires_at + UNDELIVERED_GRACE
    elif not approval.reminded:
        due_at = min(due_at, terms.hours.after(since, terms.remind_after - used))
    return replace(approval, running_since=running_since, due_at=due_at, expires_at=expires_at)


def adjust(tx: Tx, terms: Terms, approval: Approval, **changes: Any) -> Approval:
    after = with_deadlines(terms, replace(approval, **changes), tx.now)
    times = {name: getattr(after, name) for name in ("running_since", "due_at", "expires_at")}
    records.change_approval(tx, approval, **changes | times)
    return after


def start(tx: Tx, request_id: str, stage: int, rungs_shown: int) -> None:
    """Start the clock, now that Slack has the card. After an escalation, the redrawn card follows it in its lane."""
    approval = records.approvals_of(tx, request_id)[stage]
    if approval.state == "open" and not approval.shown and approval.rungs_climbed == rungs_shown:
        adjust(tx, records.get(tx, request_id).terms, approval, shown=True)


def stop(tx: Tx, terms: Terms, approval: Approval) -> None:
    if approval.asked_at is None and approval.time_stopped < terms.expire_after:
        adjust(tx, terms, approval, asked_at=tx.now, time_used=reading(terms, approval, tx.now))


def restart(tx: Tx, terms: Terms, approval: Approval) -> None:
    if approval.asked_at:
        adjust(tx, terms, approval, asked_at=None, time_stopped=approval.time_stopped + tx.now - approval.asked_at)


def answer_by(tx: Tx, request: Request) -> datetime:
    """Return when the requester will have heard, if every stage takes all of its time."""
    terms, reached = request.terms, records.approvals_of(tx, request.id)
    start = reached[-1].expires_at if reached and reached[-1].state == "open" else tx.now
    return terms.hours.after(max(start, tx.now), terms.expire_after * (len(terms.stages) - len(reached)))
