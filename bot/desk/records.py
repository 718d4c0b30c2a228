"""What the agents may know: one customer's orders, without their email or anything else personal."""

from decimal import Decimal

from bot.desk import tickets
from bot.orders import ledger
from bot.orders.book import Account, Customer, Order
from bot.orders.ledger import State
from bot.slack.customer_messages import refund_statuses
from bot.store import words
from bot.store.columns import Thread
from bot.store.database import Database, Tx
from graphs.desk.state import ORDERS_KEPT, add_orders
from graphs.desk.turn import Briefing, OrderFacts, Refusal


class CustomerRecords:
    def __init__(self, db: Database, customer: Customer, thread: Thread) -> None:
        self._db, self._customer, self._thread = db, customer, thread

    async def briefing(self, said: str, orders: list[str]) -> Briefing:
        def read(tx: Tx) -> Briefing:
            account = Account(tx, self._customer)
            named = [order.order_id for order in account.named_in(said)[:ORDERS_KEPT]]
            facts = [_describe(tx, order) for order in account.with_ids(add_orders(orders, named))]
            facts += [f"Ticket {ticket} is open for this thread." for ticket in tickets.latest_in(tx, self._thread)]
            return Briefing(named, facts)

        return await self._db.read(read)

    async def order(self, reference: str) -> OrderFacts | None:
        def read(tx: Tx) -> OrderFacts | None:
            order = Account(tx, self._customer).find(reference)
            return OrderFacts(order.order_id, _describe(tx, order)) if order else None

        return await self._db.read(read)

    async def check_refund(self, reference: str, amount: Decimal) -> str | Refusal:
        verdict = await self._db.read(
            lambda tx: ledger.check_refund(tx, Account(tx, self._customer), reference, amount)
        )
        return verdict if isinstance(verdict, Refusal) else verdict.order.order_id


def _describe(tx: Tx, order: Order) -> str:
    balance = ledger.balance(tx, order)
    facts = [f"status {order.status}", f"tracking number {order.tracking_number or 'not known'}"]
    facts += [f"placed on {order.placed_at:%Y-%m-%d}"] if order.placed_at else []
    facts += [f"total {balance.show(order.total)}", f"{balance.show(balance.left)} left to refund"]
    sentences = [f"Order {order.order_id}: {', '.join(facts)}.", *refund_statuses(balance)]
    if balance.refunds and balance.refunds[-1].state == State.REJECTED:
        sentences.append(f"The reason given: {words.about(tx, balance.refunds[-1].id).get('rejected')}")
    return " ".join(sentences)
