"""A customer speaks of an order that isn't theirs as far as Slack can tell, and the admins are asked to check.

The customer must not learn whether the order exists. So whether they are told, and what, depends only on
what they wrote and on their own account.
"""

import json
import re
from datetime import timedelta
from typing import NamedTuple

from bot.base.notifications import to_customer, to_staff
from bot.base.people import Person
from bot.base.thread import Thread
from bot.config.schema import Config
from bot.conversations import conversations
from bot.orders import book, links
from bot.orders.book import Order, OrderBook
from bot.store import audit, flags, outbox
from bot.store.database import Tx
from graphs.desk.keywords import topics_in
from graphs.refusal import Refusal

DAY, FOR_EVER = timedelta(days=1), timedelta(days=3650)
CARDS_A_DAY = 3
READ, QUOTED = 2000, 500
"""Characters of a message."""
ORDER_NUMBER = re.compile(r"(?<![a-z0-9])(#[a-z]{0,5}\d{3}|[a-z]{1,5}-\d|[a-z]{1,5}\d{4})", re.I)
TYPED_EMAIL = re.compile(r"(?<![\w.+-])[\w.+-]+@[\w-]+(?:\.[\w-]+)+", re.ASCII)


class LinkRequest(NamedTuple):
    """A link that the admins are asked to make, as its card showed it. The card's buttons carry it."""

    customer: str
    email: str | None
    order_id: str | None
    """If it has no email."""
    thread: Thread

    def __str__(self) -> str:
        return json.dumps([self.customer, self.email, self.order_id, str(self.thread)])

    @classmethod
    def parse(cls, value: str) -> "LinkRequest":
        customer, email, order_id, thread = json.loads(value)
        return cls(customer, email, order_id, Thread.parse(thread))


def ask_admins(tx: Tx, config: Config, order_book: OrderBook, thread: Thread, said: str, before: str) -> bool:
    """Ask the admins about a link if a message claims an order, and return whether they have been asked.

    `said` is a message that names none of the customer's own orders, and `before` is the one before it.
    """
    said, customer = said[:READ], order_book.customer.id
    emails = [email.lower() for email in TYPED_EMAIL.findall(said) if email.lower() not in order_book.emails.values()]
    if order_book.account or not (emails or book.numbers_in(said)):
        return False
    is_matched = bool(order_book.latest(1))
    if is_matched and order_book.customer.profile_email:
        return False
    topics = topics_in(f"{before[:READ]}\n{said}")
    has_number = bool(ORDER_NUMBER.search(said)) and topics != ["tech"]  # where it is an error code
    # An outsider who is linked may buy under a second email, but most numbers that they write are amounts.
    is_claim = has_number or (not is_matched and bool(emails or "order" in topics))
    if not is_claim or any(map(order_book.find, book.numbers_in(said)[:10])):
        return False

    order = book.with_number_in(tx, said)
    email = order.email if order else next((email for email in emails[:3] if book.has_orders(tx, email)), None)
    slots = (f"link card {slot} for {customer}" for slot in range(CARDS_A_DAY))
    single = order.order_id if order and email is None else None
    if flags.first_in(tx, DAY, f"link {customer} to {email or single}") and any(
        flags.first_in(tx, DAY, s) for s in slots
    ):
        audit.record(tx, "link_requested", customer, order_id=order.order_id if order else None)
        outbox.post(tx, config.approvals.channel, _card(tx, config, customer, thread, order, email, said[:QUOTED]))
    return True


def decide(
    tx: Tx, config: Config, admin: Person, request: LinkRequest, linking: bool, channel: str, card_ts: str
) -> Refusal | None:
    if not admin.is_among(config.admins):
        return Refusal("admins_only")
    if admin.id == request.customer:
        return Refusal("link_to_oneself")
    if flags.has(tx, decided := f"link decided {channel} {card_ts}"):
        return Refusal("link_decided")
    if linking:
        if request.email:
            links.link(tx, admin.id, request.customer, request.email)
        elif not links.link_order(tx, admin.id, request.customer, str(request.order_id)):
            # A link to its email gives more than the card showed, so that is drawn again.
            order = book.get(tx, str(request.order_id))
            outbox.edit(
                tx, channel, card_ts, _card(tx, config, request.customer, request.thread, order, order.email, "")
            )
            return Refusal("order_has_email")
        outbox.edit(tx, channel, card_ts, to_staff.Linked(admin.id, request.customer, request.email, request.order_id))
        say = conversations.wording(tx, config, request.thread)
        outbox.post(tx, request.thread, to_customer.line(say, "now_linked"))
    else:  # the customer hears nothing, as they wouldn't if there were no such order
        audit.record(tx, "link_declined", admin.id, customer=request.customer)
        outbox.edit(tx, channel, card_ts, to_staff.NotLinked(admin.id, request.customer))
    flags.first_in(tx, FOR_EVER, decided)
    return None


def _card(
    tx: Tx, config: Config, customer: str, thread: Thread, order: Order | None, email: str | None, said: str
) -> to_staff.LinkRequested:
    linked = links.linked_to(tx, email)[:10] if email else [order.linked_to] if order and order.linked_to else []
    order_id, old = order.order_id if order else None, links.of(tx, customer)
    return to_staff.LinkRequested(
        list(config.admins), customer, thread, order_id, email, linked, old.email if old else None, said
    )
