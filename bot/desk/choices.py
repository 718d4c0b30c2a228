"""A customer's buttons and forms. Each goes into the thread's inbox, like a message, and gets a turn."""

import secrets

from pydantic import ValidationError

from bot.desk import conversations
from bot.orders import ledger
from bot.orders.book import Account, Customer
from bot.orders.ledger import Balance
from bot.slack import customer_messages
from bot.store import inbox, outbox
from bot.store.columns import Thread
from bot.store.database import Tx
from graphs.desk.tools import ORDER_ID_CHARACTERS, ApplyRefund
from graphs.desk.turn import Choice, Refusal


def admit(tx: Tx, thread: Thread, user: str) -> bool:
    """Whether the buttons in this thread were offered to this user. If not, they are told."""
    is_owner = conversations.get(tx, thread).owner == user
    if not is_owner:
        outbox.whisper(tx, thread, user, customer_messages.start_your_own())
    return is_owner


def choose(tx: Tx, thread: Thread, user: str, choice: Choice, words: str, once: str) -> None:
    """`words` are what the customer typed, or else the button's label. Of choices that share `once`, one counts."""
    if admit(tx, thread, user):
        # Slack gives a form no `ts`. The further digits keep ours apart from every other.
        ts = f"{tx.now.timestamp():.6f}{secrets.randbelow(10**9):09}"
        inbox.add(tx, inbox.Incoming(thread, ts, user, words, files=None, client_msg_id=once, choice=choice))


def orders_to_refund(tx: Tx, customer: Customer, first: str, most: int) -> list[Balance]:
    """The order that the thread is about, however old, and then the latest."""
    account = Account(tx, customer)
    orders = dict.fromkeys([*account.with_ids([first]), *account.latest(most)])
    return [ledger.balance(tx, order) for order in orders if len(order.order_id) <= ORDER_ID_CHARACTERS][:most]


def objections(tx: Tx, customer: Customer, entered: dict[str, str]) -> dict[str, str]:
    """What is wrong with a refund form, by field, so that it can be put right while it is open.

    This is a courtesy. The checks that count come when the form gets its turn.
    """
    try:
        refund = ApplyRefund.model_validate(entered)
    except ValidationError as error:
        fixes = {"order_id": "Choose an order.", "amount": "Write the amount as a number, such as 19.99."}
        return {name: fix for name, fix in fixes.items() if any(e["loc"][0] == name for e in error.errors())}
    verdict = ledger.check_refund(tx, Account(tx, customer), refund.order_id, refund.amount)
    if not isinstance(verdict, Refusal):
        return {}
    return {"order_id" if verdict.code in ("no_such_order", "already_waiting") else "amount": verdict.explanation}
