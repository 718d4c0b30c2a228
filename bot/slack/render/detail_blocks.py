"""A request's arguments and notes, as its card shows them."""

import json
import re
from collections.abc import Iterator, Mapping

from bot.approvals import details
from bot.approvals.request import Request
from bot.slack.render.blocks import Block, marked, plain, small
from bot.slack.render.rich_text import Element, code, rich_text, section, text
from bot.slack.render.text import escape

OPENING_CHARACTERS = 500
MOST_FIELDS = 30
DIFF = re.compile(r"(?:[-+] .*(?:\n|$))+|(?s:(?:diff |--- |@@ ).*)")
PLAIN_NAME = re.compile(r"[^\W_]+(?:_[^\W_]+)*")


def draw(request: Request, written: Mapping[str, str]) -> list[Block]:
    everything, blocks = details.of(request, written), []
    for place, (heading, value) in enumerate(details.values_of(request, written).items()):
        shown = everything[heading]
        blocks.append(marked(f"*{escape(heading)}*"))
        if not details.fits(shown, everything):
            rest = small("*That is only the start.* All of it is in this card's thread.")
            blocks += [plain(f"{shown[:OPENING_CHARACTERS]}…"), rest]
        elif value and isinstance(value, (dict, list)):
            fields = list(_fields(value, ()))
            blocks.append(rich_text(*(_labelled(fields) if len(fields) <= MOST_FIELDS else [code(shown)])))
        else:
            # The first text is what is being approved, and there such lines are more often a list.
            is_diff = DIFF.fullmatch(shown) and (place or not shown.startswith("- "))
            blocks.append(rich_text(code(shown)) if is_diff else plain(shown))
    return blocks


def _fields(value: object, path: tuple[str, ...]) -> Iterator[tuple[str, object]]:
    """Yield each plain value in a structure, with a label that gives its path."""
    if value and isinstance(value, dict):
        for name, inner in value.items():
            label = name[:1].upper() + name[1:].replace("_", " ") if PLAIN_NAME.fullmatch(name) else json.dumps(name)
            yield from _fields(inner, (*path, label))
    elif value and isinstance(value, list):
        for number, inner in enumerate(value, 1):
            yield from _fields(inner, (*path, str(number)))
    else:
        yield " › ".join(label[:60] for label in path), value


def _labelled(fields: list[tuple[str, object]]) -> Iterator[Element]:
    """Draw fields. Only a label is bold, and a value of several lines is boxed, so that none can pose as another."""
    for label, value in fields:
        if not isinstance(value, str) or not value.strip():
            yield section(
                text(f"{label}: ", bold=True), text(_in_words(value), italic=not isinstance(value, int | float))
            )
        elif value.isprintable():
            yield section(text(f"{label}: ", bold=True), text(value))
        else:
            yield from (section(text(f"{label}:", bold=True)), code(value))


def _in_words(value: object) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    return str(value) if isinstance(value, int | float) else "none" if value is None else "empty"
