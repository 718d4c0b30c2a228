"""What the agents may know: one customer's orders, without their email or anything else personal, and the articles."""

import asyncio
from decimal import Decimal

from bot.approvals import records
from bot.approvals.records import Request
from bot.catalogue.wording import ENGLISH
from bot.desk import complaints
from bot.knowledge.library import Library
from bot.orders import ledger, tiers
from bot.orders.book import Account, Customer, Order
from bot.orders.ledger import State
from bot.people import tickets
from bot.slack.customer_messages import refund_statuses
from bot.store import words
from bot.store.columns import Thread
from bot.store.database import Database, Tx
from graphs.desk.state import ORDERS_KEPT, add_orders
from graphs.desk.turn import Article, Briefing, OrderFacts, Refusal, Waiting

TICKETS_TOLD = 5


class CustomerRecords:
    def __init__(
        self, db: Database, library: Library | None, customer: Customer, thread: Thread, has_own_tools: bool
    ) -> None:
        self._db, self._library, self._customer, self._thread = db, library, customer, thread
        self._has_own_tools = has_own_tools

    async def briefing(self, said: str, orders: list[str]) -> Briefing:
        def read(tx: Tx) -> Briefing:
            account, opened = Account(tx, self._customer), tickets.in_thread(tx, self._thread)
            named = account.named_in(said)[:ORDERS_KEPT]
            discussed = account.with_ids(add_orders(orders, [order.order_id for order in named]))
            facts = [_describe(tx, order) for order in discussed]
            facts += [
                f"Ticket {ticket} of this thread is {'resolved' if resolved else 'open'}."
                for ticket, resolved in list(opened.items())[-TICKETS_TOLD:]
            ]
            ids = [order.order_id for order in discussed]
            waiting = self._waiting(tx, ids)
            facts += [r.status(ENGLISH) for r in waiting if r.refund and r.refund.order_id not in ids]
            if self._has_own_tools:
                facts += [call.status(ENGLISH) for call in records.calls_in(tx, self._thread, self._customer.id)]
            return Briefing(
                [
                    {"id": o.order_id, "total": float(o.total), "currency": o.currency, "status": o.status}
                    for o in named
                ],
                facts,
                tiers.of(tx, account),
                complaints.earlier(tx, self._customer.id, self._thread, len(opened)),
                [Waiting(request.id, request.refund.order_id if request.refund else None) for request in waiting],
            )

        return await self._db.read(read)

    def _waiting(self, tx: Tx, discussed: list[str]) -> list[Request]:
        """A channel hears only of those that the customer has brought up in this thread."""
        thread = self._thread
        everything = [r for r in records.waiting_for(tx, self._customer.id) if not r.terms.pause]
        here = [r for r in everything if r.thread == thread or (r.refund and r.refund.order_id in discussed)]
        return (everything if thread.is_direct else here)[-ORDERS_KEPT:]

    async def order(self, reference: str) -> OrderFacts | None:
        def read(tx: Tx) -> OrderFacts | None:
            order = Account(tx, self._customer).find(reference)
            return OrderFacts(order.order_id, _describe(tx, order)) if order else None

        return await self._db.read(read)

    async def check_refund(self, reference: str, amount: Decimal, replacing: str | None) -> str | Refusal:
        verdict = await self._db.read(
            lambda tx: ledger.check_refund(tx, Account(tx, self._customer), reference, amount, replacing)
        )
        return verdict if isinstance(verdict, Refusal) else verdict.order.order_id

    async def articles(self, question: str) -> list[Article] | None:
        if self._library is None:
            return None
        passages = await asyncio.to_thread(self._library.search, question)
        return [Article(passage.title, passage.text, passage.link) for passage in passages]


def _describe(tx: Tx, order: Order) -> str:
    balance = ledger.balance(tx, order)
    facts = [f"status {order.status}", f"tracking number {order.tracking_number or 'not known'}"]
    facts += [f"placed on {order.placed_at:%Y-%m-%d}"] if order.placed_at else []
    facts += [f"total {balance.show(order.total)}", f"{balance.show(balance.left)} left to refund"]
    sentences = [f"Order {order.order_id}: {', '.join(facts)}.", *refund_statuses(ENGLISH, balance)]
    if balance.refunds and balance.refunds[-1].state == State.REJECTED:
        sentences.append(f"The reason given: {words.about(tx, balance.refunds[-1].id).get('rejected')}")
    return " ".join(sentences)
