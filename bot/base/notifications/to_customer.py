"""Notifications for a customer, or for whoever started a workflow. Each is worded in its `language`."""

from collections.abc import Mapping
from dataclasses import field
from datetime import datetime

from bot.base.catalogue.wording import Language, Wording
from bot.base.notifications import Notification
from bot.base.thread import Thread

ORDERS, REFUND, COMPLAINT, PERSON = MENU = "button_orders", "button_refund", "button_complaint", "button_person"
CHANGE, WITHDRAW = "button_change", "button_withdraw"
"""Each is a button's action, and the catalogue's key for its label."""


class Line(Notification):
    """One of the catalogue's messages."""

    language: Language
    key: str
    values: Mapping[str, str] = field(default_factory=dict)


def line(say: Wording, key: str, /, **values: str) -> Line:
    return Line(say.language, key, values)


class Records(Notification):
    """Statements from the ledger. Only this is drawn as “From our records”, so a model can't produce that."""

    language: Language
    lines: list[str]


class Expectation(Notification):
    language: Language
    answer_by: datetime
    back_at: datetime | None
    """When business hours begin again, if they are over."""


class Sources(Notification):
    language: Language
    links: dict[str, str | None]
    """By the article's title."""


class Buttons(Notification):
    language: Language
    thread: Thread
    about: str
    """The order that the thread was last about, if any. For `CHANGE` and `WITHDRAW`, the request."""
    actions: tuple[str, ...] = MENU


class RefundOffer(Notification):
    """A refund that an agent has proposed, which one press asks for."""

    language: Language
    thread: Thread
    asked_in: str
    order_id: str
    amount: str
    currency: str
    reason: str
    replaces: str | None


class PersonWillWrite(Notification):
    language: Language
    person: str


class RatingAsked(Notification):
    language: Language
    ticket: str
