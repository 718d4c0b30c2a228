"""Absences. A deputy holds only what is the absent person's own, so nothing can be handed on twice."""

from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import bindparam, delete, insert, select

from bot.store import audit
from bot.store.database import Tx
from bot.store.tables import absences


@dataclass(frozen=True)
class Absence:
    person: str
    deputy: str
    until: datetime


_CURRENT = select(absences).where(absences.c.until > bindparam("now")).order_by(absences.c.person)
_REMOVE = delete(absences).where(absences.c.person == bindparam("person"))


def current(tx: Tx) -> list[Absence]:
    return tx.all(Absence, _CURRENT, now=tx.now)


def of(tx: Tx, person: str) -> Absence | None:
    return next((absence for absence in current(tx) if absence.person == person), None)


def go_away(tx: Tx, absence: Absence) -> None:
    tx.run(_REMOVE, person=absence.person)
    tx.run(insert(absences), **vars(absence))
    audit.record(tx, "went_away", absence.person, deputy=absence.deputy, until=absence.until.isoformat())


def come_back(tx: Tx, absence: Absence) -> None:
    tx.run(_REMOVE, person=absence.person)
    audit.record(tx, "came_back", absence.person, deputy=absence.deputy)
