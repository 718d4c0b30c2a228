"""The team, as the config, Slack's groups and the absences have it at one moment."""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from datetime import datetime
from typing import Concatenate, ParamSpec, TypeVar

from sqlalchemy import bindparam, select

from bot.base.people import People, Person, Roster
from bot.config.live import LiveConfig
from bot.config.schema import Config
from bot.store.database import Database, Tx
from bot.store.tables import absences


@dataclass(frozen=True)
class Absence:
    """A person's time away. A deputy holds only what is that person's own, so nothing is handed on twice."""

    person: str
    deputy: str
    until: datetime


_ABSENCES = select(absences).where(absences.c.until > bindparam("now")).order_by(absences.c.person)


P = ParamSpec("P")
T = TypeVar("T")


@dataclass(frozen=True)
class Team:
    config: Config
    roster: Roster
    absences: list[Absence]

    def is_admin(self, user: str) -> bool:
        return Person(user, self.roster).is_among(self.config.admins)

    def is_staff(self, user: str) -> bool:
        return Person(user, self.roster).is_among(self.config.all_staff)

    def stands_in_for(self, user: str) -> list[str]:
        if not self.is_staff(user) or user in self.config.approvals.barred:
            return []
        return [absence.person for absence in self.absences if absence.deputy == user]

    def is_decider(self, user: str) -> bool:
        return Person(user, self.roster).is_among(self.config.deciders) and user not in self.config.approvals.barred

    def works_on_requests(self, user: str) -> bool:
        return self.is_admin(user) or any(map(self.is_decider, [user, *self.stands_in_for(user)]))

    def reads_requests(self, user: str) -> bool:
        """Tell whether someone may read requests and their figures. Finance may, but has no say in them."""
        return self.works_on_requests(user) or self.is_finance(user)

    def is_finance(self, user: str) -> bool:
        return user in self.config.finance and user not in self.config.approvals.barred

    def still_among(self, names: Collection[str], allowed: Collection[str]) -> list[str]:
        """Return the names that are still allowed. A user who is no longer named stays if a group of theirs is."""
        return [name for name in names if Person(name, self.roster).is_among(allowed)]


class Teams:
    """The database's `run` and `read`, for jobs that take the team too. Slack is asked beforehand."""

    def __init__(self, db: Database, live: LiveConfig, directory: People) -> None:
        self._db, self._live, self._directory = db, live, directory

    async def run(self, job: Callable[Concatenate[Tx, Team, P], T], /, *args: P.args, **kwargs: P.kwargs) -> T:
        roster = await self._roster()
        return await self._db.run(lambda tx: job(tx, self._team(tx, roster), *args, **kwargs))

    async def read(self, job: Callable[Concatenate[Tx, Team, P], T], /, *args: P.args, **kwargs: P.kwargs) -> T:
        roster = await self._roster()
        return await self._db.read(lambda tx: job(tx, self._team(tx, roster), *args, **kwargs))

    async def _roster(self) -> Roster:
        return await self._directory.roster(self._live.current.all_staff)

    def _team(self, tx: Tx, roster: Roster) -> Team:
        return Team(self._live.read(tx), roster, tx.all(Absence, _ABSENCES, now=tx.now))
