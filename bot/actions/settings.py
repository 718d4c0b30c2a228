"""What an admin may change from Slack. Tightening applies at once, and loosening needs another approver."""

from collections.abc import Collection, Mapping
from decimal import Decimal
from typing import NamedTuple

from bot.actions import changes
from bot.actions.changes import SettingChange
from bot.approvals.team import Team
from bot.base.people import is_group
from bot.config import keys, live
from bot.config.keys import Change
from bot.store.database import Tx
from graphs.refusal import Refusal


class Applied(NamedTuple):
    changes: list[Change]
    called_off: list[SettingChange]
    """The requests that were waiting to change the same keys."""


def set_threshold(tx: Tx, team: Team, admin: str, amount: Decimal, currency: str) -> Applied | SettingChange | Refusal:
    # With no limit for a currency, every refund in it needs a person.
    change = _loosen if amount > (team.config.thresholds.get(currency) or 0) else _tighten
    return change(tx, team, admin, {keys.THRESHOLD + currency: amount})


def pause(tx: Tx, team: Team, admin: str) -> Applied:
    return _tighten(tx, team, admin, {keys.PAUSED: True})


def resume(tx: Tx, team: Team, admin: str) -> SettingChange | Refusal:
    return _loosen(tx, team, admin, {keys.PAUSED: False})


def add_approvers(tx: Tx, team: Team, admin: str, names: list[str], users: set[str]) -> SettingChange | Refusal:
    """Ask to add these users and groups. `users` are all the people in them."""
    approvals, listed = team.config.approvals, live.settings(tx)[keys.APPROVERS]
    # Someone who was barred goes back to where they were named, and is given no more.
    only_elsewhere = team.roster.users_in(team.config.voters).intersection(approvals.barred) - {*listed.names_in_file}
    added = [name for name in names if name not in (*listed.names, *only_elsewhere)]
    barred = [name for name in approvals.barred if name not in names]
    newcomers = users - team.roster.users_in(listed.names).difference(approvals.barred)
    result = _loosen(tx, team, admin, {keys.APPROVERS: [*listed.names, *added], keys.BARRED: barred}, newcomers)
    return Refusal("no_other_approver_to_add") if result == Refusal("no_other_approver") else result


def remove_approvers(tx: Tx, team: Team, admin: str, names: list[str]) -> Applied | Refusal:
    config, roster, listed = team.config, team.roster, live.settings(tx)[keys.APPROVERS].names
    left = [name for name in listed if name not in names]
    deciding = left if listed else config.admins
    if not (roster.users_in(deciding).difference(names, config.approvals.barred) or roster.lacks_any(deciding)):
        return Refusal("last_approver")
    elsewhere = config.replacing(approvals=config.approvals.model_copy(update={"approvers": tuple(left)})).voters
    if stuck := [name for name in names if is_group(name) and name in elsewhere]:
        return Refusal("group_named_elsewhere", {"people": stuck})
    # A bar also holds against a group, a policy or a ladder, even one that names the user only later.
    has_groups = any(map(is_group, config.voters))  # whose lists may be out of date
    users = [name for name in names if not is_group(name) and (name in config.voters or has_groups)]
    barred = list(dict.fromkeys([*config.approvals.barred, *users]))
    return _tighten(tx, team, admin, {keys.APPROVERS: left, keys.BARRED: barred})


def _tighten(tx: Tx, team: Team, admin: str, wanted: Mapping[str, object]) -> Applied:
    # Pausing again changes nothing, but does call off a request to resume.
    called_off = changes.overtake(tx, team.config, wanted, admin)
    if made := changes.between(tx, wanted):
        changes.make(tx, team.config, made, admin)
    return Applied(made, called_off)


def _loosen(
    tx: Tx, team: Team, admin: str, wanted: Mapping[str, object], interested: Collection[str] = ()
) -> SettingChange | Refusal:
    if not (asked := changes.between(tx, wanted)):
        return Refusal("unchanged")
    everyone = team.config.deciders
    others = team.roster.users_in(everyone).difference([admin], interested, team.config.approvals.barred)
    if not others and not team.roster.lacks_any(everyone):
        return Refusal("no_other_approver")
    return changes.request(tx, team.config, asked, admin, sorted(interested))
