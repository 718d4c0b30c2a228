"""What approvers are shown of a request's arguments. They are always shown all of it, on the card or under it."""

import json
from collections.abc import Mapping

from bot.approvals.request import Request
from bot.base.notifications import SECTION_CHARACTERS, Heading, Notification, in_messages

CARD_CHARACTERS = 5000
"""For all the texts together. Slack takes about 13,000 in a message, and the comments need room."""


def of(request: Request, written: Mapping[str, str]) -> dict[str, str]:
    """Return the texts that approvers are shown of a request, by heading."""
    return {heading: as_text(value) for heading, value in values_of(request, written).items()}


def values_of(request: Request, written: Mapping[str, str]) -> dict[str, object]:
    if not request.shows_arguments:
        return {}
    value, notes = json.loads(written.get("requested", '"(erased)"')), json.loads(written.get("notes", "{}"))
    heading = "It asks" if request.is_question else "With exactly these arguments"
    if (
        isinstance(value, dict)
        and len(value) == 1
        and isinstance(only := next(iter(value.values())), str)
        and only.strip()
    ):
        heading, value = f"{'The' if request.is_question else 'With exactly this'} {next(iter(value))[:100]}", only
    shown = {heading: value} | {title: note for title, note in notes.items() if title != heading}
    return shown | ({"With this answer": json.loads(written["answer"])} if "answer" in written else {})


def as_text(value: object) -> str:
    """Return a text as it is, and anything else as JSON, so that none of several values can pose as another."""
    return value if isinstance(value, str) and value.strip() else json.dumps(value, ensure_ascii=False)


def too_long_for_card(request: Request, written: Mapping[str, str]) -> list[list[Notification]]:
    everything = of(request, written)
    long = ((heading, text) for heading, text in everything.items() if not fits(text, everything))
    return [message for heading, text in long for message in in_messages(text, Heading(heading))]


def all_fit(request: Request, written: Mapping[str, str]) -> bool:
    everything = of(request, written)
    return all(fits(text, everything) for text in everything.values())


def fits(text: str, everything: Mapping[str, str]) -> bool:
    return len(text) <= min(SECTION_CHARACTERS, CARD_CHARACTERS // len(everything))
