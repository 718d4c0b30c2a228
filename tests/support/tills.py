"""Shops of a team's own, whose books are outside the bot."""

from decimal import Decimal

from bot.shops.interface import Payout

current = None
"""The one that `SETTING` gives the bot."""
SETTING = 'shop = "tests.support.tills:current"\n'


class Till:
    async def look_up(self, order_id):
        return None


async def issue_credit(amount: Decimal, currency: str, customer_id: str, idempotency_key: str) -> str:
    """Credit the customer's account, at the same till."""
    await current.pay(Payout(idempotency_key, None, amount, currency, "", customer_id, None, None))
    return "Credited."
