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
    """Return a result that is worth knowing, but keeps nothing from working."""
    return "note", detail


def attempt(subject: str, check: Callable[[], Result]) -> Finding:
    """Run a check and return its finding. A check fails by raising `SignoffError` with what is wrong and the fix."""
    try:
        verdict, detail = check()
    except SignoffError as error:
        return Finding("FAIL", subject, str(error))
    return Finding(verdict, subject, detail)
