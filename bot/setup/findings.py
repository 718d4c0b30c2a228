"""What the doctor's checks come to."""

from collections.abc import Callable
from typing import Literal, NamedTuple

from bot.base.errors import SignoffError

Result = tuple[Literal["ok", "note"], str]


class Finding(NamedTuple):
    verdict: Literal["ok", "note", "FAIL"]
    subject: str
    detail: str


def ok(detail: str) -> Result:
    return "ok", detail


def note(detail: str) -> Result:
    """Worth knowing, but it keeps nothing from working."""
    return "note", detail


def attempt(subject: str, check: Callable[[], Result]) -> Finding:
    """A check that fails raises what is wrong, with the fix."""
    try:
        verdict, detail = check()
    except SignoffError as error:
        return Finding("FAIL", subject, str(error))
    return Finding(verdict, subject, detail)
