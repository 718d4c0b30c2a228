"""Notifications for a customer, or for whoever started a workflow. Each is worded in its `language`."""

from collections.abc import Mapping
from dataclasses import field
from datetime import datetime
from typing import Any

from bot.base.catalogue.wording import Language, Wording
from bot.base.notifications import Notification
from bot.base.thread import Thread

ORDERS, REFUND, COMPLAINT, PERSON = MENU = "button_orders", "button_refund", "button_complaint", "button_person"
CHANGE, WITHDRAW = "button_change", "button_withdraw"
"""Each is a button's action, and the catalogue's key for its label."""

CARRIED_CHARACTERS = 250
"""Of a text that a button carries. Its value can have 2,000, and JSON takes up to six for one."""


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
    filled_in: Mapping[str, str | None] = field(default_factory=dict)
    """What their forms open with: `amount` and `text`, and an `order` of None if the customer must choose it."""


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

    @property
    def confirmation(self) -> dict[str, Any]:
        """The choice that confirms it, and the key by which that counts only once."""
        what = {"request_id": self.replaces} if self.replaces else {"order_id": self.order_id}
        arguments = what | {"amount": self.amount, "reason": self.reason[:CARRIED_CHARACTERS]}
        choice = {"tool": "change_refund" if self.replaces else "apply_refund", "args": arguments}
        return {"choice": choice, "once": f"{self.asked_in} {self.order_id}"}


class Feedback(Notification):
    """Thumbs up and down, under the answer to a question."""

    language: Language
    thread: Thread
    question: str


class PersonWillWrite(Notification):
    language: Language
    person: str
    directly: bool = True


class RatingAsked(Notification):
    language: Language
    ticket: str
