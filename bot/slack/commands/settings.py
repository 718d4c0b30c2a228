"""Seeing and changing the rules. Tightening applies at once, and loosening needs another approver."""

import asyncio
import re
from collections.abc import Collection, Mapping
from decimal import Decimal

from bot import money
from bot.approvals import changes
from bot.approvals.team import Team
from bot.config import keys, live
from bot.config.approvals import REFUND
from bot.config.values import is_group
from bot.slack import config_messages
from bot.slack.blocks import message, note, sections
from bot.slack.commands import Command, CommandGroup, Mistyped, typed
from bot.slack.directory import LOOKUP_SECONDS, Person
from bot.slack.text import mention, mentions
from bot.store.database import Tx
from bot.store.outbox import Content

NAME = re.compile(r"(?:<@|<!subteam\^|@)?\b([UWS][A-Z0-9]{2,20})\b(?:(?:\|[^<>]{0,100})?>)?")
MOST_NAMES = 20
BY_FILE_ONLY = (
    "To undo a removal there, take the name out of `approvers`, put a user in `barred`, and save. "
    "Once the bot has read that, change it back."
)


class SettingsCommands(CommandGroup):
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
            Command("pause", "make every refund need a person", "", self._pause, "admins"),
            Command("resume", "ask to end a pause", "", self._resume, "admins"),
        ]

    async def _config(self, person: Person) -> Content:
        return config_messages.in_force((await self.db.read(live.settings)).values())

    async def _threshold(self, admin: Person, typed_amount: str, code: str | None) -> Content:
        currency = (code or self.config.currency).upper()
        if currency not in money.known_currencies():
            raise Mistyped(f"{currency} isn't a currency code.")
        return await self.teams.run(_set_threshold, admin.id, typed.amount(typed_amount, currency), currency)

    async def _approvers(self, admin: Person, verb: str | None, named: str) -> Content:
        if verb is None:
            how = "To change that: `/signoff approvers add @user` or `/signoff approvers remove @user`."
            return note(f"The approvers are {mentions(self.config.approvals.approvers)}. {how}")
        names = list(dict.fromkeys(NAME.findall(named)))
        if NAME.sub("", named).strip(", ") or not 0 < len(names) <= MOST_NAMES:
            raise Mistyped(f"Name up to {MOST_NAMES} people or groups, from the list that opens when you type @.")
        if verb.lower() == "remove":
            return await self.teams.run(_remove, admin.id, names)
        usable = await asyncio.wait_for(asyncio.gather(*map(self._can_approve, names)), LOOKUP_SECONDS)
        if not all(usable):
            return note(f"{mention(names[usable.index(False)])} isn't a person or group in this workspace.")
        return await self.teams.run(_add, admin.id, names, await self.directory.users_in(names))

    async def _can_approve(self, name: str) -> bool:
        if is_group(name):
            return bool(await self.directory.users_in([name]))
        return await self.directory.is_colleague(name)

    async def _pause(self, admin: Person) -> Content:
        return await self.teams.run(_tighten, admin.id, {keys.PAUSED: True})

    async def _resume(self, admin: Person) -> Content:
        return await self.teams.run(_loosen, admin.id, {keys.PAUSED: False})


def _set_threshold(tx: Tx, team: Team, admin: str, amount: Decimal, currency: str) -> Content:
    # With no limit for a currency, every refund in it needs a person.
    change = _loosen if amount > (team.config.refunds_over(currency) or 0) else _tighten
    answer = change(tx, team, admin, {keys.THRESHOLD + currency: amount})
    if any(policy.tool == REFUND and not policy.stages for policy in team.config.policies):
        caveat = "A policy frees some refunds whatever the threshold. Only `/signoff pause` stops those."
        return message(*answer["blocks"], *sections([caveat]))
    return answer


def _add(tx: Tx, team: Team, admin: str, names: list[str], users: set[str]) -> Content:
    approvals, listed = team.config.approvals, live.settings(tx)[keys.APPROVERS]
    # Someone who was barred goes back to where they were named, and is given no more.
    only_elsewhere = team.roster.users_in(team.config.voters).intersection(approvals.barred) - {*listed.names_in_file}
    added = [name for name in names if name not in (*listed.names, *only_elsewhere)]
    barred = [name for name in approvals.barred if name not in names]
    newcomers = users - team.roster.users_in(listed.names).difference(approvals.barred)
    wanted = {keys.APPROVERS: [*listed.names, *added], keys.BARRED: barred}
    return _loosen(tx, team, admin, wanted, newcomers, BY_FILE_ONLY)


def _remove(tx: Tx, team: Team, admin: str, names: list[str]) -> Content:
    config, roster, listed = team.config, team.roster, live.settings(tx)[keys.APPROVERS].names
    left = [name for name in listed if name not in names]
    deciding = left if listed else config.admins
    if not (roster.users_in(deciding).difference(names, config.approvals.barred) or roster.lacks_any(deciding)):
        return note("That would leave no approver. Add another first.")
    elsewhere = config.replacing(approvals=config.approvals.model_copy(update={"approvers": tuple(left)})).voters
    if stuck := [name for name in names if is_group(name) and name in elsewhere]:
        return note(f"{mentions(stuck)} is named by a policy or a ladder. Take it out in signoff.toml.")
    # A bar also holds against a group, a policy or a ladder, even one that names the user only later.
    has_groups = any(map(is_group, config.voters))  # whose lists may be out of date
    users = [name for name in names if not is_group(name) and (name in config.voters or has_groups)]
    barred = list(dict.fromkeys([*config.approvals.barred, *users]))
    return _tighten(tx, team, admin, {keys.APPROVERS: left, keys.BARRED: barred})


def _tighten(tx: Tx, team: Team, admin: str, wanted: Mapping[str, object]) -> Content:
    # Pausing again changes nothing, but does call off a request to resume.
    called_off = [f"`{request.id}` is called off." for request in changes.overtake(tx, team.config, wanted, admin)]
    if made := changes.between(tx, wanted):
        changes.make(tx, team.config, made, admin)
    done = "This is in force now, and the approvers have been told." if made else "That is so already."
    return message(*sections([done, *map(config_messages.change_line, made), *called_off]))


def _loosen(
    tx: Tx, team: Team, admin: str, wanted: Mapping[str, object], interested: Collection[str] = (), hint: str = ""
) -> Content:
    if not (asked := changes.between(tx, wanted)):
        return note("That is so already.")
    everyone = team.config.deciders
    others = team.roster.users_in(everyone).difference([admin], interested, team.config.approvals.barred)
    if not others and not team.roster.lacks_any(everyone):
        refusal = "That loosens the rules, and there is no other approver to sign it off. Edit signoff.toml instead."
        return message(*sections(filter(None, [refusal, hint])))
    request = changes.request(tx, team.config, asked, admin, sorted(interested))
    waits = f"That loosens the rules, so another approver has to sign it off first (`{request.id}`)."
    return message(*sections([waits, *map(config_messages.change_line, asked)]))
