"""Settings, and changes to them, as the team reads them."""

from collections.abc import Collection, Sequence

from bot.config import names
from bot.config.keys import APPROVERS, BARRED, PAUSED, THRESHOLD, Change
from bot.config.live import Setting
from bot.slack.render import setting_values
from bot.slack.render.blocks import Block, Content, marked, message, sections
from bot.slack.render.text import escape, mention, mentions, moment

VALUE_CHARACTERS = 1200
SECTIONS_SHOWN = 12
OF_APPROVALS = ("admins", "staff", "finance", "currency", "approvals", "policies", "money", "budgets", "business_hours")
NOBODY_LEFT = (
    "Every approver whom signoff.toml names has been removed or barred, so the admins decide in their "
    "place. Name someone else there, or use `/signoff approvers add`."
)


def change_line(change: Change) -> str:
    return f"{_label(change.key)}: {_value(change.key, change.old)} → {_value(change.key, change.new)}"


def announcement(changes: Sequence[Change], by: str | None, approved_by: Collection[str]) -> list[Block]:
    return [marked(f"*The settings have changed*, {_source(by, approved_by)}"), *sections(map(change_line, changes))]


def in_force(settings: Collection[Setting]) -> Content:
    """List the settings in force: those about approvals first, and of the others only those that the file sets."""
    ours = [setting for setting in settings if setting.key.startswith(OF_APPROVALS)]
    ours.sort(key=lambda setting: not setting.key.startswith((APPROVERS, BARRED, PAUSED, THRESHOLD)))
    others = [setting for setting in settings if setting not in ours and setting.in_file]
    blocks: list[Block] = sections(map(_setting_line, [*ours, *others]))
    more = [marked("The rest is in signoff.toml.")] if len(blocks) > SECTIONS_SHOWN else []
    heading = marked("*The settings in force.* They are from signoff.toml, unless a line says otherwise.")
    return message(heading, *blocks[:SECTIONS_SHOWN], *more)


def _setting_line(setting: Setting) -> str:
    line = f"{_label(setting.key)}: {_value(setting.key, setting.value)}"
    if setting.set_by:
        return f"{line} (set {_source(setting.set_by, setting.approved_by)}, {moment(setting.set_at)})"
    return line if setting.in_file else f"{line} (the default)"


def _source(by: str | None, approved_by: Collection[str]) -> str:
    if by is None:
        return "in signoff.toml"
    return f"by {mention(by)}" + (f", approved by {mentions(approved_by)}" if approved_by else "")


def _label(key: str) -> str:
    if key.startswith("channels."):
        return f"*Channel* <#{key.removeprefix('channels.')}>"
    name = escape(names.of_setting(key))
    return f"*{name[0].upper()}{name[1:]}*"


def _value(key: str, stored: str | None) -> str:
    if stored is None:
        return "not set"
    shown = setting_values.in_words(key, stored)
    # A mention has no space in it, so a cut at one leaves none half written.
    return shown if len(shown) <= VALUE_CHARACTERS else f"{shown[:VALUE_CHARACTERS].rsplit(' ', 1)[0]}…"
