"""A customer's buttons and forms. Each goes into the thread's inbox, like a message, and gets a turn."""

import re
from typing import NamedTuple

from pydantic import ValidationError

from bot.approvals import records
from bot.base.catalogue.wording import Wording
from bot.base.notifications import to_customer
from bot.base.people import Customer
from bot.base.thread import Thread
from bot.config.schema import Config
from bot.conversations import alerts, conversations, gaps
from bot.desk.reply import offer_of
from bot.orders import ledger
from bot.orders.book import OrderBook
from bot.orders.ledger import Balance
from bot.store import inbox, outbox
from bot.store.database import Tx
from graphs.desk.tools import ORDER_ID_CHARACTERS, ApplyRefund
from graphs.desk.turn import Choice
from graphs.refusal import Refusal


class Admitted(NamedTuple):
    customer: Customer
    """As they speak in the thread."""
    say: Wording


def admit(tx: Tx, config: Config, thread: Thread, user: Customer, even_in_takeover: bool = False) -> Admitted | None:
    """Let someone use a thread's buttons if they may now, or else tell them why not."""
    customer, say = conversations.speaker(tx, thread, user), conversations.wording(tx, config, thread)
    if customer and (even_in_takeover or not alerts.is_taken_over(tx, thread)):
        return Admitted(customer, say)
    outbox.whisper(tx, thread, user.id, to_customer.line(say, "person_has_thread" if customer else "start_your_own"))
    return None


def press(tx: Tx, config: Config, thread: Thread, user: Customer, choice: Choice, label: str, once: str) -> None:
    if admitted := admit(tx, config, thread, user, even_in_takeover=choice["tool"] == "withdraw_request"):
        _add(tx, thread, user.id, choice, admitted.say(label), once)


def submit(tx: Tx, config: Config, thread: Thread, user: Customer, choice: Choice, typed: str, once: str) -> None:
    # If a person has taken over since the form was opened, what was typed goes to them.
    if admit(tx, config, thread, user, even_in_takeover=True):
        _add(tx, thread, user.id, choice, typed, once)


def give_feedback(tx: Tx, config: Config, thread: Thread, by: Customer, question: str, has_helped: bool) -> None:
    """Take a thumbs-up or a thumbs-down. An answer that didn't help is a knowledge gap, and a person is offered."""
    if not (admitted := admit(tx, config, thread, by, even_in_takeover=True)):
        return
    user, say = by.id, admitted.say
    was_gap = gaps.forget(tx, thread, question)
    if has_helped:
        outbox.whisper(tx, thread, user, to_customer.line(say, "thanks_for_feedback"))
        return
    gaps.record(tx, thread, user, question)
    if not (was_gap or alerts.going_on(tx, thread)):
        conversations.set_offer(tx, thread, offer_of("call_person"))
        person = to_customer.Buttons(say.language, thread, "", (to_customer.PERSON,))
        outbox.post(tx, thread, to_customer.line(say, "did_not_help"), person)


def _add(tx: Tx, thread: Thread, user: str, choice: Choice, words: str, once: str) -> None:
    """Put a choice into the thread's inbox. Of choices that share `once`, only one counts."""
    inbox.add(tx, inbox.Incoming(thread, inbox.ts_now(tx), user, words, client_msg_id=once, choice=choice))


def as_of_now(tx: Tx, party: str, choice: Choice) -> Choice:
    """Point a choice at the request that waits now. The one on its button may have been changed or lowered since."""
    current = records.current_id(tx, party, choice["args"]["request_id"])
    return Choice(tool=choice["tool"], args=choice["args"] | {"request_id": current})


def orders_to_refund(tx: Tx, customer: Customer, first: str, most: int) -> list[Balance]:
    """Return the balances for a refund form: the thread's order, however old, and then the latest orders."""
    order_book = OrderBook(tx, customer)
    orders = dict.fromkeys([*order_book.with_ids([first]), *order_book.latest(most)])
    return [ledger.balance(tx, order) for order in orders if len(order.order_id) <= ORDER_ID_CHARACTERS][:most]


def likeliest_order(balances: list[Balance], named: str | None, said: str) -> str:
    """Choose the order with which a form opens, if any: the thread's, the only one, or the one whose item was named."""
    if named is None:
        return ""
    words = set(re.findall(r"\w{4,}", said.lower()))
    by_item = [one for one in balances if words.intersection(re.findall(r"\w+", (one.order.items or "").lower()))]
    fitting = [one for one in balances if one.order.order_id == named] or by_item or balances
    return fitting[0].order.order_id if len(fitting) == 1 else ""


def objections_to_change(
    tx: Tx, say: Wording, customer: Customer, request_id: str, entered: dict[str, str]
) -> dict[str, str]:
    request_id = records.current_id(tx, customer.party, request_id)
    for request in records.waiting_for(tx, customer.party):
        if request.id == request_id and request.order_id:
            return objections(tx, say, customer, entered | {"order_id": request.order_id}, request_id)
    return {"amount": say("refused_not_waiting")}


def objections(
    tx: Tx, say: Wording, customer: Customer, entered: dict[str, str], replacing: str | None = None
) -> dict[str, str]:
    """Return what is wrong with a refund form, by field, so that it can be put right while it is open.

    This is a courtesy. The checks that count come when the form gets its turn.
    """
    try:
        refund = ApplyRefund.model_validate(entered)
    except ValidationError as error:
        fixes = {"order_id": say("form_order_missing"), "amount": say("form_amount_missing")}
        return {name: fix for name, fix in fixes.items() if any(e["loc"][0] == name for e in error.errors())}
    verdict = ledger.check_refund(tx, OrderBook(tx, customer), refund.order_id, refund.amount, replacing)
    if not isinstance(verdict, Refusal):
        return {}
    name = "order_id" if verdict.code in ("no_such_order", "already_waiting") and not replacing else "amount"
    return {name: say.refusal(verdict)}
