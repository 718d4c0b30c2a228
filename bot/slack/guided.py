"""Guided mode's buttons and forms."""

from collections.abc import Iterable
from typing import Any, NamedTuple

from bot.catalogue.wording import Wording
from bot.orders.ledger import Balance
from bot.slack.blocks import Block, View, button, field, form, plain_text, text_box
from bot.store.columns import Thread
from graphs.desk.tools import NOTE_CHARACTERS

ORDERS, REFUND, COMPLAINT, PERSON = BUTTONS = "button_orders", "button_refund", "button_complaint", "button_person"
"""Each is an action's id, and the catalogue's key for its label."""

MOST_OPTIONS, OPTION_CHARACTERS = 100, 75


class Offer(NamedTuple):
    """What a button carries to its click, and a form to its submission. It grants nothing: the tables do."""

    thread: Thread
    order_id: str
    """The order that the thread was last about, if any."""

    def __str__(self) -> str:
        return f"{self.thread} {self.order_id}"

    @classmethod
    def parse(cls, value: str) -> "Offer":
        thread, _, order_id = value.partition(" ")
        return cls(Thread.parse(thread), order_id)


def buttons(say: Wording, offer: Offer, actions: Iterable[str] = BUTTONS) -> Block:
    return {"type": "actions", "elements": [button(action, say(action), str(offer)) for action in actions]}


def refund_form(say: Wording, offer: Offer, balances: list[Balance]) -> View:
    """Its fields are named like the arguments of `apply_refund`. The amount is never filled in for the customer."""
    options = {balance.order.order_id: _option(say, balance) for balance in balances}
    menu = {"type": "static_select", "placeholder": plain_text(say("form_order")), "options": list(options.values())}
    if len(options) == 1 or offer.order_id in options:
        menu["initial_option"] = options.get(offer.order_id) or _option(say, balances[0])
    amount = {"type": "number_input", "is_decimal_allowed": True}
    return _form(
        say,
        REFUND,
        offer,
        field("order_id", say("form_order"), menu, say("form_order_hint")),
        field("amount", say("form_amount"), amount, say("form_amount_hint")),
        field("reason", say("form_reason"), text_box(NOTE_CHARACTERS), say("form_private_hint")),
    )


def complaint_form(say: Wording, offer: Offer) -> View:
    what = field("summary", say("form_complaint"), text_box(NOTE_CHARACTERS), say("form_private_hint"))
    return _form(say, COMPLAINT, offer, what)


def _form(say: Wording, action: str, offer: Offer, *fields: Block) -> View:
    cancel = {"close": plain_text(say("button_cancel"))}
    return form(action, say(action), say("button_send"), str(offer), *fields) | cancel


def _option(say: Wording, balance: Balance) -> dict[str, Any]:
    order_id, left = balance.order.order_id, " " + say("form_order_option", amount=balance.show(balance.left))
    return {"text": plain_text(order_id[: OPTION_CHARACTERS - len(left)] + left), "value": order_id}
