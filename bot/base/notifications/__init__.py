"""What the domain has to tell people. It queues these in the outbox, and Slack's layer draws them when they are sent.

A message is a list of notifications. They hold values and plain text, and never markup. An unsent one may outlast a
release, so a class's name and its fields are part of the stored format.
"""

import re
from collections.abc import Collection
from dataclasses import dataclass
from functools import cache
from typing import Any, ClassVar, dataclass_transform

from pydantic import TypeAdapter

SECTION_CHARACTERS, TEXTS_PER_MESSAGE = 3000, 4
"""What Slack takes in one section, and in one message."""

LINK = re.compile(r"""https?://(?:[^\s<>()\[\]"'`|\\，。]|\([\w%-]{0,100}\)){1,2000}""", re.IGNORECASE)
FENCE = re.compile(r"^ {0,3}```", re.MULTILINE)


@dataclass_transform(frozen_default=True)
class Notification:
    """One part of a message. Each subclass is made a frozen dataclass."""

    TYPES: ClassVar[dict[str, type["Notification"]]] = {}

    def __init_subclass__(cls) -> None:
        Notification.TYPES[cls.__name__] = dataclass(frozen=True)(cls)

    def stored(self) -> dict[str, Any]:
        return {"type": type(self).__name__, "values": _adapter(type(self).__name__).dump_python(self, mode="json")}


def load(stored: dict[str, Any]) -> Notification:
    return _adapter(stored["type"]).validate_python(stored["values"])


@cache
def _adapter(name: str) -> TypeAdapter[Notification]:
    return TypeAdapter(Notification.TYPES[name])


class Text(Notification):
    """Anybody's words, which are shown as plain text."""

    text: str


class Answer(Notification):
    """A model's, a graph's or an article's words. Of their links, only those in `trusted` are live."""

    text: str
    trusted: list[str]
    is_markdown: bool = True


class Heading(Notification):
    text: str


class Drawn(Notification):
    """A post that release 0.1.0 had drawn and not yet sent. Only a migration makes these."""

    blocks: list[dict[str, Any]]


def in_pieces(text: str) -> list[Text]:
    """Cut a text of any length into pieces, at a line break if there is one, or else at a space."""
    pieces = []
    while len(text) > SECTION_CHARACTERS:
        gaps = (text.rfind(gap, SECTION_CHARACTERS // 2, SECTION_CHARACTERS + 1) for gap in "\n ")
        cut = next((at for at in gaps if at > 0), None)
        pieces.append(text[: cut or SECTION_CHARACTERS])
        text = text[cut + 1 if cut else SECTION_CHARACTERS :]
    return [Text(piece) for piece in (*pieces, text) if piece.strip()]


def links_in(*sources: str) -> list[str]:
    return [link.rstrip(".,;:!?*_") for source in sources for link in LINK.findall(source)]


def answer_in_pieces(markdown: str, trusted: Collection[str]) -> list[Answer]:
    """Cut an answer like `in_pieces`. A block of code that is cut goes on in the next piece."""
    answers, is_in_code = [], False
    for piece in in_pieces(markdown):
        text = f"```\n{piece.text}" if is_in_code else piece.text
        answers.append(Answer(text, [link for link in dict.fromkeys(links_in(text)) if link in trusted]))
        is_in_code = len(FENCE.findall(text)) % 2 == 1
    return answers


def in_messages(text: str, *heading: Notification) -> list[list[Notification]]:
    """Put a text of any length into as few messages as hold it."""
    pieces = in_pieces(text)
    starts = range(0, len(pieces), TEXTS_PER_MESSAGE)
    return [[*(() if start else heading), *pieces[start : start + TEXTS_PER_MESSAGE]] for start in starts]
