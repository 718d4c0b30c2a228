"""Seeing and changing the rules."""

import asyncio
import re

from bot.actions import settings
from bot.actions.changes import SettingChange
from bot.actions.settings import Applied
from bot.base import money
from bot.base.people import Person, is_group
from bot.config import live
from bot.config.approvals import REFUND
from bot.slack.commands import Command, CommandGroup, Mistyped, typed
from bot.slack.directory import LOOKUP_SECONDS
from bot.slack.render import config_messages, refusals
from bot.slack.render.blocks import Content, message, note, sections
from bot.slack.render.text import mention, mentions
from graphs.refusal import Refusal

NAME = re.compile(r"(?:<@|<!subteam\^|@)?\b([UWS][A-Z0-9]{2,20})\b(?:(?:\|[^<>]{0,100})?>)?")
MOST_NAMES = 20
FREED_ANYWAY = "A policy frees some refunds whatever the threshold. Only `/signoff pause` stops those."


class SettingsCommands(CommandGroup):
    heading = "Settings"

    def commands(self) -> list[Command]:
        return [
            Command("config", "the settings in force, and who set them", "", self._config, "approvers and admins"),
            Command(
                "threshold AMOUNT [CURRENCY]",
                "the most that is refunded without a person",
                r"(\S.{0,39}?)(?:\s+([A-Za-z]{3}))?",
                self._threshold,
                "admins",
            ),
            Command(
                "approvers add|remove @user",
                "change who approves; users or groups",
                r"(?i)(?:(add|remove)\s+(\S.*))?",
                self._approvers,
                "admins",
            ),
            Command("pause", "make every payment need a person", "", self._pause, "admins"),
            Command("resume", "ask to end a pause", "", self._resume, "admins"),
        ]

    async def _config(self, person: Person) -> Content:
        return config_messages.in_force((await self.db.read(live.settings)).values())

    async def _threshold(self, admin: Person, typed_amount: str, code: str | None) -> Content:
        currency = (code or self.config.currency).upper()
        if currency not in money.known_currencies():
            raise Mistyped(f"{currency} isn't a currency code.")
        result = await self.teams.run(settings.set_threshold, admin.id, typed.amount(typed_amount, currency), currency)
        frees_some = any(policy.tool == REFUND and not policy.stages for policy in self.config.policies)
        return _answer(result, *([FREED_ANYWAY] if frees_some else []))

    async def _approvers(self, admin: Person, verb: str | None, named: str) -> Content:
        if verb is None:
            how = "To change that: `/signoff approvers add @user` or `/signoff approvers remove @user`."
            return note(f"The approvers are {mentions(self.config.approvals.approvers)}. {how}")
        names = list(dict.fromkeys(NAME.findall(named)))
        if NAME.sub("", named).strip(", ") or not 0 < len(names) <= MOST_NAMES:
            raise Mistyped(f"Name up to {MOST_NAMES} people or groups, from the list that opens when you type @.")
        if verb.lower() == "remove":
            return _answer(await self.teams.run(settings.remove_approvers, admin.id, names))
        usable = await asyncio.wait_for(asyncio.gather(*map(self._can_approve, names)), LOOKUP_SECONDS)
        if not all(usable):
            return note(f"{mention(names[usable.index(False)])} isn't a person or group in this workspace.")
        users = await self.directory.users_in(names)
        return _answer(await self.teams.run(settings.add_approvers, admin.id, names, users))

    async def _can_approve(self, name: str) -> bool:
        if is_group(name):
            return bool(await self.directory.users_in([name]))
        return await self.directory.is_colleague(name)

    async def _pause(self, admin: Person) -> Content:
        return _answer(await self.teams.run(settings.pause, admin.id))

    async def _resume(self, admin: Person) -> Content:
        return _answer(await self.teams.run(settings.resume, admin.id))


def _answer(result: Applied | SettingChange | Refusal, *notes: str) -> Content:
    if isinstance(result, Refusal):
        lines = [refusals.explain(result)]
    elif isinstance(result, SettingChange):
        lines = [f"That loosens the rules, so another approver has to approve it first (`{result.id}`)."]
        lines += map(config_messages.change_line, result.terms.changes)
    else:
        lines = ["This is in force now, and the approvers have been told." if result.changes else "That is so already."]
        lines += map(config_messages.change_line, result.changes)
        lines += (f"`{request.id}` is called off." for request in result.called_off)
    return message(*sections([*lines, *notes]))
