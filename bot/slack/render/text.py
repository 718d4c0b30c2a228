"""Slack's markup, in both directions."""

import re
from collections.abc import Iterable
from datetime import UTC, datetime, timedelta
from urllib.parse import quote
from xml.sax import saxutils

from bot.base.people import is_group
from bot.config.values import SECONDS
from bot.store.columns import Thread

TOKEN = re.compile(r"<([^<>|]*)(?:\|([^<>]*))?>")

escape = saxutils.escape
"""Slack's three special characters are XML's."""


def as_typed(text: str, bot_user: str = "") -> str:
    """What a person typed, from what Slack made of it."""

    def unwrap(token: re.Match[str]) -> str:
        target, label = token[1], token[2]
        if target == f"@{bot_user}":
            return "@Signoff"
        if target.startswith(("@", "!", "#")):
            return ("#" if target[0] == "#" else "@") + (label or target[1:]).lstrip("@")
        # Slack makes links of bare addresses and numbers. Only a label of the writer's own hides anything.
        return f"{label} ({target})" if label and label not in target else label or target

    return saxutils.unescape(TOKEN.sub(unwrap, text)).strip()


def mention(user_or_group: str) -> str:
    return f"<!subteam^{user_or_group}>" if is_group(user_or_group) else f"<@{user_or_group}>"


def mentions(names: Iterable[str]) -> str:
    return ", ".join(map(mention, names))


def moment(at: datetime, between: str = " at ") -> str:
    """Shown in each reader's own time zone and language. `between` is what joins the day and the time."""
    fallback = f"{at.astimezone(UTC):%Y-%m-%d %H:%M} UTC"
    return f"<!date^{int(at.timestamp())}^{{date_short_pretty}}{between}{{time}}|{fallback}>"


def duration(length: timedelta) -> str:
    seconds = max(round(length.total_seconds()), 1)
    unit = next(unit for unit in "dhms" if seconds % SECONDS[unit] == 0)
    count, name = seconds // SECONDS[unit], {"d": "day", "h": "hour", "m": "minute", "s": "second"}[unit]
    return f"{count} {name}{'' if count == 1 else 's'}"


def rough_duration(length: timedelta) -> str:
    seconds = length.total_seconds()
    if seconds < 60:
        return f"{seconds:.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 90 * 60 else f"{seconds / 3600:.1f} h"


def link(url: str | None, label: str) -> str:
    if not url or len(url) > 500:
        return escape(label)
    return f"<{escape(quote(url, safe=':/?#@!$&()*+,;=%'))}|{escape(label)}>"


def thread_link(workspace_url: str, thread: Thread, label: str = "this thread") -> str:
    if thread.is_direct:
        return "a direct message"  # which nobody else can open
    return f"<{workspace_url}archives/{thread.channel}/p{thread.ts.replace('.', '')}|{label}>"
