"""What happens while nobody decides: a reminder, the ladder, and then expiry."""

from bot.approvals import clock, records
from bot.approvals.eligibility import Electorate
from bot.approvals.records import Approval
from bot.approvals.request import Request
from bot.approvals.team import Team
from bot.base.ladder import Rung
from bot.base.notifications import to_staff
from bot.store import audit, outbox
from bot.store.database import Tx


def enforce(tx: Tx, team: Team, request_id: str) -> None:
    """Take the request's next step, if that is due."""
    reached = records.approvals_of(tx, request_id)
    if not reached or (approval := reached[-1]).due_at is None or approval.due_at > tx.now:
        return
    request = records.get(tx, request_id)
    terms, rung = request.terms, request.terms.escalation.next_rung(approval.rungs_climbed)
    if approval.asked_at:
        clock.restart(tx, terms, approval)
        audit.record(tx, "unanswered", None, request, stage=approval.stage + 1)
        news = to_staff.ClockRestarted(_deciders(tx, team, request, approval))
        outbox.reply_to_card(tx, request_id, approval.stage, news, is_nudge=True)
        outbox.draw_card(tx, request_id, approval.stage)
    elif approval.shown and clock.reading(terms, approval, tx.now) < (rung.after if rung else terms.expire_after):
        _remind(tx, team, request, approval)
    elif approval.shown and rung:
        _escalate(tx, team, request, approval, rung)
    else:
        records.end_approval(tx, approval, "expired")
        audit.record(tx, "expired", None, request, stage=approval.stage + 1)


def _remind(tx: Tx, team: Team, request: Request, approval: Approval) -> None:
    approval = clock.adjust(tx, request.terms, approval, reminded=True)
    audit.record(tx, "reminded", None, request, stage=approval.stage + 1)
    whom, due_at = _deciders(tx, team, request, approval), approval.due_at or approval.expires_at
    reminder = to_staff.Reminder(whom, escalates=bool(request.terms.ladder), due_at=due_at)
    outbox.reply_to_card(tx, request.id, approval.stage, reminder, is_nudge=True)


def _deciders(tx: Tx, team: Team, request: Request, approval: Approval) -> list[str]:
    electorate = Electorate.load(tx, team, request, approval.stage, approval.rungs_climbed)
    return [*electorate.voters, *(absence.deputy for absence in electorate.standing_in)]


def _escalate(tx: Tx, team: Team, request: Request, approval: Approval, rung: Rung) -> None:
    electorate = Electorate.load(tx, team, request, approval.stage, approval.rungs_climbed + 1)
    climbed = {"voters": electorate.voters, "rungs_climbed": electorate.rungs_climbed, "time_used": rung.after}
    clock.adjust(tx, request.terms, approval, reminded=True, shown=False, **climbed)
    whom = electorate.reached_by(rung.to) or list(electorate.voters)
    audit.record(tx, "escalated", None, request, stage=approval.stage + 1, to=whom)
    reached = team.roster.users_in(whom)
    their_deputies = [absence.deputy for absence in electorate.standing_in if absence.person in reached]
    held_back = [
        name for name in whom if name in electorate.people(approval.stage) and electorate.is_needed_later(name)
    ]
    news = to_staff.Escalation([*whom, *their_deputies], request.shown_amount, rung.after, held_back)
    outbox.reply_to_card(tx, request.id, approval.stage, news, is_nudge=True)
    outbox.draw_card(tx, request.id, approval.stage)
