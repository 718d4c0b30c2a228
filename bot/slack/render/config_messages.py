"""Settings, and changes to them, as the team reads them."""

import re
from collections.abc import Collection, Sequence

from bot.config.keys import APPROVERS, BARRED, PAUSED, THRESHOLD, Change
from bot.config.live import Setting
from bot.slack.render.blocks import Block, Content, marked, message, sections
from bot.slack.render.text import escape, mention, mentions, moment

VALUE_CHARACTERS = 1200
SECTIONS_SHOWN = 12
SLACK_ID = re.compile(r'"([UWSCG][A-Z0-9]{3,})"')
OF_APPROVALS = ("admins", "staff", "finance", "currency", "approvals", "policies", "business_hours")
NOBODY_LEFT = (
    "Everyone in `approvals.approvers` in signoff.toml has been removed or barred, so the admins decide in their "
    "place. Name someone else there, or use `/signoff approvers add`."
)


def change_line(change: Change) -> str:
    return f"`{escape(change.key)}`: {_value(change.key, change.old)} → {_value(change.key, change.new)}"


def announcement(changes: Sequence[Change], by: str | None, approved_by: Collection[str]) -> list[Block]:
    return [marked(f"*The settings have changed*, {_source(by, approved_by)}"), *sections(map(change_line, changes))]


def in_force(settings: Collection[Setting]) -> Content:
    """List the settings in force: those about approvals first, and of the others only those that the file sets."""
    ours = [setting for setting in settings if setting.key.startswith(OF_APPROVALS)]
    ours.sort(key=lambda setting: not setting.key.startswith((APPROVERS, BARRED, PAUSED, THRESHOLD)))
    others = [setting for setting in settings if setting not in ours and setting.in_file]
    blocks: list[Block] = sections(map(_setting_line, [*ours, *others]))
    more = [marked("The rest is in signoff.toml.")] if len(blocks) > SECTIONS_SHOWN else []
    return message(marked("*The settings in force*"), *blocks[:SECTIONS_SHOWN], *more)


def _setting_line(setting: Setting) -> str:
    source = f"{_source(setting.set_by, setting.approved_by)}, {moment(setting.set_at)}"
    origin = source if setting.set_by or setting.in_file else "the default"
    return f"`{escape(setting.key)}`: {_value(setting.key, setting.value)} ({origin})"


def _source(by: str | None, approved_by: Collection[str]) -> str:
    if by is None:
        return "in signoff.toml"
    return f"by {mention(by)}" + (f", approved by {mentions(approved_by)}" if approved_by else "")


def _value(key: str, text: str | None) -> str:
    if text is None:
        return "not set"
    shown = escape(text)
    shown = shown if len(shown) <= VALUE_CHARACTERS else f"{shown[:VALUE_CHARACTERS]}…"
    if not key.startswith(OF_APPROVALS):
        return shown
    return SLACK_ID.sub(lambda name: f"<#{name[1]}>" if name[1][0] in "CG" else mention(name[1]), shown)
