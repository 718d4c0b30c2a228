"""Who and what is in the sandbox's workspace. It follows the config."""

from dataclasses import replace

from bot.base.people import is_group
from bot.config.schema import Config
from bot.sandbox import casting, sample
from bot.sandbox.rooms import COMPANYS_ROOM, Room, rooms_of
from bot.sandbox.sample import Persona
from bot.sandbox.slack.workspace import Workspace, direct_channel


class Scene:
    staff: list[Persona]
    rooms: list[Room]

    def __init__(self, workspace: Workspace, config: Config, model: str, is_sample: bool) -> None:
        self.workspace, self.model, self._cast = workspace, model, casting.Cast()
        self.customers, self._has_company = casting.customers(config), is_sample
        if is_sample:
            self.customers += casting.customers(config, sample.COMPANYS_PEOPLE)
        else:  # a team's articles, if it has any, are about something else
            self.customers = [_without_questions_for_articles(persona) for persona in self.customers]
        self.follow(config)

    def follow(self, config: Config) -> None:
        """Give the workspace every person, group and channel that the config names."""
        workspace = self.workspace
        self.staff, self.rooms = self._cast.staff(config), rooms_of(config, bool(self.model))
        self.rooms += [COMPANYS_ROOM] if self._has_company else []
        for persona in (*self.customers, *self.staff):
            if persona.organisation:
                workspace.add_outsider(persona.id, persona.name, persona.organisation, persona.role)
            else:
                workspace.add_person(persona.id, persona.name, persona.email, persona.role)
        for group in filter(is_group, config.all_staff):
            members = casting.users_in(config, group)
            first_names = (workspace.people[user]["name"].partition(".")[0] for user in members)
            workspace.add_group(group, "-".join(first_names), *members)
        for room in self.rooms:
            customers = [one for one in self.customers if one.organisation == room.organisation]
            readers = self.staff if room.kind == "private" else (*customers, *self.staff)
            workspace.add_channel(room.id, room.name, *(one.id for one in readers), private=room.kind == "private")
            if room.organisation:
                workspace.share(room.id, room.organisation)

    def has(self, user: str) -> bool:
        return any(persona.id == user for persona in (*self.customers, *self.staff))

    def is_in(self, user: str, channel: str) -> bool:
        return channel == direct_channel(user) or user in self.workspace.members.get(channel, ())

    def is_read_only(self, channel: str) -> bool:
        return any(room.id == channel and room.kind == "published" for room in self.rooms)


def _without_questions_for_articles(customer: Persona) -> Persona:
    return replace(customer, suggestions=tuple(s for s in customer.suggestions if s not in sample.FOR_THE_ARTICLES))
