"""What a card shows of anything but a refund or a change of config. Approvers are always shown all of it."""

import json
from collections.abc import Mapping

from bot.approvals.records import Request
from bot.slack.render.blocks import SECTION_CHARACTERS, Block, marked, plain, small, whole
from bot.slack.render.text import escape
from bot.store.outbox import Content

CARD_CHARACTERS = 5000
"""For all the texts together. Slack takes about 13,000 in a message, and the remarks need room."""
OPENING_CHARACTERS = 500


def texts(request: Request, written: Mapping[str, str]) -> dict[str, str]:
    """By heading."""
    if request.refund or request.terms.changes:
        return {}
    value, notes = json.loads(written.get("requested", '"(erased)"')), json.loads(written.get("notes", "{}"))
    heading = "It asks" if request.is_plain else "With exactly these arguments"
    if (
        isinstance(value, dict)
        and len(value) == 1
        and isinstance(only := next(iter(value.values())), str)
        and only.strip()
    ):
        heading, value = f"{'The' if request.is_plain else 'With exactly this'} {next(iter(value))[:100]}", only
    shown = {heading: _as_text(value)} | {title: note for title, note in notes.items() if title != heading}
    return shown | ({"With this answer": _as_text(json.loads(written["answer"]))} if "answer" in written else {})


def _as_text(value: object) -> str:
    """Several values are shown as JSON, so that none can pose as another."""
    return value if isinstance(value, str) and value.strip() else json.dumps(value, ensure_ascii=False)


def on_card(request: Request, written: Mapping[str, str]) -> list[Block]:
    everything, blocks = texts(request, written), []
    for heading, text in everything.items():
        blocks.append(marked(f"*{escape(heading)}*"))
        if _fits(text, everything):
            blocks.append(plain(text))
        else:
            blocks += [
                plain(f"{text[:OPENING_CHARACTERS]}…"),
                small("*That is only the start.* All of it is in this card's thread."),
            ]
    return blocks


def too_long_for_card(request: Request, written: Mapping[str, str]) -> list[Content]:
    everything = texts(request, written)
    long = ((heading, text) for heading, text in everything.items() if not _fits(text, everything))
    return [content for heading, text in long for content in whole(text, marked(f"*{escape(heading)}*"))]


def all_fit(request: Request, written: Mapping[str, str]) -> bool:
    everything = texts(request, written)
    return all(_fits(text, everything) for text in everything.values())


def _fits(text: str, everything: Mapping[str, str]) -> bool:
    return len(text) <= min(SECTION_CHARACTERS, CARD_CHARACTERS // len(everything))
