"""Finding the command that was typed, and checking who typed it."""

import re
from collections.abc import Callable

from bot.approvals.team import Team, Teams
from bot.base.people import Person
from bot.config.live import LiveConfig
from bot.knowledge.embeddings import Embedder
from bot.slack.commands import Mistyped, Role
from bot.slack.commands.absences import AbsenceCommands
from bot.slack.commands.accounts import AccountCommands
from bot.slack.commands.customers import CustomerCommands
from bot.slack.commands.deliveries import DeliveryCommands
from bot.slack.commands.desk import DeskCommands
from bot.slack.commands.refunds import RefundCommands
from bot.slack.commands.requests import RequestCommands
from bot.slack.commands.settings import SettingsCommands
from bot.slack.directory import Directory
from bot.slack.render.blocks import Content, marked, message, note
from bot.slack.render.text import escape
from bot.store import audit
from bot.store.database import Database, Tx

GROUPS = (
    RequestCommands,
    RefundCommands,
    AbsenceCommands,
    DeskCommands,
    SettingsCommands,
    CustomerCommands,
    AccountCommands,
    DeliveryCommands,
)
NOT_FOR_CUSTOMERS = "`/signoff` is for the support team. For help, write in a support channel or message me."


class Commands:
    def __init__(
        self,
        db: Database,
        live: LiveConfig,
        directory: Directory,
        teams: Teams,
        embedder: Callable[[], Embedder | None],
    ) -> None:
        self._db, self._teams = db, teams
        self._groups = {group.heading: group(db, live, directory, teams, embedder).commands() for group in GROUPS}
        self._commands = {command.usage.split()[0]: command for group in self._groups.values() for command in group}

    async def run(self, user: str, text: str) -> Content:
        name, arguments = [*text.strip().split(maxsplit=1), "", ""][:2]
        team, roles = await self._teams.read(_roles_of, user)
        command = self._commands.get(name.lower())
        if command is None:
            return self._help(roles, known=name.lower() in ("", "help"))
        if command.role not in roles:
            await self._db.run(audit.record, "command_refused", user, command=name.lower(), cause="role")
            is_unsure = team.roster.lacks_any(team.config.all_staff)
            unsure = " Slack didn't say who is in their group, so try again." if is_unsure else ""
            return note(f"`/signoff {name.lower()}` is for {command.role}.{unsure}")
        if not (given := re.fullmatch(command.arguments, arguments)):
            return note(f"Write it as `/signoff {command.usage}`.")
        try:
            return await command.run(Person(user, team.roster), *given.groups())
        except Mistyped as problem:
            return note(escape(str(problem)))

    def _help(self, roles: set[Role], known: bool) -> Content:
        blocks = []
        for heading, commands in self._groups.items():
            if lines := [f"`/signoff {one.usage}`: {one.purpose}" for one in commands if one.role in roles]:
                blocks.append(marked("\n".join([f"*{heading}*", *lines])))
        blocks = blocks or [marked(NOT_FOR_CUSTOMERS)]
        return message(*([] if known else [marked("I don't know that command.")]), *blocks)


def _roles_of(tx: Tx, team: Team, user: str) -> tuple[Team, set[Role]]:
    held: dict[Role, bool] = {
        "admins": team.is_admin(user),
        "approvers and admins": team.works_on_requests(user),
        "staff": team.is_staff(user),
        "approvers, admins and finance": team.reads_requests(user),
        "staff and finance": team.is_staff(user) or team.is_finance(user),
    }
    return team, {role for role, has_it in held.items() if has_it}
