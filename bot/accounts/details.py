"""Reading what a person says of an account, whether in a file's cell, a form or a command."""

import re
import unicodedata
from collections.abc import Callable, Mapping
from typing import Any, get_args

from bot.accounts.accounts import Mode
from bot.base.people import EMAIL
from bot.base.sheet import NOT_UTF_8

NAME_CHARACTERS, MOST_EMAILS = 100, 100
NONE = "none"
"""Takes a detail away. An empty cell leaves it as it is."""


class BadDetail(Exception):
    def __init__(self, detail: str, problem: str) -> None:
        super().__init__(problem)
        self.detail = detail


def _name(typed: str) -> str:
    if len(name := " ".join(typed.split())) > NAME_CHARACTERS:
        raise ValueError(f"isn't a name of up to {NAME_CHARACTERS} characters")
    if not name.isprintable():
        raise ValueError("has an invisible character in it. Type the name again")
    return name


def _slack_id(prefixes: str, what: str) -> Callable[[str], str]:
    """Make a reader of an id, bare or in a link or a mention. Unless it is in capitals, only a digit marks it."""

    def read(typed: str) -> str:
        in_link = re.fullmatch(rf"(?:https://\S+/|<[@#])([{prefixes}][A-Z0-9]{{2,20}})(?:[/?|>].*)?", typed)
        bare = typed.upper() if re.search(r"\d", typed) else typed
        if not (in_link or re.fullmatch(rf"[{prefixes}][A-Z0-9]{{2,20}}", bare)):
            raise ValueError(f"isn't the id of {what}")
        return in_link[1] if in_link else bare

    return read


def _emails(typed: str) -> list[str]:
    bracketed = re.sub(r"[^,;|@<>\n]{0,200}<(?:mailto:)?([^<>|]*)(?:\|[^<>]*)?>", r" \1 ", typed.lower())
    emails = sorted(set(filter(None, re.split(r"[\s,;|]+", bracketed))))
    if len(emails) > MOST_EMAILS:
        raise ValueError(f"has over {MOST_EMAILS} addresses")
    if not all(len(email) <= 254 and EMAIL.fullmatch(email) and email.isprintable() for email in emails):
        raise ValueError("isn't a list of whole email addresses, such as billing@acme.example; ap@acme.example")
    return emails


def _stripe_customer(typed: str) -> str:
    if not (found := re.fullmatch(r"(?:https://\S+/)?(cus_\w{1,100})/?", typed, re.ASCII)):
        raise ValueError("isn't the id of a Stripe customer, which begins with cus_")
    return found[1]


def _tier(typed: str) -> str:
    if not re.fullmatch(r"\w[\w +.-]{0,39}", tier := " ".join(typed.lower().split())):
        raise ValueError("isn't a tier. Write a word or two, such as enterprise")
    return tier


def _mode(typed: str) -> str:
    if typed.lower() not in get_args(Mode):
        raise ValueError("isn't a mode. Write answer or draft")
    return typed.lower()


READERS: dict[str, Callable[[str], Any]] = {
    "name": _name,
    "channel": _slack_id("CG", "a channel. Slack shows it at the foot of the channel's details"),
    "organisation": _slack_id("TE", "an organisation, which begins with T or E. Leave it out, and Slack is asked"),
    "emails": _emails,
    "stripe_customer": _stripe_customer,
    "tier": _tier,
    "owner": _slack_id("UW", "a person. In Slack, open their profile and choose Copy member ID"),
    "mode": _mode,
}
WITHOUT: dict[str, Any] = {"organisation": "", "emails": [], "stripe_customer": None, "tier": None, "owner": None}


def read(typed: Mapping[str, str]) -> dict[str, Any]:
    """Return the details that are filled in, or raise `BadDetail`."""
    details = {}
    for name, cell in typed.items():
        try:
            if len(cell) > 254 * MOST_EMAILS:
                raise ValueError("is too long")
            if "\ufffd" in (cell := unicodedata.normalize("NFKC", cell).strip()):
                raise ValueError(NOT_UTF_8)
            if cell:
                details[name] = WITHOUT[name] if cell.lower() == NONE and name in WITHOUT else READERS[name](cell)
        except ValueError as error:
            raise BadDetail(name, f"“{cell[:40]}” {error}") from None
    return details
