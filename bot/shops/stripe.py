"""Stripe, for the orders that have one of its payments."""

from collections.abc import Mapping
from datetime import UTC, datetime
from decimal import Decimal
from http import HTTPStatus
from typing import Any, NamedTuple

import stripe

from bot.approvals.states import PAID_OR_RESERVED
from bot.base import money
from bot.base.errors import SignoffError
from bot.base.money import Money
from bot.base.network import proxy_for
from bot.base.period import Period
from bot.config.environment import Settings
from bot.orders import book, ledger
from bot.orders.book import Order
from bot.shops.interface import Payment, Payout
from bot.store.database import Database
from bot.tools.own_tool import NotDone

OUR_ID = "signoff_request"
THREE_DECIMALS = frozenset({"BHD", "JOD", "KWD", "OMR", "TND"})
# These have no decimals, but Stripe takes them as if they had two.
IN_HUNDREDTHS = frozenset({"ISK", "UGX"})
REFUSALS = (stripe.InvalidRequestError, stripe.CardError, stripe.AuthenticationError, stripe.PermissionError)
"""Stripe did nothing. After any other error, such as a timeout or a 500, it may have."""
FAILED = ("failed", "canceled")
PATIENTLY: stripe.RequestOptions = {"max_network_retries": 2}
"""For reading, which is safe to repeat."""


def decimals(currency: str) -> int:
    """Return how many decimals Stripe gives a currency, which isn't always how many it has."""
    return 3 if currency in THREE_DECIMALS else 0 if currency in money.WITHOUT_DECIMALS - IN_HUNDREDTHS else 2


class StripeRefund(NamedTuple):
    id: str
    request_id: str | None
    """None unless Signoff made it."""
    money: Money
    state: str
    """Paid, pending or failed."""
    payment_ids: tuple[str, ...]
    created_at: datetime


class Stripe:
    def __init__(self, settings: Settings, db: Database) -> None:
        stripe.enable_telemetry = False
        self._db, self._http = db, stripe.AIOHTTPClient(proxy=proxy_for(settings.stripe_api_url))
        self._api = stripe.StripeClient(
            settings.stripe_api_key.get_secret_value(),
            base_addresses={"api": settings.stripe_api_url.rstrip("/")},
            http_client=self._http,
            max_network_retries=0,  # Signoff looks a refund up before it tries again
        ).v1

    async def aclose(self) -> None:
        await self._http.close_async()  # type: ignore[no-untyped-call]

    async def try_key(self) -> None:
        try:
            await self._api.charges.list_async({"limit": 1})
            await self._api.refunds.list_async({"limit": 1})
        except stripe.StripeError as error:
            raise SignoffError(f"{words_of(error)}. It must read payments, and write refunds.") from None

    async def look_up(self, order_id: str) -> Mapping[str, Any]:
        """Return the order's record, with what Stripe knows of its payment. `refunded` leaves out Signoff's own."""
        payment_id = str((await self._db.read(book.get, order_id)).payment_id)
        try:
            charge, refunds = await self._charge(payment_id), await self._refunds(payment_id)
        except REFUSALS as error:
            raise not_done(error) from None
        balance = await self._db.read(lambda tx: ledger.balance(tx, book.get(tx, order_id)))
        order, counted = balance.order, {refund.id for refund in balance.refunds if refund.state in PAID_OR_RESERVED}
        found = {name: getattr(order, name) for name in ("order_id", "email", "total", "currency", "status")}
        if charge is None or not (charge.captured and charge.status == "succeeded"):
            return found | {"unpaid": order.total, "refunded": 0}
        _check_units(order, charge)
        theirs = [refund for refund in refunds if refund.status not in FAILED and our_id(refund) not in counted]
        found["refunded"] = in_major_units(sum(refund.amount for refund in theirs), order.currency)
        # A partial capture leaves `amount` as it was, and makes no refund of the rest.
        found["paid"] = in_major_units(charge.amount_captured, order.currency)
        return found | ({"status": "disputed"} if getattr(charge, "disputed", False) else {})

    async def pay(self, payout: Payout) -> Payment:
        assert payout.payment_id
        try:
            amount = in_minor_units(Money(payout.amount, payout.currency))
            params = _by_payment(payout.payment_id) | {"amount": amount, "metadata": {OUR_ID: payout.id}}
            return _payment(await self._api.refunds.create_async(params, {"idempotency_key": payout.id}))
        except (NotDone, *REFUSALS) as error:
            return refused(error)

    async def trace(self, payout: Payout) -> Payment | None:
        """Find a payout's refund by its metadata, because Stripe forgets an idempotency key after a day."""
        assert payout.payment_id
        ours = (refund for refund in await self._refunds(payout.payment_id) if our_id(refund) == payout.id)
        return next(map(_payment, ours), None)

    async def refunds_in(self, period: Period) -> list[StripeRefund]:
        created = {"gte": int(period.start.timestamp()), "lt": int(period.end.timestamp())}
        return await self._listed({"created": created})

    async def refunds_of(self, payment_id: str) -> list[StripeRefund]:
        return await self._listed(_by_payment(payment_id))

    async def refund(self, refund_id: str) -> StripeRefund | None:
        try:
            return _refund(await self._api.refunds.retrieve_async(refund_id, options=PATIENTLY))
        except stripe.StripeError as error:
            if error.http_status == HTTPStatus.NOT_FOUND:
                return None
            raise unreadable(error) from None

    async def _listed(self, only: Any) -> list[StripeRefund]:
        try:
            pages = await self._api.refunds.list_async(only | {"limit": 100}, PATIENTLY)
            return [_refund(refund) async for refund in pages.auto_paging_iter()]
        except stripe.StripeError as error:
            if error.code == "resource_missing":
                return []
            raise unreadable(error) from None

    async def _charge(self, payment_id: str) -> stripe.Charge | None:
        if payment_id.startswith("pi_"):
            if (latest := (await self._api.payment_intents.retrieve_async(payment_id)).latest_charge) is None:
                return None
            payment_id = latest if isinstance(latest, str) else latest.id
        return await self._api.charges.retrieve_async(payment_id)

    async def _refunds(self, payment_id: str) -> list[stripe.Refund]:
        pages = await self._api.refunds.list_async(_by_payment(payment_id) | {"limit": 100})
        return [refund async for refund in pages.auto_paging_iter()]


def _check_units(order: Order, charge: stripe.Charge) -> None:
    if charge.currency.upper() != order.currency:
        raise NotDone(f"its payment at Stripe is in {charge.currency.upper()}, not {order.currency}")
    # Stripe's docs give UGX both with no decimals and with two. A wrong guess would pay a hundred times too much.
    if order.currency in IN_HUNDREDTHS and charge.amount != order.total * 100:
        raise NotDone(f"its payment at Stripe, {charge.amount}, isn't the order's total in hundredths")


def in_major_units(amount: int, currency: str) -> Decimal:
    return Decimal(amount).scaleb(-decimals(currency))


def in_minor_units(paid: Money) -> int:
    amount, step = paid.amount.scaleb(decimals(paid.currency)), 10 if paid.currency in THREE_DECIMALS else 1
    if amount % step:  # to round it would pay something other than what was approved
        raise NotDone(f"Stripe pays only multiples of {money.show(in_major_units(step, paid.currency), paid.currency)}")
    return int(amount)


def refused(error: NotDone | stripe.StripeError) -> Payment:
    if isinstance(error, NotDone):
        return Payment("failed", reason=str(error))
    if error.code == "idempotency_key_in_use":  # an earlier try is under way
        raise error
    return Payment("failed", reason=words_of(error))


def _by_payment(payment_id: str) -> Any:
    return {"payment_intent" if payment_id.startswith("pi_") else "charge": payment_id}


def our_id(made: stripe.StripeObject) -> str | None:
    found: str | None = (made.to_dict().get("metadata") or {}).get(OUR_ID)
    return found


def _payment(refund: stripe.Refund) -> Payment:
    if refund.status in FAILED:
        return Payment("failed", refund.id, getattr(refund, "failure_reason", None) or str(refund.status))
    return Payment("paid" if refund.status == "succeeded" else "pending", refund.id)


def _refund(refund: stripe.Refund) -> StripeRefund:
    currency, fields = refund.currency.upper(), refund.to_dict()
    payment_ids = tuple(filter(None, (fields.get("charge"), fields.get("payment_intent"))))
    amount, created_at = in_major_units(refund.amount, currency), datetime.fromtimestamp(refund.created, UTC)
    return StripeRefund(
        refund.id, our_id(refund), Money(amount, currency), _payment(refund).state, payment_ids, created_at
    )


def not_done(error: stripe.StripeError) -> NotDone:
    return NotDone(f"Stripe says: {words_of(error)}")


def unreadable(error: stripe.StripeError) -> SignoffError:
    return SignoffError(f"Stripe's records can't be read, so nothing was compared: {words_of(error).splitlines()[0]}")


def words_of(error: stripe.StripeError) -> str:
    """Return a Stripe error's message, except that for a wrong key, which repeats part of the key."""
    return "STRIPE_API_KEY is refused" if isinstance(error, stripe.AuthenticationError) else str(error.user_message)
