"""Lowering a payment of any kind. It needs the same approvals as before, so that lowering can't get round a stage."""

from collections.abc import Mapping
from decimal import Decimal

from bot.actions.action import Action, Amendment
from bot.approvals.states import State
from bot.config.schema import Config
from bot.spending import limits
from bot.spending.limits import LedgerOutflow, MoneyTerms
from bot.spending.totals import Payee
from bot.store.database import Tx
from graphs.refusal import Refusal


def objection(request: Action, amount: Decimal) -> Refusal | None:
    if not (request.money and request.can_be_lowered):
        return Refusal("cant_be_lowered" if request.money else "no_amount")
    return Refusal("not_lower", {"amount": request.shown_amount}) if amount >= request.money.amount else None


def to(tx: Tx, config: Config, request: Action, amount: Decimal, written: Mapping[str, str]) -> Amendment:
    """Return the request for this amount, which its kind has checked. `written` are the texts that change with it."""
    terms, was = request.terms, request.money
    assert was and isinstance(terms, MoneyTerms) and terms.facts
    new = was._replace(amount=amount)
    facts = terms.facts.model_copy(update={"cumulative": terms.facts.cumulative - was.amount + amount})
    why = f"It needs the same approvals as the {request.lowered_from or was.shown} that was asked for."
    outflow = LedgerOutflow(tx, config, Payee.behind(tx, request))
    reasons = (why, *limits.reasons_besides_amount(config, request.tool, new, facts, outflow))
    terms = terms.model_copy(update={"facts": facts, "reasons": reasons})
    return Amendment(State.LOWERED, f"made it {new.shown}, which is", terms, written, new._asdict())
