"""Whether a request needs sign-off, and whose: the first policy that matches, or else the default rules."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import timedelta
from decimal import Decimal
from typing import Any

from bot.config.schema import Config, Stage
from bot.orders import ledger
from bot.orders.book import Account
from bot.orders.ledger import DAY, PAID_OR_RESERVED, Balance, State
from bot.store.database import Tx
from graphs.desk.turn import CallProposal, RefundProposal

OLD_ORDER = timedelta(days=90)


@dataclass(frozen=True)
class Ruling:
    stages: tuple[Stage, ...]
    reasons: tuple[str, ...]
    cumulative: Decimal = Decimal(0)
    linked_by: str | None = None
    over_daily_limit: bool = False


def rule_on(tx: Tx, config: Config, account: Account, balance: Balance, proposal: RefundProposal) -> Ruling:
    order, amount, link = balance.order, proposal.amount, account.link
    cumulative = amount + balance.spent + ledger.spent_elsewhere(tx, account, order)
    linked_by = link.admin if link and not ledger.approved_since(tx, link.customer, link.linked_at) else None

    # CEL has no decimal type. These floats are only compared, never paid.
    values = {"order_id": order.order_id, "reason": proposal.reason, "currency": order.currency}
    numbers = {"amount": float(amount), "cumulative": float(cumulative)}
    if ruling := _by_policy(config, "apply_refund", {**values, **numbers}):
        return replace(ruling, cumulative=cumulative, linked_by=linked_by)

    reasons = list(_default_reasons(tx, config, balance, amount, cumulative))
    if linked_by:
        reasons.append("It is the customer's first refund since an admin linked them.")
    daily_limit = config.auto_refunds_per_day(order.currency)
    over_daily_limit = not reasons and ledger.spent_automatically_today(tx, order.currency) + amount > daily_limit
    if over_daily_limit:
        reasons.append(f"Automatic refunds in the last 24 hours would pass {balance.show(daily_limit)}.")
    return Ruling(_ask_a_person(config) if reasons else (), tuple(reasons), cumulative, linked_by, over_daily_limit)


def rule_on_call(config: Config, call: CallProposal) -> Ruling:
    default = Ruling(_ask_a_person(config), ("No policy frees this tool.",))
    return _by_policy(config, call.tool, call.arguments) or default


def _by_policy(config: Config, tool: str, values: dict[str, Any]) -> Ruling | None:
    for policy in config.policies:
        matches = policy.tool == tool and policy.matches(values)
        if matches:
            return Ruling(policy.stages, (f"The policy “{policy.when}” applies.",))
        if matches is None:
            return Ruling(
                policy.stages or _ask_a_person(config), (f"The policy “{policy.when}” couldn't be evaluated.",)
            )
    return None


def _ask_a_person(config: Config) -> tuple[Stage, ...]:
    return (Stage(approvers=config.approvals.approvers),)


def _default_reasons(tx: Tx, config: Config, balance: Balance, amount: Decimal, cumulative: Decimal) -> Iterator[str]:
    order, limit = balance.order, config.refunds_over(balance.order.currency)
    if limit is None:
        yield f"No limit is set for {order.currency}."
    elif amount > limit:
        yield f"It is over the limit of {balance.show(limit)}."
    elif cumulative > limit:
        yield f"With earlier refunds it comes to {balance.show(cumulative)}, over the limit of {balance.show(limit)}."

    for ending in (State.REJECTED, State.EXPIRED):
        if any(refund.state == ending for refund in balance.refunds):
            yield f"An earlier refund on this order {'was rejected' if ending == State.REJECTED else 'expired'}."
    if any(
        refund.amount == amount and refund.state in PAID_OR_RESERVED and (refund.ended_at or tx.now) > tx.now - DAY
        for refund in balance.refunds
    ):
        yield "The same amount was refunded on this order in the last 24 hours."

    if not order.is_ordinary:
        yield f"The order's status is “{order.status}”."
    if order.placed_at and tx.now - order.placed_at > OLD_ORDER:
        yield f"The order is over {OLD_ORDER.days} days old."
