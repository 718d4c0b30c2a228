"""Guided mode's forms, and what its buttons carry."""

import json
from collections.abc import Mapping
from typing import Any, NamedTuple

from bot.base.catalogue.wording import Wording
from bot.base.notifications.to_customer import CHANGE, COMPLAINT, REFUND
from bot.base.thread import Thread
from bot.orders.ledger import Balance
from bot.slack.render.blocks import Block, View, amount_box, field, form, plain_text, text_box
from graphs.desk.tools import NOTE_CHARACTERS

CONFIRM, FEEDBACK = "confirm_refund", "feedback"

MOST_OPTIONS, OPTION_CHARACTERS = 100, 75


class Carried(NamedTuple):
    """The value that a button carries to its click, and a form to its submission. It grants nothing: the tables do."""

    thread: Thread
    about: str
    """The order that the thread was last about, if any. For `CHANGE` and `WITHDRAW` the request, for others JSON."""
    filled_in: Mapping[str, str | None] = {}

    def __str__(self) -> str:
        filled_in = f"\n{json.dumps(self.filled_in, ensure_ascii=False)}" if self.filled_in else ""
        return f"{self.thread} {self.about}{filled_in}"

    @classmethod
    def parse(cls, value: str) -> "Carried":
        value, _, filled_in = value.partition("\n")
        thread, _, about = value.partition(" ")
        return cls(Thread.parse(thread), about, json.loads(filled_in or "{}"))


def refund_form(say: Wording, carried: Carried, balances: list[Balance], chosen: str) -> View:
    """Draw the refund form, with fields named like the arguments of `apply_refund`."""
    options = {balance.order.order_id: _option(say, balance) for balance in balances}
    menu = {"type": "static_select", "placeholder": plain_text(say("form_order")), "options": list(options.values())}
    menu |= {"initial_option": options[chosen]} if chosen else {}
    order = field("order_id", say("form_order"), menu, say("form_order_hint"))
    return _form(say, REFUND, carried, order, *_amount_and_reason(say, carried))


def change_form(say: Wording, carried: Carried) -> View:
    return _form(say, CHANGE, carried, *_amount_and_reason(say, carried))


def _amount_and_reason(say: Wording, carried: Carried) -> list[Block]:
    amount = field("amount", say("form_amount"), amount_box() | _initially(carried, "amount"), say("form_amount_hint"))
    return [amount, _words(say, carried, "reason", "form_reason")]


def _words(say: Wording, carried: Carried, name: str, label: str) -> Block:
    return field(name, say(label), text_box(NOTE_CHARACTERS) | _initially(carried, "text"), say("form_private_hint"))


def _initially(carried: Carried, name: str) -> dict[str, str]:
    return {"initial_value": value} if (value := carried.filled_in.get(name)) else {}


def complaint_form(say: Wording, carried: Carried) -> View:
    return _form(say, COMPLAINT, carried, _words(say, carried, "summary", "form_complaint"))


def _form(say: Wording, action: str, carried: Carried, *fields: Block) -> View:
    cancel = {"close": plain_text(say("button_cancel"))}
    return form(action, say(action), say("button_send"), str(carried), *fields) | cancel


def _option(say: Wording, balance: Balance) -> dict[str, Any]:
    order, left = balance.order, " " + say("form_order_option", amount=balance.show(balance.left))
    label = f"{order.order_id} {order.items}" if order.items else order.order_id
    return {"text": plain_text(label[: OPTION_CHARACTERS - len(left)] + left), "value": order.order_id}
