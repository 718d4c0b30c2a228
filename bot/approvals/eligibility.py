"""Who may decide a request now. It keeps the approvers that it started with, less those removed since."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property

from bot.approvals import records
from bot.approvals.records import Vote
from bot.approvals.request import Request
from bot.approvals.team import Absence, Team
from bot.base import quorum
from bot.store.database import Tx


@dataclass(frozen=True)
class Electorate:
    team: Team
    request: Request
    stage: int
    rungs_climbed: int
    votes: list[Vote]

    @classmethod
    def load(cls, tx: Tx, team: Team, request: Request, stage: int, rungs_climbed: int = 0) -> "Electorate":
        return cls(team, request, stage, rungs_climbed, records.votes_on(tx, request.id))

    @cached_property
    def have_voted(self) -> set[str]:
        """The people whose vote is used up. A deputy's vote uses up both their own and the absent person's."""
        return {person for vote in self.votes for person in (vote.voter, vote.cast_by)}

    @cached_property
    def excluded(self) -> set[str]:
        return {*self.request.stakeholders, *self.team.config.approvals.barred, *self.have_voted}

    def names(self, stage: int) -> list[str]:
        """Return a stage's users and groups. Escalation adds to them, but a later stage can't count on it."""
        team, config, terms = self.team, self.team.config, self.request.terms
        allowed = config.stage_approvers if terms.policy else config.approvals.approvers
        names = team.still_among(terms.stages[stage].approvers, allowed)
        for rung in terms.ladder[: self.rungs_climbed if stage == self.stage else 0]:
            names += self.reached_by(rung.to)
        return list(dict.fromkeys([*names, *(config.admins if stage in self.request.admins_at else ())]))

    def reached_by(self, rung: Collection[str]) -> list[str]:
        """Return those of a rung who can decide. If none can, because they have voted or been removed, the admins."""
        named = self.team.still_among(rung, self.team.config.deciders)
        return self._who_can_decide(named) or self._who_can_decide(self.team.config.admins)

    def _who_can_decide(self, names: Collection[str]) -> list[str]:
        roster = self.team.roster
        return [name for name in names if roster.lacks_any([name]) or roster.users_in([name]) - self.excluded]

    @cached_property
    def voters(self) -> tuple[str, ...]:
        return tuple(name for name in self.names(self.stage) if name not in self.excluded)

    def people(self, stage: int) -> set[str]:
        return self.team.roster.users_in(self.names(stage)) - self.excluded

    def votes_needed(self, stage: int) -> int:
        in_favour = sum(vote.approved and vote.stage == stage for vote in self.votes)
        return max(self.request.terms.stages[stage].quorum - in_favour, 0)

    @property
    def stages_left(self) -> range:
        return range(self.stage, len(self.request.terms.stages))

    def shortfall(self, approving: Collection[str] = ()) -> quorum.Shortfall:
        """Work out how many people the request lacks, now or once `approving` have given this stage one vote.

        A stage with a group that can't be read is left out: an outage mustn't hand it to the admins.
        """
        needs = {
            stage: quorum.Need(
                self.votes_needed(stage) - (stage == self.stage and bool(approving)),
                self.people(stage).difference(approving),
            )
            for stage in self.stages_left
            if not self.team.roster.lacks_any(self.names(stage))
        }
        return quorum.shortfall(needs)

    def is_needed_later(self, *people: str) -> bool:
        return self.shortfall(approving=people).people > self.shortfall().people

    def whose_vote(self, user: str) -> str | None:
        """Return whose vote a user may cast: their own if they have one, or that of someone they stand in for."""
        if user in self.excluded:
            return None
        entitled = [person for person in (user, *self.team.stands_in_for(user)) if person in self.people(self.stage)]
        return min(entitled, key=lambda person: self.is_needed_later(person, user), default=None)

    @property
    def standing_in(self) -> list[Absence]:
        people = self.people(self.stage)
        return [a for a in self.team.absences if a.person in people and a.deputy not in self.excluded]
