"""Going away and coming back: who may name whom as their deputy, and who hears of it."""

from datetime import datetime, timedelta

from sqlalchemy import bindparam, delete, insert

from bot.approvals import stages
from bot.approvals.team import Absence, Team
from bot.base.notifications import to_staff
from bot.store import audit, outbox
from bot.store.database import Tx
from bot.store.tables import absences
from graphs.refusal import Refusal

LONGEST_ABSENCE = timedelta(days=30)

_REMOVE = delete(absences).where(absences.c.person == bindparam("person"))


def begin(tx: Tx, team: Team, absence: Absence) -> Refusal | None:
    if refusal := _objection(team, absence, tx.now):
        audit.record(tx, "command_refused", absence.person, command="away", cause=refusal.code)
        return refusal
    tx.run(_REMOVE, person=absence.person)
    tx.run(insert(absences), **vars(absence))
    audit.record(tx, "went_away", absence.person, deputy=absence.deputy, until=absence.until.isoformat())
    stages.redraw_open(tx, team.roster.names_of(absence.person))
    outbox.post(tx, team.config.approvals.channel, to_staff.WentAway(absence.person, absence.deputy, absence.until))
    outbox.post(tx, absence.deputy, to_staff.MadeDeputy(absence.person, absence.until))
    return None


def end(tx: Tx, team: Team, person: str) -> Refusal | None:
    if (absence := next((one for one in team.absences if one.person == person), None)) is None:
        return Refusal("not_away")
    tx.run(_REMOVE, person=person)
    audit.record(tx, "came_back", person, deputy=absence.deputy)
    stages.redraw_open(tx, team.roster.names_of(person))
    outbox.post(tx, team.config.approvals.channel, to_staff.CameBack(person, absence.deputy))
    return None


def _objection(team: Team, absence: Absence, now: datetime) -> Refusal | None:
    deputy = absence.deputy
    if not team.is_decider(absence.person):
        return Refusal("nothing_to_delegate")
    if deputy == absence.person:
        return Refusal("own_deputy")
    if not team.is_staff(deputy):
        return Refusal("deputy_not_staff", {"people": [deputy]})
    if deputy in team.config.approvals.barred:
        return Refusal("deputy_barred", {"people": [deputy]})
    if any(other.person == deputy for other in team.absences):
        return Refusal("deputy_away", {"people": [deputy]})
    if not timedelta(0) < absence.until - now <= LONGEST_ABSENCE:
        return Refusal("absence_too_long", {"until": absence.until, "days": LONGEST_ABSENCE.days})
    return None
