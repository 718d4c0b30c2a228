"""The shop that a team has if it has no other: its imported orders, and a list that finance pays from."""

from bot.shops.interface import Payment, Payout


class OrderBook:
    async def look_up(self, order_id: str) -> None:
        """Return None, since nothing is newer than the order records."""

    async def pay(self, payout: Payout) -> Payment:
        return Payment("recorded")

    async def trace(self, payout: Payout) -> None:
        """Return None. Recording commits with the request's ending, so one that hasn't ended isn't recorded."""
