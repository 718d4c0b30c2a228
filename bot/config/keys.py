"""A config as flat keys with their values in text, which is how changes to it are found, stored and announced."""

import json
from collections.abc import Iterator, Mapping
from decimal import Decimal
from typing import Any, NamedTuple

from bot.config.desk import Agent, shipped
from bot.config.schema import Config

APPROVERS, BARRED, PAUSED = "approvals.approvers", "approvals.barred", "approvals.paused"
THRESHOLD = "approvals.refunds_over."
"""Followed by a currency."""

LIMITS = ("refunds_over", "auto_refunds_per_day")
NUMBERED = ("policies", "budgets", "routing.rules")


class Change(NamedTuple):
    key: str
    old: str | None
    new: str | None


def as_text(value: object) -> str:
    return f"{value.normalize():f}" if isinstance(value, Decimal) else json.dumps(value, ensure_ascii=False)


def flatten(config: Config, only_written: bool = False) -> dict[str, str]:
    tree = config.model_dump(mode="json", exclude_none=True, exclude_unset=only_written)
    for name in tree["approvals"].keys() & LIMITS:
        tree["approvals"][name] = config.by_currency(getattr(config.approvals, name))
    for stored, budget in zip(tree.get("budgets", ()), config.budgets, strict=True):
        stored["amount"] = {code: as_text(most) for code, most in config.by_currency(budget.amount).items()}
    # Or else a release that rewords a prompt would be announced as the team's change.
    for name, ours in shipped()["agents"].items():
        as_shipped, agent = Agent(**ours).model_dump(mode="json"), tree.get("agents", {}).get(name, {})
        for key in [key for key, value in agent.items() if value == as_shipped[key]]:
            del agent[key]
    return dict(_leaves("", tree))


def _leaves(key: str, value: Any) -> Iterator[tuple[str, str]]:
    if key in NUMBERED:
        yield from ((f"{key}[{number}]", as_text(item)) for number, item in enumerate(value, 1))
    elif isinstance(value, dict):
        for name, inner in value.items():
            yield from _leaves(f"{key}.{name}".lstrip("."), inner)
    else:
        yield key, as_text(value)


def with_values(config: Config, values: Mapping[str, str]) -> Config:
    """Return the config with these values for all the keys that Slack can change."""
    limits = {key.removeprefix(THRESHOLD): Decimal(text) for key, text in values.items() if key.startswith(THRESHOLD)}
    approvers, barred, paused = (json.loads(values[key]) for key in (APPROVERS, BARRED, PAUSED))
    approvers = approvers or config.admins  # the file has taken out some, and Slack the rest
    changed = {"approvers": tuple(approvers), "barred": tuple(barred), "paused": paused, "refunds_over": limits}
    return config.replacing(approvals=config.approvals.model_copy(update=changed))
