"""A setting's value in words. It is stored as JSON, which nobody should have to read in Slack."""

import json
import re
from collections.abc import Mapping
from datetime import timedelta
from decimal import Decimal
from typing import Any

from bot.base import money
from bot.config import names
from bot.config.approvals import CHANGE_CONFIG, REFUND
from bot.config.keys import LIMITS
from bot.config.values import SECONDS
from bot.config.workflows import TRAVEL
from bot.slack.render.text import duration, escape, mention

LENGTH = re.compile(r"(\d+(?:\.\d+)?)([smhd])")
SLACK_ID = re.compile(r"[UWSCG][A-Z0-9]{2,}")
NAME_PEOPLE_OR_CHANNELS = ("admins", "staff", "finance", "mention_only", "approvals", "review.publish_to")
COVERED = {REFUND: "refunds", CHANGE_CONFIG: "changes of settings"}


def in_words(key: str, stored: str) -> str:
    """Write the stored value of the setting with this key as Slack's markup."""
    value, (group, _, last) = json.loads(stored, parse_float=Decimal), key.rpartition(".")
    if group.removeprefix("approvals.") in LIMITS:
        return escape(money.show(Decimal(value), last))
    if group == "channels":
        return escape(names.of_workflow(value))
    if key.startswith("policies["):
        return policy(value)
    if key.startswith("budgets["):
        return f"“{escape(value['name'])}” allows {budget(value)}"
    if key.startswith("routing.rules["):
        target = "a person" if value["agent"] == "human" else f"the {escape(value['agent'])} agent"
        return f"“{escape(value['name'])}” goes to {target} when {_code(value['when'])} (priority {value['priority']})"
    if key == "approvals.escalate":
        return escalation(value) or "to the admins"
    if key == "review.stages":
        return _stages(value)
    return _plain(value, has_ids=key.startswith(NAME_PEOPLE_OR_CHANNELS))


def policy(given: Mapping[str, Any]) -> str:
    """Say what a policy covers, whose approval it asks for, and by when."""
    tool = given["tool"]
    of_tool = f"of {names.of_workflow(tool)}" if ":" in tool or tool == TRAVEL else f"to {tool.replace('_', ' ')}"
    what = escape(COVERED.get(tool, f"requests {of_tool}"))
    condition = "" if given["when"] == "true" else f" where {_code(given['when'])}"
    parts = [f"{what}{condition} need {_stages(given['stages']) or 'no approval'}"]
    parts += [f"they escalate {escalation(given['escalate'])}"] if given.get("escalate") else []
    parts += [f"a reminder comes after {_plain(given['remind_after'])}"] if given.get("remind_after") else []
    parts += [f"they expire after {_plain(given['expire_after'])}"] if given.get("expire_after") else []
    return "; ".join(parts) + (f" (“{escape(given['name'])}”)" if given.get("name") else "")


def budget(given: Mapping[str, Any]) -> str:
    amounts = " or ".join(money.show(Decimal(most), code) for code, most in given["amount"].items())
    tools = [COVERED.get(tool, names.short_name(tool).replace("_", " ")) for tool in given.get("tools") or ()]
    each = " to each account" if given.get("per_account") else ""
    return escape(f"{amounts} a {given['per']}{each}, for {' and '.join(tools) or 'all money'}")


def escalation(rungs: list[Mapping[str, Any]]) -> str:
    return ", then ".join(f"to {_plain(rung['to'], has_ids=True)} after {_plain(rung['after'])}" for rung in rungs)


def _stages(stages: list[Mapping[str, Any]]) -> str:
    return ", then ".join(map(_stage, stages))


def _stage(stage: Mapping[str, Any]) -> str:
    people = [mention(name) for name in stage["approvers"]]
    who = " or ".join(people) if stage["quorum"] == 1 else f"{stage['quorum']} of {', '.join(people)}"
    return f"{who} as {escape(stage['name'])}" if stage.get("name") else who


def _code(condition: str) -> str:
    return f"`{escape(' '.join(condition.replace('`', ' ').split()))}`"


def _plain(value: Any, has_ids: bool = False) -> str:
    match value:
        case bool() | None:
            return "on" if value else "off"
        case list():
            between = "; " if any(isinstance(item, dict) for item in value) else ", "
            return between.join(_plain(item, has_ids) for item in value) or "none"
        case dict():
            return ", ".join(f"{escape(names.of_setting(name))}: {_plain(inner)}" for name, inner in value.items())
        case str() if has_ids and SLACK_ID.fullmatch(value):
            return f"<#{value}>" if value[0] in "CG" else mention(value)
        case str() if length := LENGTH.fullmatch(value):
            return duration(timedelta(seconds=float(length[1]) * SECONDS[length[2]]))
    return escape(" ".join(str(value).split())) or "empty"
