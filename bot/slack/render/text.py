"""Writing Slack's markup."""

from collections.abc import Iterable, Mapping
from datetime import UTC, datetime, timedelta
from typing import Any
from urllib.parse import quote
from xml.sax import saxutils

from bot.base.people import is_group
from bot.base.thread import Thread
from bot.config.values import SECONDS

PEOPLE = frozenset(
    [
        "admin",
        "admins",
        "customer",
        "deputy",
        "linked",
        "needed_later",
        "people",
        "person",
        "requester",
        "whom",
        "writer",
    ]
)

escape = saxutils.escape
"""Slack's three special characters are XML's."""


def mention(user_or_group: str) -> str:
    return f"<!subteam^{user_or_group}>" if is_group(user_or_group) else f"<@{user_or_group}>"


def mentions(names: Iterable[str]) -> str:
    return ", ".join(map(mention, names))


def customer_of(user: str, account: str | None) -> str:
    """Name a customer, and the account for which they speak, if any."""
    return f"{mention(user)} of {escape(account)}" if account else mention(user)


def moment(at: datetime, between: str = " at ") -> str:
    """Write a time that Slack shows in each reader's own time zone and language. `between` joins the day and time."""
    fallback = f"{at.astimezone(UTC):%Y-%m-%d %H:%M} UTC"
    return f"<!date^{int(at.timestamp())}^{{date_short_pretty}}{between}{{time}}|{fallback}>"


def duration(length: timedelta) -> str:
    seconds = max(round(length.total_seconds()), 1)
    unit = next(unit for unit in "dhms" if seconds % SECONDS[unit] == 0)
    count, name = seconds // SECONDS[unit], {"d": "day", "h": "hour", "m": "minute", "s": "second"}[unit]
    return f"{count} {name}{'' if count == 1 else 's'}"


def link(url: str | None, label: str) -> str:
    if not url or len(url) > 500:
        return escape(label)
    return f"<{escape(quote(url, safe=':/?#@!$&()*+,;=%'))}|{escape(label)}>"


def thread_link(workspace_url: str, thread: Thread, label: str = "this thread") -> str:
    if thread.is_direct:
        return "a direct message"  # which nobody else can open
    return f"<{address_of(workspace_url, thread)}|{label}>"


def address_of(workspace_url: str, thread: Thread) -> str:
    return f"{workspace_url}archives/{thread.channel}/p{thread.ts.replace('.', '')}"


def in_markup(values: Mapping[str, Any], workspace_url: str = "") -> dict[str, str]:
    """Write each value of a notification or a refusal as Slack shows it. People are known by the field's name."""

    def show(name: str, value: Any) -> str:
        if name in ("customer", "requester"):
            return customer_of(value, values.get("account"))
        if name in PEOPLE:
            return mentions(dict.fromkeys([value] if isinstance(value, str) else value))
        if isinstance(value, Thread):
            return thread_link(workspace_url, value)
        if isinstance(value, (datetime, timedelta)):
            return moment(value) if isinstance(value, datetime) else duration(value)
        return escape(str(value))

    return {name: show(name, value) for name, value in values.items()}
