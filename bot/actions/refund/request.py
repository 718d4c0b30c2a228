"""The refund, as a kind of request."""

from collections.abc import Callable
from dataclasses import dataclass
from decimal import Decimal
from typing import Any, Self

from bot.actions import results
from bot.actions.action import Action, Amendment, Effects
from bot.actions.refund import limits
from bot.actions.refund.limits import RefundTerms
from bot.approvals.states import State
from bot.approvals.terms import Ruling
from bot.base import money
from bot.base.catalogue.wording import Wording
from bot.config.schema import Config
from bot.orders import book, ledger, links, overlap
from bot.orders.ledger import Refund, Spent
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
    can_be_lowered = True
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

    def ruling(self, config: Config, requested: str, spent_today: Callable[[], Spent]) -> Ruling | None:
        asked = limits.Asked(self.refund.order_id, self.refund.amount, self.refund.currency, requested)
        return limits.rule_on_refund(config, asked, self.terms.facts, spent_today) if self.terms.facts else None

    def amendment(self, tx: Tx, config: Config, change: Decimal | dict[str, Any]) -> Amendment | Refusal:
        """Work out the refund for less. It needs the same approvals, so that lowering can't get round a stage."""
        refund, facts = self.refund, self.terms.facts
        if not (isinstance(change, Decimal) and facts):
            return super().amendment(tx, config, change)
        if change >= refund.amount:
            return Refusal("not_lower", {"amount": refund.shown_amount})
        balance = ledger.balance(tx, book.get(tx, refund.order_id)).without(self.id)
        if refusal := ledger.check_amount(balance, change):
            return refusal
        facts = facts.model_copy(update={"cumulative": facts.cumulative - refund.amount + change})
        asked = balance.show((self.terms.original or refund).amount)
        why = f"It needs the same approvals as the {asked} that was asked for."
        reasons = (why, *limits.reasons_besides_amount(config, facts))
        terms = self.terms.model_copy(update={"facts": facts, "reasons": reasons})
        columns = {"order_id": refund.order_id, "amount": change, "currency": refund.currency}
        return Amendment(State.LOWERED, f"made it {balance.show(change)}, which is", terms, {}, columns)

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
