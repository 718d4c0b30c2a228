"""Whether a request needs sign-off, and whose: the first policy that matches, or else the default rules."""

from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass, replace
from datetime import timedelta
from decimal import Decimal
from typing import Any, NamedTuple

from bot import money
from bot.approvals.terms import Facts, Pause
from bot.config.approvals import REFUND, Policy, Stage
from bot.config.schema import DAILY_LIMIT_FACTOR, Config
from bot.config.workflows import RESERVED
from bot.orders import ledger, twins
from bot.orders.book import Account
from bot.orders.ledger import DAY, PAID_OR_RESERVED, Balance, Spent, State
from bot.store.database import Tx

OLD_ORDER = timedelta(days=90)
IN_DOUBT = (
    "The shop reports a refund that was taken to be an earlier one of Signoff's, going by its amount. "
    "If it is another, less than this is left. Check in the shop."
)
BAD_ENDINGS = {State.REJECTED: "was rejected", State.LOWERED: "was lowered", State.EXPIRED: "expired"}
DOUBTFUL_ENDINGS = {State.FAILED: "failed", State.UNKNOWN: "has an unknown outcome"}


class Asked(NamedTuple):
    order_id: str
    amount: Decimal
    currency: str
    reason: str


@dataclass(frozen=True)
class Ruling:
    stages: tuple[Stage, ...]
    reasons: tuple[str, ...]
    policy: Policy | None = None
    daily_limit: str | None = None
    """The daily limit, in words, if that is why it needs a person."""


def facts_of(
    tx: Tx, config: Config, account: Account, balance: Balance, amount: Decimal, cautions: Iterable[str]
) -> Facts:
    """Gather what the rules ask. `cautions` are those that the order's balance doesn't show."""
    return Facts(
        cumulative=amount + balance.spent + ledger.spent_elsewhere(tx, account, balance.order),
        cautions=(*_cautions(tx, balance, amount), *cautions),
        doubts=tuple(_doubts(tx, balance)),
        paused=config.approvals.paused,
        in_doubt=balance.is_in_doubt(amount),
    )


def rule_on_refund(config: Config, asked: Asked, facts: Facts, automatic_today: Callable[[], Spent]) -> Ruling:
    """A policy takes the place of the limit on the amount. Every other rule holds whatever it says."""
    ruling = _rule_on_amount(config, asked, facts.cumulative)
    ruling = with_a_person(config, ruling, reasons_besides_amount(config, facts))
    if not ruling.stages and (limit := _daily_limit_passed(config, asked, automatic_today())):
        reason = f"Automatic refunds in the last 24 hours would pass {limit}."
        return replace(_ask_a_person(config, reason), daily_limit=limit)
    return ruling


def with_a_person(config: Config, ruling: Ruling, reasons: Collection[str]) -> Ruling:
    """Make a ruling need someone for these reasons, if there are any."""
    if reasons and not ruling.stages:
        return _ask_a_person(config, *reasons)
    return replace(ruling, reasons=(*ruling.reasons, *reasons))


def reasons_besides_amount(config: Config, facts: Facts) -> tuple[str, ...]:
    paused = ["Automatic refunds are paused."] if facts.paused or config.approvals.paused else []
    return (*facts.cautions, *paused, *facts.doubts, *([IN_DOUBT] if facts.in_doubt else []))


def _rule_on_amount(config: Config, asked: Asked, cumulative: Decimal) -> Ruling:
    def by_default() -> Ruling:
        reasons = tuple(_over_limit(config, asked, cumulative))
        return _ask_a_person(config, *reasons) if reasons else Ruling((), ())

    # CEL has no decimal type. These floats are only compared, never paid.
    values = asked._asdict() | {"amount": float(asked.amount), "cumulative": float(cumulative)}
    ruling = _by_policy(config, [REFUND], values, by_default)
    # To ask in parts must free no more than to ask for all of it at once.
    if ruling.policy and not ruling.stages and not ruling.policy.matches(values | {"amount": float(cumulative)}):
        return by_default() if by_default().stages else ruling
    return ruling


def _daily_limit_passed(config: Config, asked: Asked, today: Spent) -> str | None:
    """Return the limit in words, if this refund would pass it."""
    if (most := config.auto_refunds_per_day(asked.currency)) is None:
        return f"{DAILY_LIMIT_FACTOR} refunds in {asked.currency}" if today.refunds >= DAILY_LIMIT_FACTOR else None
    return money.show(most, asked.currency) if today.total + asked.amount > most else None


def rule_on_call(
    config: Config, tool: str, arguments: Any, why: str = "No policy frees this tool.", pause: Pause | None = None
) -> Ruling:
    """A policy that names a workflow is for all that it asks."""
    if pause is None:
        return _by_policy(config, [tool], arguments, lambda: _ask_a_person(config, why))
    values = arguments if isinstance(arguments, dict) else {"value": arguments}
    by_default = _ask_a_person(config, why if pause.kind == "tool" else "The workflow asks for it.")
    ruling = _by_policy(config, [tool, pause.workflow], values, lambda: by_default)
    # A policy that frees a built-in tool counts on that tool's checks, which a graph's namesake doesn't make.
    needs_a_person = tool in RESERVED or pause.answer_schema is not None
    return by_default if needs_a_person and not ruling.stages else ruling


def _by_policy(config: Config, tools: list[str], values: dict[str, Any], by_default: Callable[[], Ruling]) -> Ruling:
    """A condition that fails might have been true or false, so the request gets whichever asks for more votes."""
    possible, doubts, has_failed = [], [], False
    for policy in (policy for policy in config.every_policy if policy.tool in tools):
        if (matches := policy.matches(_comparable(config, policy, values))) is None:
            possible.append(Ruling(policy.stages, (), policy))
            is_foreign = policy.matches(values) is not None
            why = f"is about amounts in {config.currency}" if is_foreign else "couldn't be evaluated"
            has_failed = has_failed or not is_foreign
            doubts.append(f"The policy “{policy.name or policy.when}” {why}.")
        elif matches:
            possible.append(Ruling(policy.stages, (f"The policy “{policy.name or policy.when}” applies.",), policy))
            break
    else:
        possible.append(by_default())
    strictest = max(possible, key=lambda ruling: sum(stage.quorum for stage in ruling.stages))
    if has_failed and not strictest.stages:
        return _ask_a_person(config, *doubts)
    return replace(strictest, reasons=(*doubts, *strictest.reasons))


def _comparable(config: Config, policy: Policy, values: dict[str, Any]) -> dict[str, Any]:
    """Leave out the numbers if they are in another currency than the desk's, and the condition names none."""
    currency = values.get("currency")
    if not isinstance(currency, str) or currency.upper() == config.currency or "currency" in policy.variables:
        return values
    return {name: value for name, value in values.items() if type(value) not in (int, float)}


def _ask_a_person(config: Config, *reasons: str) -> Ruling:
    return Ruling((Stage(approvers=config.approvals.approvers),), reasons)


def _over_limit(config: Config, asked: Asked, cumulative: Decimal) -> Iterator[str]:
    if (limit := config.refunds_over(asked.currency)) is None:
        yield f"No limit is set for {asked.currency}."
    elif asked.amount > limit:
        yield f"It is over the limit of {money.show(limit, asked.currency)}."
    elif cumulative > limit:
        total, most = (money.show(amount, asked.currency) for amount in (cumulative, limit))
        yield f"With earlier refunds it comes to {total}, over the limit of {most}."


def _doubts(tx: Tx, balance: Balance) -> Iterator[str]:
    for ending, how in DOUBTFUL_ENDINGS.items():
        if any(refund.state == ending for refund in balance.refunds):
            yield f"An earlier refund on this order {how}. Check in the shop whether it was paid."
    if twin := twins.refunded_twin(tx, balance.order):
        yield f"Order {twin} may be the same purchase, and has had a refund or a dispute."


def _cautions(tx: Tx, balance: Balance, amount: Decimal) -> Iterator[str]:
    for ending, how in BAD_ENDINGS.items():
        if any(refund.state == ending for refund in balance.refunds):
            yield f"An earlier refund on this order {how}."
    if any(
        refund.amount == amount and refund.state in PAID_OR_RESERVED and (refund.ended_at or tx.now) > tx.now - DAY
        for refund in balance.refunds
    ):
        yield "The same amount was refunded on this order in the last 24 hours."

    if not (order := balance.order).is_ordinary:
        yield f"The order's status is “{order.status}”."
    if order.placed_at and tx.now - order.placed_at > OLD_ORDER:
        yield f"The order is over {OLD_ORDER.days} days old."
