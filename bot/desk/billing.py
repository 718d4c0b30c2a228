"""What a turn reads from Stripe for an account, in words for the agents."""

import asyncio
from collections.abc import Iterator, Mapping

import structlog

from bot.base.json_schema import Schema
from bot.shops.billing import Plan
from bot.shops.shops import Shops
from bot.tools.own_tool import OwnTool
from graphs.desk.tools import CreditBalance
from graphs.desk.turn import CallProposal, CreditProposal

log = structlog.get_logger()

REFRESH_SECONDS = 5
"""How long a turn waits for a shop."""
CREDIT_SCHEMA = CreditBalance.model_json_schema()


def schema_of(call: CallProposal, tools: Mapping[str, OwnTool]) -> Schema:
    return CREDIT_SCHEMA if isinstance(call, CreditProposal) else tools[call.tool].schema


class LiveBilling:
    """One Stripe customer, for one turn. If Stripe doesn't answer, the order records serve."""

    def __init__(self, shops: Shops, customer: str) -> None:
        self._shops, self._customer, self._has_read = shops, customer, False

    async def read_invoices(self) -> None:
        if not self._has_read:
            self._has_read = True
            try:
                await asyncio.wait_for(self._shops.read_invoices(self._customer), REFRESH_SECONDS)
            except Exception as error:
                log.warning("invoices_not_read", error=type(error).__name__)

    async def plan(self) -> list[str]:
        assert self._shops.billing
        try:
            return list(_in_words(await asyncio.wait_for(self._shops.billing.plan(self._customer), REFRESH_SECONDS)))
        except Exception as error:
            log.warning("subscription_not_read", error=type(error).__name__)
            return ["The subscription and the balance can't be read just now. Say so, and offer to call a person."]


def _in_words(plan: Plan) -> Iterator[str]:
    for status, items, period_ends_at, ends_at in plan.subscriptions:
        dates = [f"its period runs until {period_ends_at:%Y-%m-%d}"] if period_ends_at else []
        dates += [f"it is cancelled from {ends_at:%Y-%m-%d}"] if ends_at else []
        yield f"Subscription: {', '.join([status, ' and '.join(items), *dates])}."
    if not plan.subscriptions:
        yield "There is no current subscription."
    if plan.credit is None:
        yield "There is no credit on the balance."
    else:
        size = plan.credit._replace(amount=abs(plan.credit.amount)).shown
        yield f"Balance: {size} {'comes off' if plan.credit.amount > 0 else 'is added to'} the next invoice."
