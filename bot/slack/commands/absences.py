"""Handing one's approvals to a deputy."""

import asyncio
from zoneinfo import ZoneInfo

from bot.approvals import absences
from bot.approvals.team import Absence
from bot.base.people import Person
from bot.base.typed_text import as_typed
from bot.slack.commands import USER, Command, CommandGroup, Role, typed
from bot.slack.directory import LOOKUP_SECONDS
from bot.slack.render import refusals
from bot.slack.render.blocks import Content, note
from bot.slack.render.text import mention, moment


class AbsenceCommands(CommandGroup):
    heading = "Time away"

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
        if refusal := await self.teams.run(absences.begin, absence):
            return note(refusals.explain(refusal))
        is_deputy = await self.teams.read(lambda tx, team: team.stands_in_for(person.id))
        own_only = " What you hold for someone else stays with you." if is_deputy else ""
        handed = f"{mention(deputy)} can decide in your place until {moment(absence.until)}."
        return note(f"{handed}{own_only} `/signoff back` ends it sooner.")

    async def _back(self, person: Person) -> Content:
        refusal = await self.teams.run(absences.end, person.id)
        return note(refusals.explain(refusal) if refusal else "Welcome back. Your approvals are yours alone again.")
