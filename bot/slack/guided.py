"""Guided mode's buttons and forms."""

from typing import Any, NamedTuple

from bot.orders.ledger import Balance
from bot.slack.blocks import Block, View, button, field, form, plain_text, text_box
from bot.store.columns import Thread
from graphs.desk.tools import NOTE_CHARACTERS

ORDERS, REFUND, COMPLAINT, PERSON = "guided_orders", "guided_refund", "guided_complaint", "guided_person"
LABELS = {ORDERS: "My orders", REFUND: "Request a refund", COMPLAINT: "Make a complaint", PERSON: "Talk to a person"}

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


def buttons(offer: Offer) -> Block:
    return {"type": "actions", "elements": [button(action, label, str(offer)) for action, label in LABELS.items()]}


def refund_form(offer: Offer, balances: list[Balance]) -> View:
    """Its fields are named like the arguments of `apply_refund`. The amount is never filled in for the customer."""
    options = {balance.order.order_id: _option(balance) for balance in balances}
    menu = {"type": "static_select", "placeholder": plain_text("Choose an order"), "options": list(options.values())}
    if len(options) == 1 or offer.order_id in options:
        menu["initial_option"] = options.get(offer.order_id) or _option(balances[0])
    amount = {"type": "number_input", "is_decimal_allowed": True}
    return form(
        REFUND,
        LABELS[REFUND],
        "Send",
        str(offer),
        field("order_id", "Order", menu, "For an older order, write its number in the thread first."),
        field("amount", "Amount", amount, "In the order's currency. The order and amount will show in the thread."),
        field("reason", "Reason", text_box(NOTE_CHARACTERS), "This isn't posted in the thread."),
    )


def complaint_form(offer: Offer) -> View:
    what = field("summary", "What went wrong?", text_box(NOTE_CHARACTERS), "This isn't posted in the thread.")
    return form(COMPLAINT, LABELS[COMPLAINT], "Send", str(offer), what)


def _option(balance: Balance) -> dict[str, Any]:
    order_id, left = balance.order.order_id, f" (up to {balance.show(balance.left)})"
    return {"text": plain_text(order_id[: OPTION_CHARACTERS - len(left)] + left), "value": order_id}
