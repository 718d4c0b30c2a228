"""The shop that a team has if it has no other: its imported orders, and a list that finance pays from."""

from bot.shops.interface import Payment, Payout


class OrderBook:
    async def look_up(self, order_id: str) -> None:
        """Nothing is newer than the book."""

    async def pay(self, payout: Payout) -> Payment:
        return Payment("recorded")

    async def trace(self, payout: Payout) -> None:
        """Recording commits with the request's ending, so one that hasn't ended isn't recorded."""
