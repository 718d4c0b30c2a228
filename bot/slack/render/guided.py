"""Guided mode's buttons and forms."""

import json
from collections.abc import Iterable
from typing import Any, NamedTuple

from bot.actions.proposals import Source, Unconfirmed
from bot.approvals.records import Request
from bot.base import money
from bot.base.catalogue.wording import Wording
from bot.orders.ledger import Balance
from bot.slack.render.blocks import Block, View, amount_box, button, field, form, plain_text, text_box
from bot.slack.render.customer_messages import line
from bot.store.columns import Thread
from graphs.desk.tools import NOTE_CHARACTERS
from graphs.desk.turn import Choice

ORDERS, REFUND, COMPLAINT, PERSON = BUTTONS = "button_orders", "button_refund", "button_complaint", "button_person"
"""Each is an action's id, and the catalogue's key for its label."""
CHANGE, WITHDRAW = "button_change", "button_withdraw"
CONFIRM = "confirm_refund"

MOST_OPTIONS, OPTION_CHARACTERS = 100, 75
REASON_CHARACTERS = 250
"""A button's value can have 2,000, and JSON takes up to six for one."""


class Offer(NamedTuple):
    """What a button carries to its click, and a form to its submission. It grants nothing: the tables do."""

    thread: Thread
    about: str
    """The order that the thread was last about, if any. For `CHANGE` and `WITHDRAW` the request, for `CONFIRM` JSON."""

    def __str__(self) -> str:
        return f"{self.thread} {self.about}"

    @classmethod
    def parse(cls, value: str) -> "Offer":
        thread, _, about = value.partition(" ")
        return cls(Thread.parse(thread), about)


def buttons(say: Wording, offer: Offer, actions: Iterable[str] = BUTTONS) -> Block:
    return {"type": "actions", "elements": [button(action, say(action), str(offer)) for action in actions]}


def request_buttons(say: Wording, thread: Thread, request: Request) -> Block:
    return buttons(say, Offer(thread, request.id), [CHANGE, WITHDRAW] if request.refund else [WITHDRAW])


def confirmation(say: Wording, source: Source, unconfirmed: Unconfirmed) -> list[Block]:
    """Offer a refund that an agent has proposed, so that one press asks for it."""
    proposal, amount = unconfirmed.proposal, money.show(unconfirmed.proposal.amount, unconfirmed.currency)
    what = {"request_id": proposal.replaces} if proposal.replaces else {"order_id": proposal.order_id}
    choice = Choice(
        tool="change_refund" if proposal.replaces else "apply_refund",
        args=what | {"amount": str(proposal.amount), "reason": proposal.reason[:REASON_CHARACTERS]},
    )
    about = json.dumps({"choice": choice, "once": f"{source.asked_in[-1]} {proposal.order_id}"}, ensure_ascii=False)
    confirm = button(
        CONFIRM, say("confirm_button", amount=amount)[:OPTION_CHARACTERS], str(Offer(source.thread, about))
    )
    person = button(PERSON, say(PERSON), str(Offer(source.thread, proposal.order_id)))
    question = line(say, "confirm_refund", amount=amount, order=proposal.order_id)
    return [question, {"type": "actions", "elements": [confirm, person]}]


def refund_form(say: Wording, offer: Offer, balances: list[Balance]) -> View:
    """Its fields are named like the arguments of `apply_refund`. The amount is never filled in for the customer."""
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
