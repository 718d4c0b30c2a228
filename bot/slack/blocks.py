"""Block Kit. Whatever a customer, an approver or a model wrote goes through `plain`, and so stays text."""

import textwrap
from typing import Any

from bot.slack.text import escape
from bot.store.outbox import Content

Block = dict[str, Any]

SECTION_CHARACTERS = 3000


def plain_text(text: str) -> dict[str, Any]:
    return {"type": "plain_text", "text": _fit(text), "emoji": True}


def mrkdwn(text: str) -> dict[str, Any]:
    # Without verbatim, Slack makes a bare @here or address live.
    return {"type": "mrkdwn", "text": _fit(text), "verbatim": True}


def plain(text: str) -> Block:
    return {"type": "section", "text": plain_text(text)}


def marked(text: str) -> Block:
    """For Signoff's own words. Values from the records must be escaped."""
    return {"type": "section", "text": mrkdwn(text)}


def small(text: str) -> Block:
    return {"type": "context", "elements": [mrkdwn(text)]}


def message(*blocks: Block) -> Content:
    """A message whose `text`, which notifications and screen readers use, repeats its sections."""
    texts = [block["text"] for block in blocks if block["type"] == "section"]
    lines = (text["text"] if text["type"] == "mrkdwn" else escape(text["text"]) for text in texts)
    return {"text": "\n".join(lines), "blocks": list(blocks)}


def note(text: str) -> Content:
    """A message that is only Signoff's own words."""
    return message(marked(text))


def split_into_messages(text: str, closing: list[Block]) -> list[Content]:
    """Text of any length as messages that Slack takes, with `closing` at the end of the last."""
    parts = textwrap.wrap(text, SECTION_CHARACTERS, expand_tabs=False, replace_whitespace=False, break_on_hyphens=False)
    last = [*map(plain, parts[-1:]), *closing]
    return [*(message(plain(part)) for part in parts[:-1]), *([message(*last)] if last else [])]


def _fit(text: str) -> str:
    return text if len(text) <= SECTION_CHARACTERS else text[: SECTION_CHARACTERS - 1] + "…"
