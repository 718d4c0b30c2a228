"""A stage's clock: up the ladder, then expiry.

Each step's time runs from when Slack has the card or the escalation, not from when it fell due.
So after an outage nobody's turn has passed before they could know of it.
"""

from datetime import datetime, timedelta

from sqlalchemy import insert

from bot.approvals import records
from bot.approvals.records import Approval, Request
from bot.slack import staff_messages
from bot.store import audit, outbox
from bot.store.database import Tx
from bot.store.tables import approvals

UNDELIVERED_GRACE = timedelta(days=3)
"""A request whose card can't be delivered must end too: it expires this much later than it would have."""

_OPEN = insert(approvals).values(state="open", rungs_climbed=0, clock_running=False)


def open_stage(tx: Tx, request: Request, stage: int) -> None:
    tx.run(_OPEN, request_id=request.id, stage=stage, due_at=_give_up_at(tx, request))
    outbox.draw_card(tx, request.id, stage)


def start_clock(tx: Tx, request_id: str, stage: int, rungs_shown: int) -> None:
    """Slack has the card. After an escalation the card is drawn again, behind it in the same lane."""
    approval = records.approvals_of(tx, request_id)[stage]
    if approval.state == "open" and not approval.clock_running and approval.rungs_climbed == rungs_shown:
        this_step, next_step = _steps(records.get(tx, request_id), approval)
        records.change_approval(tx, approval, clock_running=True, due_at=tx.now + next_step - this_step)


def expires_at(request: Request, approval: Approval, now: datetime) -> datetime:
    this_step, next_step = _steps(request, approval)
    if approval.clock_running and approval.due_at:
        return approval.due_at + request.terms.expire_after - next_step
    return now + request.terms.expire_after - this_step


def enforce(tx: Tx, request_id: str) -> None:
    """Escalate or expire the request, if that is due."""
    reached = records.approvals_of(tx, request_id)
    if not reached or (approval := reached[-1]).due_at is None or approval.due_at > tx.now:
        return
    request = records.get(tx, request_id)
    if approval.clock_running and approval.rungs_climbed < len(request.terms.ladder):
        rung = request.terms.ladder[approval.rungs_climbed]
        climbed = approval.rungs_climbed + 1
        records.change_approval(
            tx, approval, rungs_climbed=climbed, clock_running=False, due_at=_give_up_at(tx, request)
        )
        audit.record(tx, "escalated", None, request, stage=approval.stage + 1, to=rung.to)
        outbox.escalate(tx, request_id, approval.stage, staff_messages.escalation(request, rung))
        outbox.draw_card(tx, request_id, approval.stage)
    else:
        records.end_approval(tx, approval, "expired")
        audit.record(tx, "expired", None, request, stage=approval.stage + 1)


def _steps(request: Request, approval: Approval) -> tuple[timedelta, timedelta]:
    """The step that the stage is on and the next one, each as the time from the stage's start."""
    steps = [timedelta(0), *(rung.after for rung in request.terms.ladder), request.terms.expire_after]
    return steps[approval.rungs_climbed], steps[approval.rungs_climbed + 1]


def _give_up_at(tx: Tx, request: Request) -> datetime:
    return tx.now + request.terms.expire_after + UNDELIVERED_GRACE
