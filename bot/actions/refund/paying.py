"""Paying a refund that has any approval that it needs, and following it until its shop has no more to say."""

import asyncio
from collections.abc import Awaitable, Callable
from datetime import timedelta
from typing import TypeVar

import structlog

from bot.accounts import accounts
from bot.actions import results, unknown
from bot.actions.refund.request import RefundRequest
from bot.approvals import lifecycle, records
from bot.approvals.states import UNENDED, State
from bot.base import causes
from bot.base.notifications import to_customer, to_staff
from bot.config.live import LiveConfig
from bot.config.schema import Config
from bot.conversations import conversations
from bot.orders import book, ledger, links
from bot.orders.book import Order
from bot.orders.ledger import FINANCE
from bot.shops.interface import Payment, Payout, Shop, Traceable
from bot.shops.shops import Shops
from bot.shops.tools import ToolShop
from bot.store import audit, flags, outbox, restores, texts
from bot.store.backend import Unavailable
from bot.store.database import Database, Tx
from bot.tools.own_tool import NotDone
from bot.tools.payment_results import REFERENCE_CHARACTERS

log = structlog.get_logger()
T = TypeVar("T")

FOLLOWED_FOR = timedelta(days=35)
"""A bank can send back a refund that has succeeded, for about a month."""
PAUSES = {
    State.PENDING: (timedelta(minutes=1), timedelta(hours=1)),
    State.DONE: (timedelta(hours=1), timedelta(days=3)),
}
"""The shortest and the longest between two looks. Within those, it is as long as the refund is old."""
STUCK_AFTER = timedelta(days=7)


class Refunds:
    def __init__(self, db: Database, live: LiveConfig, shops: Callable[[], Shops]) -> None:
        self._db, self._live, self._shops = db, live, shops

    async def perform(self, request: RefundRequest) -> None:
        """Pay a refund, or find out what came of an earlier try. If this raises, it is run again after a pause."""
        if request.state not in UNENDED:
            return
        try:
            await self._perform(request, self._shops())
        except Unavailable:
            raise
        except Exception as error:
            cause = causes.in_words(type(error).__name__)
            if not await self._db.run(_gives_up, self._live.current, request.id, cause):
                raise

    async def _perform(self, request: RefundRequest, shops: Shops) -> None:
        config, earlier = self._live.current, shops.by_name.get(request.refund.paid_via or "")
        if isinstance(earlier, Traceable):
            payout = await self._db.read(_payout, request)
            payment = await self._ask(earlier.trace(payout))
            if payment or request.state == State.RUNNING:
                await self._record(request, earlier, payment or await self._pay(earlier, payout))
                return
        if request.state == State.RUNNING:
            await self._db.run(unknown.report, config, request, "it was cut short")
            return

        obstacle = await self._get_ready(shops, request.refund.order_id) if shops.are_live else None
        if started := await self._db.run(_start, config, shops, request.id, obstacle):
            request, shop, payout = started
            try:
                # A database restored from a backup may not know that it has been paid.
                found = await self._ask(shop.trace(payout)) if isinstance(shop, Traceable) and not earlier else None
                payment = found or await self._pay(shop, payout)
            except Exception as error:
                if isinstance(shop, Traceable):
                    raise
                log.exception("payment_failed")
                await self._db.run(unknown.report, config, request, *unknown.cause_of(error))
            else:
                await self._record(request, shop, payment)

    async def follow(self, request_id: str) -> None:
        request = await self._db.read(records.get_as, RefundRequest, request_id)
        shop, payment = self._shops().by_name.get(request.refund.paid_via or ""), None
        try:
            if isinstance(shop, Traceable):
                payment = await self._ask(shop.trace(await self._db.read(_payout, request)))
        except Exception as error:
            log.warning("refund_not_traced", error=type(error).__name__)
        await self._db.run(_followed, self._live.current, request_id, payment)

    async def _get_ready(self, shops: Shops, order_id: str) -> str | None:
        """Refresh the order, which the shop may have refunded in the hours since, and return any obstacle."""
        try:
            if customer := (await self._db.read(book.get, order_id)).stripe_customer:
                await self._ask(shops.read_invoices(customer))
            await self._ask(shops.refresh(order_id))
            payer = shops.by_name[shops.payer_of(await self._db.read(book.get, order_id))]
            if isinstance(payer, ToolShop) and payer.apply_refund:
                await payer.apply_refund.reach()
        except NotDone as obstacle:
            return str(obstacle)
        return None

    async def _pay(self, shop: Shop, payout: Payout) -> Payment:
        # A tool has a timeout of its own.
        payment = await (shop.pay(payout) if isinstance(shop, ToolShop) else self._ask(shop.pay(payout)))
        if payment.state not in ("paid", "failed", "recorded", *(["pending"] if isinstance(shop, Traceable) else [])):
            raise TypeError(f"{payment.state!r} isn't a state that this shop can give")
        return payment

    async def _record(self, request: RefundRequest, shop: Shop, payment: Payment) -> None:
        await self._db.run(_came_of_it, self._live.current, request.id, payment, isinstance(shop, Traceable))

    async def _ask(self, call: Awaitable[T]) -> T:
        async with asyncio.timeout(self._live.current.limits.tool_timeout.total_seconds()):
            return await call


def _start(
    tx: Tx, config: Config, shops: Shops, request_id: str, obstacle: str | None
) -> tuple[RefundRequest, Shop, Payout] | None:
    """Mark a refund as running, if it is to be paid now. Return it with its shop and payout, if a shop must pay."""
    request = records.get_as(tx, RefundRequest, request_id)
    if request.state not in (State.WAITING, State.CLEARED):
        return None
    records.require_approval(tx, request)
    if change := obstacle or _what_changed(tx, request):
        results.fail(tx, config, request, "it was not paid", change)
        return None
    payer = shops.payer_of(book.get(tx, request.refund.order_id))
    if payer == FINANCE and restores.came_after(tx, request.ready_since or tx.now):
        records.change_request(tx, request_id, maybe_exported=True)
    elif not isinstance(shops.by_name[payer], Traceable) and unknown.report_if_restored(tx, config, request):
        return None
    lifecycle.start(tx, request, paid_via=payer)
    if payer == FINANCE:  # nothing leaves the database, so one transaction does it
        _came_of_it(tx, config, request_id, Payment("recorded"), False)
        return None
    return records.get_as(tx, RefundRequest, request_id), shops.by_name[payer], _payout(tx, request)


def _what_changed(tx: Tx, request: RefundRequest) -> str | None:
    shown, order = request.terms.order, book.get(tx, request.refund.order_id)  # not shown if it was recovered
    balance = ledger.balance(tx, order)
    if order.email != request.email or not _is_still_theirs(tx, request, order):
        return "the order no longer belongs to this customer"
    if balance.is_overdrawn:
        return "less than that is now left of the order"
    if balance.is_in_doubt(0) and not (request.terms.facts and request.terms.facts.in_doubt):
        return "the shop has since reported a refund that may leave less than that"
    if order.status != (shown and shown.status) and not order.is_ordinary:
        return f"the order's status has become “{order.status}”"
    return None


def _is_still_theirs(tx: Tx, request: RefundRequest, order: Order) -> bool:
    if request.account:
        linked = request.thread and accounts.channel(tx, request.thread.channel)
        holders = {accounts.billed_as(tx, order.email, order.stripe_customer), linked and linked.account.id}
        return holders == {request.account}
    if not (request.terms.order and request.terms.order.owned_by_link):
        return True
    link = links.of(tx, request.requester)
    return order.linked_to == request.requester if order.email is None else bool(link and link.email == request.email)


def _payout(tx: Tx, request: RefundRequest) -> Payout:
    refund = request.refund
    reason, payment_id = texts.about(tx, request.id).get("requested", ""), book.get(tx, refund.order_id).payment_id
    return Payout(
        request.id,
        refund.order_id,
        refund.amount,
        refund.currency,
        reason,
        request.requester,
        request.email,
        payment_id,
        **request.terms.of_customer,
    )


def _came_of_it(tx: Tx, config: Config, request_id: str, payment: Payment, is_traceable: bool) -> None:
    reference = payment.reference and str(payment.reference)[:REFERENCE_CHARACTERS]
    columns: dict[str, str | None] = {"paid_via": FINANCE} if payment.state == "recorded" else {"reference": reference}
    if payment.state == "failed":  # so the shop's figure no longer counts it
        columns |= {"in_shop_figure": None, "paid_at": None}
    records.change_request(tx, request_id, **columns)
    request = records.get_as(tx, RefundRequest, request_id)
    if payment.state == "failed":
        results.fail(tx, config, request, "the refund failed", payment.reason)
    elif payment.state == "pending":
        audit.record(tx, "refund_pending", None, request)
        lifecycle.end(tx, config, request, State.PENDING)
    else:
        results.refunded(tx, config, request, is_paid=payment.state == "paid")
    if is_traceable and payment.state in ("paid", "pending"):
        _look_again(tx, records.get_as(tx, RefundRequest, request_id))


def _followed(tx: Tx, config: Config, request_id: str, payment: Payment | None) -> None:
    request = records.get_as(tx, RefundRequest, request_id)
    records.change_request(tx, request_id, follow_at=None)
    if request.state not in PAUSES:
        return
    if payment and (payment.state == "failed" or (payment.state == "paid" and request.state == State.PENDING)):
        _came_of_it(tx, config, request_id, payment, is_traceable=True)
        return
    _look_again(tx, request)
    is_stuck = request.state == State.PENDING and _age(tx, request) > STUCK_AFTER
    if is_stuck and flags.first_in(tx, STUCK_AFTER, f"{request.id} pending"):
        outbox.post_to_approvers(tx, to_staff.StillPending(request.id, request.subject, list(config.admins)))


def _look_again(tx: Tx, request: RefundRequest) -> None:
    shortest, longest = PAUSES[request.state]
    if request.state == State.PENDING or _age(tx, request) < FOLLOWED_FOR:
        records.change_request(tx, request.id, follow_at=tx.now + min(max(_age(tx, request), shortest), longest))


def _age(tx: Tx, request: RefundRequest) -> timedelta:
    return tx.now - (request.ended_at or tx.now)


def _gives_up(tx: Tx, config: Config, request_id: str, cause: str) -> bool:
    """End a refund that has been tried for too long. Until then, the customer hears once that it is under way."""
    if unknown.gives_up(tx, config, request_id, cause):
        return True
    request = records.get_as(tx, RefundRequest, request_id)
    if request.thread and flags.first_in(tx, unknown.TRIED_FOR, f"{request.id} delayed"):
        say = conversations.wording(tx, config, request.thread)
        news = to_customer.Records(say.language, [request.refund.status(say, State.RUNNING), say("will_be_settled")])
        outbox.tell_customer(tx, request.thread, request.requester, news, is_outcome=True)
    return False
