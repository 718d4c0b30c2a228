"""Finding the command that was typed, and checking who typed it."""

import re
from collections.abc import Collection

from bot.config.schema import Config
from bot.slack.blocks import note
from bot.slack.commands import Role
from bot.slack.commands.customers import CustomerCommands
from bot.slack.commands.desk import DeskCommands
from bot.slack.commands.requests import RequestCommands
from bot.slack.directory import Directory, Person
from bot.store import audit
from bot.store.database import Database
from bot.store.outbox import Content


class Commands:
    def __init__(self, db: Database, config: Config, directory: Directory) -> None:
        self._db, self._config, self._directory = db, config, directory
        self._allowed: dict[Role, Collection[str]] = {
            "admins": config.admins,
            "approvers and admins": config.deciders,
            "staff": config.all_staff,
        }
        groups = (group(db, config, directory) for group in (RequestCommands, DeskCommands, CustomerCommands))
        self._commands = {command.usage.split()[0]: command for group in groups for command in group.commands()}

    async def run(self, user: str, text: str) -> Content:
        name, arguments = [*text.strip().split(maxsplit=1), "", ""][:2]
        person = await self._directory.person(user, self._config.all_staff)
        command = self._commands.get(name.lower())
        if command is None:
            return self._help(person, known=name.lower() in ("", "help"))
        if not person.is_among(self._allowed[command.role]):
            await self._db.run(audit.record, "command_refused", user, command=name.lower(), cause="role")
            unsure = " Slack didn't say who is in their group, so try again." if person.unchecked_groups else ""
            return note(f"`/signoff {name.lower()}` is for {command.role}.{unsure}")
        if not (given := re.fullmatch(command.arguments, arguments)):
            return note(f"Write it as `/signoff {command.usage}`.")
        return await command.run(person, *given.groups())

    def _help(self, person: Person, known: bool) -> Content:
        usable = (command for command in self._commands.values() if person.is_among(self._allowed[command.role]))
        lines = [f"`/signoff {command.usage}`: {command.purpose}" for command in usable]
        lines = lines or ["`/signoff` is for the support team. For help, write in a support channel or message me."]
        return note("\n".join(lines if known else ["I don't know that command.", *lines]))
