"""What the agents may know: one customer's orders, without their email or anything else personal, and the articles."""

import asyncio
import re
from collections.abc import Mapping
from decimal import Decimal

import structlog

from bot.actions import call
from bot.actions.tool_call import ToolCall
from bot.approvals import records
from bot.approvals.request import Request
from bot.approvals.states import State
from bot.base.catalogue.wording import ENGLISH
from bot.base.people import Customer
from bot.base.thread import Thread
from bot.config.schema import Config
from bot.conversations import complaints, tickets
from bot.desk.billing import REFRESH_SECONDS, LiveBilling, schema_of
from bot.knowledge.library import Library
from bot.orders import book, ledger
from bot.orders.book import Order, OrderBook
from bot.orders.statements import refund_statuses
from bot.shops.shops import OWN, Shops
from bot.store import texts
from bot.store.database import Database, Tx
from bot.tools.own_tool import OwnTool
from graphs.desk.keywords import topics_in
from graphs.desk.state import ORDERS_KEPT, add_orders
from graphs.desk.turn import Article, Briefing, CallProposal, OrderFacts, PaidBack, WaitingRequest
from graphs.refusal import Refusal

log = structlog.get_logger()

TICKETS_TOLD, INVOICES_TOLD = 5, 3
LOOKED_UP_AT_ONCE = 3
WITH_A_DIGIT = re.compile(r"(?<![\w$€£¥.,/-])(?=[\w/-]{0,40}\d)#?[a-z0-9][\w/-]{0,99}", re.I | re.A)


class CustomerRecords:
    def __init__(
        self,
        db: Database,
        library: Library | None,
        shops: Shops,
        customer: Customer,
        thread: Thread,
        tools: Mapping[str, OwnTool],
        config: Config,
        is_choice: bool,
        stripe_customer: str | None,
    ) -> None:
        self._db, self._library, self._customer, self._thread = db, library, customer, thread
        self._shops, self._tools, self._config, self._is_choice = shops, tools, config, is_choice
        self._refreshed: set[str] = set()
        self._billing = LiveBilling(shops, stripe_customer) if stripe_customer and shops.billing else None

    async def briefing(self, said: str, orders: list[str]) -> Briefing:
        def read(tx: Tx) -> Briefing:
            order_book, opened = OrderBook(tx, self._customer), tickets.in_thread(tx, self._thread)
            candidates = order_book.named_in(said)
            named = list(dict.fromkeys(found[0] for found in candidates if len(found) == 1))[:ORDERS_KEPT]
            which = [] if named else next(iter(candidates), [])
            just_named = [order.order_id for order in named]
            earlier = order_book.with_ids([each for each in add_orders(orders, just_named) if each not in just_named])
            discussed = sorted([*earlier, *named], key=lambda order: order.key)  # so that the prompt stays the same
            facts = [_describe(tx, order) for order in discussed]
            facts += [
                f"Ticket {ticket} of this thread is {'resolved' if resolved else 'open'}."
                for ticket, resolved in list(opened.items())[-TICKETS_TOLD:]
            ]
            ids = [order.order_id for order in discussed]
            everything = [r for r in records.waiting_for(tx, self._customer.party) if not r.terms.pause]
            waiting = self._to_be_shown(everything, ids)[-ORDERS_KEPT:]
            numbers = [] if candidates else book.LIKE_AN_ORDER.findall(book.as_ascii(said))
            unknown = next((number for number in numbers if number.upper() not in opened), "")[:40]
            facts += [f"{unknown} isn't one of this customer's orders."] if unknown and ids else []
            facts += [r.status(ENGLISH) for r in waiting if r.order_id and r.order_id not in ids]
            if self._tools or self._billing:
                calls = records.put_to_approvers(tx, ToolCall, self._thread)
                calls += records.paying_calls(tx, self._thread)
                facts += dict.fromkeys(request.status(ENGLISH) for request in calls)
            return Briefing(
                [
                    {"id": o.order_id, "total": float(o.total), "currency": o.currency, "status": o.status}
                    for o in named
                ],
                facts,
                order_book.tier,
                complaints.earlier(tx, self._customer.party, self._thread, len(opened)),
                [WaitingRequest(request.id, request.order_id) for request in waiting],
                [order.order_id for order in which[:ORDERS_KEPT]],
                unknown,
                bool(everything),
                order_book.account.name if order_book.account else "",
                has_billing=bool(self._billing),
            )

        if OWN in self._shops.by_name or self._billing:
            references = _like_order_numbers(said) or orders[-1:]
            if references or self._is_choice or "order" in topics_in(said):  # other messages don't wait for Stripe
                await self._refresh(*references)
        return await self._db.read(read)

    async def _refresh(self, *references: str) -> None:
        """Fetch these orders from the shop again, each at most once a turn.

        If a shop doesn't answer, the order records serve: a refund is checked again before it is paid.
        """

        async def refresh(reference: str) -> None:
            known = await self._db.read(lambda tx: OrderBook(tx, self._customer).find(reference))
            order_id = known.order_id if known else reference.lstrip("# ")
            if (known or OWN in self._shops.by_name) and order_id not in self._refreshed:
                self._refreshed.add(order_id)
                try:
                    await asyncio.wait_for(self._shops.refresh(order_id), REFRESH_SECONDS)
                except Exception as error:
                    log.warning("order_not_refreshed", error=type(error).__name__)

        if self._billing:
            await self._billing.read_invoices()
        if self._shops.are_live:
            await asyncio.gather(*map(refresh, references))

    def _to_be_shown(self, waiting: list[Request], discussed: list[str]) -> list[Request]:
        """Return the waiting requests that this turn may know of. A model might repeat any for the channel to read."""
        thread = self._thread
        if thread.is_direct or self._is_choice:
            return waiting
        here = [r for r in waiting if r.thread == thread or r.order_id in discussed]
        return here if here or discussed else [r for r in waiting if r.thread and r.thread.channel == thread.channel]

    async def orders(self, reference: str) -> list[OrderFacts]:
        def read(tx: Tx) -> list[OrderFacts]:
            found = OrderBook(tx, self._customer).matching(reference)[:ORDERS_KEPT]
            return [OrderFacts(order.order_id, _describe(tx, order)) for order in found]

        await self._refresh(reference)
        return await self._db.read(read)

    async def billing(self) -> tuple[list[str], list[OrderFacts]]:
        def latest(tx: Tx) -> list[Order]:
            return OrderBook(tx, self._customer).latest(INVOICES_TOLD)[::-1]

        assert self._billing
        facts, _ = await asyncio.gather(self._billing.plan(), self._billing.read_invoices())
        await self._refresh(*(order.order_id for order in await self._db.read(latest)))
        return facts, await self._db.read(lambda tx: [OrderFacts(o.order_id, _describe(tx, o)) for o in latest(tx)])

    async def check_refund(self, reference: str, amount: Decimal, replacing: str | None) -> str | Refusal:
        await self._refresh(reference)
        verdict = await self._db.read(
            lambda tx: ledger.check_refund(tx, OrderBook(tx, self._customer), reference, amount, replacing)
        )
        return verdict if isinstance(verdict, Refusal) else verdict.order.order_id

    def check_call(self, proposal: CallProposal) -> Refusal | None:
        asked = call.read(self._config, proposal.tool, proposal.arguments, schema_of(proposal, self._tools))
        return asked if isinstance(asked, Refusal) else None

    def explain(self, refusal: Refusal) -> str:
        return ENGLISH.refusal(refusal)

    async def paid_back(self, orders: list[str]) -> PaidBack:
        def read(tx: Tx) -> PaidBack:
            balances = [ledger.balance(tx, order) for order in OrderBook(tx, self._customer).with_ids(orders)]
            refunds = sorted((refund for one in balances for refund in one.refunds), key=lambda r: r.created_at)
            amounts = [refund.amount for refund in refunds if refund.standing == "paid"]
            amounts += filter(None, (one.order.refunded_by_shop for one in balances))
            calls = records.paying_calls(tx, self._thread)
            amounts += [request.amount for request in calls if request.amount and request.paid_at]
            latest = [*(refund.standing == "paid" for refund in refunds[-1:]), *(one.paid_at for one in calls[-1:])]
            return PaidBack(amounts, bool(amounts) and all(latest))

        return await self._db.read(read)

    async def articles(self, question: str) -> list[Article] | None:
        if self._library is None:
            return None
        passages = await asyncio.to_thread(self._library.search, question)
        return [Article(passage.title, passage.text, passage.link) for passage in passages]


def _like_order_numbers(said: str) -> list[str]:
    """Return the words that may be order numbers, as typed. Bare numbers are last, since most are amounts."""
    return sorted(dict.fromkeys(WITH_A_DIGIT.findall(book.as_ascii(said))), key=str.isdigit)[:LOOKED_UP_AT_ONCE]


def _describe(tx: Tx, order: Order) -> str:
    balance = ledger.balance(tx, order)
    facts = [f"status {order.status}", f"tracking number {order.tracking_number or 'not known'}"]
    facts += [f"placed on {order.placed_at:%Y-%m-%d}"] if order.placed_at else []
    facts += [f"total {balance.show(order.total)}", f"{balance.show(balance.left)} left to refund"]
    facts += [f"{balance.show(order.unpaid)} of it never paid"] if order.unpaid else []
    sentences = [f"Order {order.order_id}: {', '.join(facts)}.", *refund_statuses(ENGLISH, balance)]
    if balance.refunds and balance.refunds[-1].state == State.REJECTED:
        sentences.append(f"The reason given: {texts.about(tx, balance.refunds[-1].id).get('rejected')}")
    return " ".join(sentences)
