"""The refund, as a kind of request."""

from dataclasses import dataclass
from typing import Any, Self

from bot.actions import results
from bot.actions.action import Action, Effects
from bot.base import money
from bot.base.catalogue.wording import Wording
from bot.config.schema import Config
from bot.orders import book, ledger, links, overlap
from bot.orders.ledger import Refund
from bot.store.database import Tx


@dataclass(frozen=True)
class RefundRequest(Action):
    refund: Refund
    """The same row, as the ledger reads it."""

    kind = audited_as = "refund"
    verb = "Refund"
    shows_arguments = False
    interest = "own_link"

    @classmethod
    def from_row(cls, row: dict[str, Any]) -> Self:
        return super().from_row(row | {"refund": Refund.from_row(row)})

    @property
    def money(self) -> Refund:
        return self.refund

    @property
    def subject(self) -> str:
        return f"{self.refund.shown_amount} on order {self.refund.order_id}"

    @property
    def when_done(self) -> str:
        reference = f" ({self.reference})" if self.reference else ""
        return "It is recorded for finance to pay." if self.refund.is_owed else f"It is paid{reference}."

    def status(self, say: Wording) -> str:
        return self.refund.status(say)

    @property
    def needs_agent(self) -> bool:
        return self.terms.consent != "asked"

    @property
    def on_receipt(self) -> dict[str, Any]:
        shown = {name: getattr(self.refund, name) for name in ("order_id", "amount", "currency", "paid_via")}
        return shown | {"is_paid": bool(self.refund.paid_at)}

    def benefits(self, tx: Tx, user: str) -> bool:
        """Tell whether the order is this person's, even by a link made since the refund was asked for."""
        return super().benefits(tx, user) or bool(self.email and user in links.linked_to(tx, self.email))

    async def perform(self, effects: Effects) -> None:
        await effects.refunds.perform(self)

    @property
    def is_news(self) -> bool:
        return True

    def outcome(self, say: Wording) -> list[str]:
        if not (original := self.terms.original):
            return [self.status(say)]
        return [self.status(say), say("lowered_from", amount=money.show(original.amount, self.refund.currency))]

    def release(self, tx: Tx) -> None:
        if self.refund.in_shop_figure:  # what the shop reported was a refund of its own, then
            balance = ledger.balance(tx, book.get(tx, self.refund.order_id))
            overlap.settle(tx, balance, self.refund, is_included=False, by=None)

    def confirm(self, tx: Tx, config: Config, by: str) -> None:
        results.refunded(tx, config, self, is_paid=True, confirmed_by=by)
