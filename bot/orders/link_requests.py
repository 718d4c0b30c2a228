"""A customer speaks of an order that isn't theirs as far as Slack can tell, and the admins are asked to check.

The customer must not learn whether the order exists. So whether they are told, and what, depends only on
what they wrote and on their own account.
"""

import json
import re
from datetime import timedelta
from typing import NamedTuple

from bot.base.people import Person
from bot.config.schema import Config
from bot.conversations import conversations
from bot.orders import book, links
from bot.orders.book import Account
from bot.slack.render import customer_messages, staff_messages
from bot.slack.render.blocks import button, marked, message
from bot.slack.render.text import escape, mention, mentions
from bot.store import audit, notices, outbox
from bot.store.columns import Thread
from bot.store.database import Tx
from bot.store.outbox import Content
from graphs.desk.keywords import topics_in
from graphs.refusal import Refusal

DAY, FOR_EVER = timedelta(days=1), timedelta(days=3650)
CARDS_A_DAY = 3
READ = 2000
"""Characters of a message."""
ORDER_NUMBER = re.compile(r"(?<![a-z0-9])(#[a-z]{0,5}\d{3}|[a-z]{1,5}-\d|[a-z]{1,5}\d{4})", re.I)
TYPED_EMAIL = re.compile(r"(?<![\w.+-])[\w.+-]+@[\w-]+(?:\.[\w-]+)+", re.ASCII)


class LinkRequest(NamedTuple):
    """What the card showed. Its buttons carry it."""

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


def ask_admins(tx: Tx, config: Config, account: Account, thread: Thread, said: str, before: str) -> bool:
    """For a message that names none of the customer's own orders, and the one before it.

    Returns whether the admins have been asked.
    """
    said, customer = said[:READ], account.customer.id
    emails = [email.lower() for email in TYPED_EMAIL.findall(said) if email.lower() not in account.emails.values()]
    if not (emails or book.numbers_in(said)):
        return False
    is_matched = bool(account.latest(1))
    if is_matched and account.customer.profile_email:
        return False
    topics = topics_in(f"{before[:READ]}\n{said}")
    has_number = bool(ORDER_NUMBER.search(said)) and topics != ["tech"]  # where it is an error code
    # An outsider who is linked may buy under a second email, but most numbers that they write are amounts.
    is_claim = has_number or (not is_matched and bool(emails or "order" in topics))
    if not is_claim or any(map(account.find, book.numbers_in(said)[:10])):
        return False

    order = book.with_number_in(tx, said)
    email = order.email if order else next((email for email in emails[:3] if book.has_orders(tx, email)), None)
    slots = (f"link card {slot} for {customer}" for slot in range(CARDS_A_DAY))
    single = order.order_id if order and email is None else None
    if notices.first_in(tx, DAY, f"link {customer} to {email or single}") and any(
        notices.first_in(tx, DAY, s) for s in slots
    ):
        audit.record(tx, "link_requested", customer, order_id=order.order_id if order else None)
        request = str(LinkRequest(customer, email, single, thread)) if email or single else None
        linked = links.linked_to(tx, email) if email else [order.linked_to] if order and order.linked_to else []
        card = staff_messages.link_card(config.admins, account, said, order, email, linked, request)
        outbox.post(tx, config.approvals.channel, card)
    return True


def decide(
    tx: Tx, config: Config, admin: Person, request: LinkRequest, linking: bool, channel: str, card_ts: str
) -> Refusal | None:
    if not admin.is_among(config.admins):
        return Refusal("admins_only")
    if admin.id == request.customer:
        return Refusal("link_to_oneself")
    if notices.has(tx, decided := f"link decided {channel} {card_ts}"):
        return Refusal("link_decided")
    if linking:
        if request.email:
            links.link(tx, admin.id, request.customer, request.email)
        elif not links.link_order(tx, admin.id, request.customer, str(request.order_id)):
            outbox.edit(tx, channel, card_ts, _card_for_new_email(tx, request))
            return Refusal("order_has_email")
        outbox.edit(
            tx, channel, card_ts, staff_messages.linked(admin.id, request.customer, request.email, request.order_id)
        )
        say = conversations.wording(tx, config, request.thread)
        outbox.post(tx, request.thread, customer_messages.notice(say, "now_linked"))
    else:  # the customer hears nothing, as they wouldn't if there were no such order
        audit.record(tx, "link_declined", admin.id, customer=request.customer)
        outbox.edit(tx, channel, card_ts, staff_messages.not_linked(admin.id, request.customer))
    notices.first_in(tx, FOR_EVER, decided)
    return None


def _card_for_new_email(tx: Tx, request: LinkRequest) -> Content:
    """Draw the card anew for an order that has gained an email. A link to that gives more than the old card showed."""
    order = book.get(tx, str(request.order_id))
    email, old_link = str(order.email), links.of(tx, request.customer)
    lines = [
        f"*{mention(request.customer)} asks about order {escape(order.order_id)}, which has an email now.*",
        f"Linking gives them all the orders of {escape(email)}.",
        f"Already linked to that email: {mentions(links.linked_to(tx, email)[:10]) or 'nobody'}.",
        *([f"Linking replaces their link to {escape(old_link.email)}."] if old_link else []),
        ":warning: *The claim is unverified.* Anyone can type an order number, so check another way.",
    ]
    value = str(request._replace(email=email, order_id=None))
    choices = [
        button(staff_messages.LINK, "Link them", value, "primary"),
        button(staff_messages.DONT_LINK, "Don't link", value),
    ]
    return message(marked("\n".join(lines)), {"type": "actions", "elements": choices})
