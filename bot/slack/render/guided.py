"""Guided mode's forms, and what its buttons carry."""

from typing import Any, NamedTuple

from bot.base.catalogue.wording import Wording
from bot.base.notifications.to_customer import CHANGE, COMPLAINT, REFUND
from bot.base.thread import Thread
from bot.orders.ledger import Balance
from bot.slack.render.blocks import Block, View, amount_box, field, form, plain_text, text_box
from graphs.desk.tools import NOTE_CHARACTERS

CONFIRM = "confirm_refund"

MOST_OPTIONS, OPTION_CHARACTERS = 100, 75


class Offer(NamedTuple):
    """The value that a button carries to its click, and a form to its submission. It grants nothing: the tables do."""

    thread: Thread
    about: str
    """The order that the thread was last about, if any. For `CHANGE` and `WITHDRAW` the request, for `CONFIRM` JSON."""

    def __str__(self) -> str:
        return f"{self.thread} {self.about}"

    @classmethod
    def parse(cls, value: str) -> "Offer":
        thread, _, about = value.partition(" ")
        return cls(Thread.parse(thread), about)


def refund_form(say: Wording, offer: Offer, balances: list[Balance]) -> View:
    """Draw the refund form, with fields named like the arguments of `apply_refund`. The amount is never prefilled."""
    options = {balance.order.order_id: _option(say, balance) for balance in balances}
    menu = {"type": "static_select", "placeholder": plain_text(say("form_order")), "options": list(options.values())}
    if len(options) == 1 or offer.about in options:
        menu["initial_option"] = options.get(offer.about) or _option(say, balances[0])
    return _form(
        say, REFUND, offer, field("order_id", say("form_order"), menu, say("form_order_hint")), *_amount_and_reason(say)
    )


def change_form(say: Wording, offer: Offer) -> View:
    return _form(say, CHANGE, offer, *_amount_and_reason(say))


def _amount_and_reason(say: Wording) -> list[Block]:
    return [
        field("amount", say("form_amount"), amount_box(), say("form_amount_hint")),
        field("reason", say("form_reason"), text_box(NOTE_CHARACTERS), say("form_private_hint")),
    ]


def complaint_form(say: Wording, offer: Offer) -> View:
    what = field("summary", say("form_complaint"), text_box(NOTE_CHARACTERS), say("form_private_hint"))
    return _form(say, COMPLAINT, offer, what)


def _form(say: Wording, action: str, offer: Offer, *fields: Block) -> View:
    cancel = {"close": plain_text(say("button_cancel"))}
    return form(action, say(action), say("button_send"), str(offer), *fields) | cancel


def _option(say: Wording, balance: Balance) -> dict[str, Any]:
    order_id, left = balance.order.order_id, " " + say("form_order_option", amount=balance.show(balance.left))
    return {"text": plain_text(order_id[: OPTION_CHARACTERS - len(left)] + left), "value": order_id}
