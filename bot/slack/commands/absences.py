"""Handing one's approvals to a deputy."""

import asyncio
from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

from bot.approvals import deputies, stages
from bot.approvals.deputies import LONGEST_ABSENCE, Absence
from bot.approvals.team import Team
from bot.slack import staff_messages
from bot.slack.blocks import note
from bot.slack.commands import USER, Command, CommandGroup, Role, typed
from bot.slack.directory import LOOKUP_SECONDS, Person
from bot.slack.text import as_typed, mention, moment
from bot.store import audit, outbox
from bot.store.database import Tx
from bot.store.outbox import Content


class AbsenceCommands(CommandGroup):
    def commands(self) -> list[Command]:
        role: Role = "approvers and admins"
        purpose = "let a colleague decide for you, until a date or for a time such as 3d"
        return [
            Command("away @deputy UNTIL", purpose, rf"{USER}\s+(.+)", self._away, role),
            Command("back", "take your approvals back", "", self._back, role),
        ]

    async def _away(self, person: Person, deputy: str, until: str) -> Content:
        profile = await asyncio.wait_for(self.directory.profile(person.id), LOOKUP_SECONDS) or {}
        zone = ZoneInfo(profile.get("tz") or self.config.hours.timezone)
        absence = Absence(person.id, deputy, typed.until(as_typed(until), self.db.clock().astimezone(zone)))
        return await self.teams.run(_go_away, absence)

    async def _back(self, person: Person) -> Content:
        def commit(tx: Tx) -> Content:
            if (absence := deputies.of(tx, person.id)) is None:
                return note("You aren't away.")
            deputies.come_back(tx, absence)
            stages.redraw_open(tx, person.roster.names_of(person.id))
            outbox.post(tx, self.config.approvals.channel, staff_messages.came_back(absence))
            return note("Welcome back. Your approvals are yours alone again.")

        return await self.db.run(commit)


def _go_away(tx: Tx, team: Team, absence: Absence) -> Content:
    if objection := _objection(team, absence, tx.now):
        audit.record(tx, "command_refused", absence.person, command="away", cause="not_allowed")
        return note(objection)
    deputies.go_away(tx, absence)
    stages.redraw_open(tx, team.roster.names_of(absence.person))
    outbox.post(tx, team.config.approvals.channel, staff_messages.went_away(absence))
    outbox.post(tx, absence.deputy, staff_messages.stand_in(absence))
    own_only = " What you hold for someone else stays with you." if team.stands_in_for(absence.person) else ""
    handed = f"{mention(absence.deputy)} can decide in your place until {moment(absence.until)}."
    return note(f"{handed}{own_only} `/signoff back` ends it sooner.")


def _objection(team: Team, absence: Absence, now: datetime) -> str | None:
    deputy = absence.deputy
    if not team.is_decider(absence.person):
        return "You have no approvals of your own to hand over, and a deputy can't delegate further."
    if deputy == absence.person:
        return "You can't be your own deputy."
    if not team.is_staff(deputy):
        return f"{mention(deputy)} isn't on the staff. An admin can add them to `staff` in signoff.toml."
    if deputy in team.config.approvals.barred:
        return f"{mention(deputy)} has been removed as an approver, so they can't be a deputy."
    if any(other.person == deputy for other in team.absences):
        return f"{mention(deputy)} is away too."
    if not timedelta(0) < absence.until - now <= LONGEST_ABSENCE:
        return f"That is {moment(absence.until)}. An absence must end within the next {LONGEST_ABSENCE.days} days."
    return None
