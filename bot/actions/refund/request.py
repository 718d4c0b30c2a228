"""The refund, as a kind of request."""

from dataclasses import dataclass
from decimal import Decimal
from typing import Any, Self

from bot.actions import lowering, results
from bot.actions.action import Action, Amendment, Effects
from bot.actions.refund import limits
from bot.actions.refund.limits import RefundTerms
from bot.approvals.terms import Ruling
from bot.base.catalogue.wording import Wording
from bot.config.schema import Config
from bot.orders import book, ledger, overlap
from bot.orders.ledger import Refund
from bot.spending.limits import Outflow
from bot.store.database import Tx
from graphs.refusal import Refusal


@dataclass(frozen=True)
class RefundRequest(Action):
    terms: RefundTerms
    refund: Refund
    """The same row, as the ledger reads it."""

    kind = audited_as = "refund"
    terms_type = RefundTerms
    verb = "Refund"
    shows_arguments = False
    interest = "own_link"

    @classmethod
    def from_row(cls, row: dict[str, Any]) -> Self:
        return super().from_row(row | {"refund": Refund.from_row(row)})

    @property
    def can_be_lowered(self) -> bool:
        return self.terms.facts is not None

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
        return super().on_receipt | {"paid_via": self.refund.paid_via}

    def ruling(self, config: Config, requested: str, outflow: Outflow) -> Ruling | None:
        asked = limits.Asked(
            self.refund.order_id, self.refund.amount, self.refund.currency, requested, **self.terms.of_customer
        )
        return limits.rule_on_refund(config, asked, self.terms.facts, outflow) if self.terms.facts else None

    def amendment(self, tx: Tx, config: Config, change: Decimal | dict[str, Any]) -> Amendment | Refusal:
        if not isinstance(change, Decimal):
            return super().amendment(tx, config, change)
        balance = ledger.balance(tx, book.get(tx, self.refund.order_id)).without(self.id)
        refusal = lowering.objection(self, change) or ledger.check_amount(balance, change)
        return refusal or lowering.to(tx, config, self, change, {})

    async def perform(self, effects: Effects) -> None:
        await effects.refunds.perform(self)

    def release(self, tx: Tx) -> None:
        if self.refund.in_shop_figure:  # what the shop reported was a refund of its own, then
            balance = ledger.balance(tx, book.get(tx, self.refund.order_id))
            overlap.settle(tx, balance, self.refund, is_included=False, by=None)

    def confirm(self, tx: Tx, config: Config, by: str) -> None:
        results.refunded(tx, config, self, is_paid=True, confirmed_by=by)
