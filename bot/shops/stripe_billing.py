"""Stripe Billing: a customer's invoices, subscriptions and credit balance."""

from datetime import UTC, datetime

import stripe

from bot.base.money import Money
from bot.orders.importing.rows import listed
from bot.orders.invoices import Invoice
from bot.shops.billing import INVOICES_READ, Plan, Subscription
from bot.shops.interface import Payment
from bot.shops.stripe import (
    OUR_ID,
    PATIENTLY,
    REFUSALS,
    Stripe,
    StripeRefund,
    in_major_units,
    in_minor_units,
    not_done,
    our_id,
    refused,
    unreadable,
)
from bot.tools.own_tool import NotDone

SUBSCRIPTIONS_READ = 10


class StripeBilling(Stripe):
    async def invoices(self, customer: str) -> list[Invoice]:
        try:
            page = await self._api.invoices.list_async(
                {"customer": customer, "limit": INVOICES_READ, "expand": ["data.payments"]}
            )
        except REFUSALS as error:
            raise not_done(error) from None
        return [_invoice(invoice) for invoice in page.data if invoice.number]  # a draft has none

    async def plan(self, customer: str) -> Plan:
        found = await self._api.customers.retrieve_async(customer)
        page = await self._api.subscriptions.list_async({"customer": customer, "limit": SUBSCRIPTIONS_READ})
        currency, balance = (getattr(found, name, None) for name in ("currency", "balance"))
        credit = _money(-balance, currency) if currency and balance else None
        return Plan(list(map(_subscription, page.data)), credit)

    async def credit(self, customer: str, request_id: str, money: Money) -> Payment:
        try:
            # Credit in another currency would never come off an invoice. With none set, this one would set it.
            billed_in = getattr(await self._api.customers.retrieve_async(customer), "currency", None)
            if (billed_in or "").upper() != money.currency:
                return Payment("failed", reason=f"Stripe doesn't bill this customer in {money.currency}")
            made = await self._api.customers.balance_transactions.create_async(
                customer,
                # At Stripe, a negative balance is a credit.
                {
                    "amount": -in_minor_units(money),
                    "currency": money.currency.lower(),
                    "metadata": {OUR_ID: request_id},
                },
                {"idempotency_key": request_id},
            )
        except (NotDone, *REFUSALS) as error:
            return refused(error)
        return Payment("paid", made.id)

    async def trace_credit(self, customer: str, request_id: str) -> Payment | None:
        """Find a request's credit by its metadata, because Stripe forgets an idempotency key after a day."""
        try:
            ours = [one for one in await self._transactions(customer, {}) if our_id(one) == request_id]
        except REFUSALS as error:
            raise not_done(error) from None
        return Payment("paid", ours[0].id) if ours else None

    async def credits_of(self, customer: str) -> list[StripeRefund]:
        try:
            found = await self._transactions(customer, PATIENTLY)
        except stripe.StripeError as error:
            if error.code == "resource_missing":
                return []
            raise unreadable(error) from None
        return [
            StripeRefund(one.id, our_id(one), _money(-one.amount, one.currency), "paid", (customer,), _at(one.created))
            for one in found
        ]

    async def _transactions(
        self, customer: str, options: stripe.RequestOptions
    ) -> list[stripe.CustomerBalanceTransaction]:
        pages = await self._api.customers.balance_transactions.list_async(customer, {"limit": 100}, options)
        return [transaction async for transaction in pages.auto_paging_iter()]


def _invoice(invoice: stripe.Invoice) -> Invoice:
    currency, payments = invoice.currency.upper(), getattr(invoice, "payments", None)
    paid = [one.payment.to_dict() for one in (payments.data if payments else ()) if one.status == "paid"]
    ids = tuple(filter(None, (one.get("payment_intent") or one.get("charge") for one in paid)))
    is_whole = len(ids) == len(paid) and not (payments and payments.has_more)
    return Invoice(
        number=str(invoice.number),
        total=in_major_units(invoice.amount_due, currency),
        paid=in_major_units(invoice.amount_paid, currency),
        currency=currency,
        status=str(invoice.status),
        created_at=_at(invoice.created),
        payment_ids=ids if is_whole else (),
        has_credit_note=bool(invoice.post_payment_credit_notes_amount),
        items=listed(*(line.description for line in invoice.lines.data)),
    )


def _subscription(subscription: stripe.Subscription) -> Subscription:
    items = subscription["items"].data
    # The period is each item's, and not the subscription's.
    period_end = min((item.current_period_end for item in items), default=None)
    end = subscription.cancel_at or (period_end if subscription.cancel_at_period_end else None)
    ends = (_at(at) if at else None for at in (period_end, end))
    return Subscription(subscription.status.replace("_", " "), list(map(_item, items)), *ends)


def _item(item: stripe.SubscriptionItem) -> str:
    """Describe what is subscribed to. A price's nickname is left out, since Stripe hides it from customers."""
    price, every = item.price, item.price.recurring
    each = _money(price.unit_amount, price.currency).shown if price.unit_amount is not None else "a price by use"
    period = f" every {every.interval_count} {every.interval}".replace(" 1 ", " ") if every else ""
    return f"{getattr(item, 'quantity', None) or 1} at {each}{period}"


def _money(amount: int, currency: str) -> Money:
    return Money(in_major_units(amount, currency.upper()), currency.upper())


def _at(seconds: int) -> datetime:
    return datetime.fromtimestamp(seconds, UTC)
