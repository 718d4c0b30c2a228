"""When a refund needs a person: the limit on its amount, which a policy can replace, and the rules that always hold."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from datetime import datetime, timedelta
from decimal import Decimal
from typing import Literal, NamedTuple

from pydantic import BaseModel

from bot.approvals.policies import ask_a_person, by_policy, with_a_person
from bot.approvals.states import PAID_OR_RESERVED, State
from bot.approvals.terms import Ruling, Terms
from bot.base import money
from bot.config.approvals import REFUND
from bot.config.schema import DAILY_LIMIT_FACTOR, Config
from bot.orders import ledger, twins
from bot.orders.book import Account
from bot.orders.ledger import DAY, Balance, Spent
from bot.store.database import Tx

OLD_ORDER = timedelta(days=90)
IN_DOUBT = (
    "The shop reports a refund that was taken to be an earlier one of Signoff's, going by its amount. "
    "If it is another, less than this is left. Check in the shop."
)
BAD_ENDINGS = {State.REJECTED: "was rejected", State.LOWERED: "was lowered", State.EXPIRED: "expired"}
DOUBTFUL_ENDINGS = {State.FAILED: "failed", State.UNKNOWN: "has an unknown outcome"}


Consent = Literal["asked", "named", "guessed"]
"""Whether the customer plainly asked for a refund's amount, only wrote it somewhere, or the agent chose it."""


class Facts(BaseModel, frozen=True):
    """What the rules ask about a refund, whatever the config. With these a request can be ruled on again."""

    cumulative: Decimal
    cautions: tuple[str, ...] = ()
    doubts: tuple[str, ...] = ()
    """Why the money may have gone back already."""
    paused: bool = False
    in_doubt: bool = False


class OrderAsShown(BaseModel, frozen=True):
    total: Decimal
    status: str
    placed_at: datetime | None
    left: Decimal
    earlier_refunds: tuple[str, ...]
    owned_by_link: bool
    items: str | None = None


class RefundTerms(Terms, frozen=True):
    consent: Consent = "asked"
    facts: Facts | None = None
    """Like `order`, None if the refund was recovered from Slack after a restore."""
    order: OrderAsShown | None = None


class Asked(NamedTuple):
    order_id: str
    amount: Decimal
    currency: str
    reason: str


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
    """Decide whose approval a refund needs. A policy replaces the threshold, but every other rule still holds."""
    ruling = _rule_on_amount(config, asked, facts.cumulative)
    ruling = with_a_person(config, ruling, reasons_besides_amount(config, facts))
    if not ruling.stages and (limit := _daily_limit_passed(config, asked, automatic_today())):
        reason = f"Automatic refunds in the last 24 hours would pass {limit}."
        return replace(ask_a_person(config, reason), daily_limit=limit)
    return ruling


def reasons_besides_amount(config: Config, facts: Facts) -> tuple[str, ...]:
    paused = ["Automatic refunds are paused."] if facts.paused or config.approvals.paused else []
    return (*facts.cautions, *paused, *facts.doubts, *([IN_DOUBT] if facts.in_doubt else []))


def _rule_on_amount(config: Config, asked: Asked, cumulative: Decimal) -> Ruling:
    def by_default() -> Ruling:
        reasons = tuple(_over_threshold(config, asked, cumulative))
        return ask_a_person(config, *reasons) if reasons else Ruling((), ())

    # CEL has no decimal type. These floats are only compared, never paid.
    values = asked._asdict() | {"amount": float(asked.amount), "cumulative": float(cumulative)}
    ruling = by_policy(config, [REFUND], values, by_default)
    # To ask in parts must free no more than to ask for all of it at once.
    if ruling.policy and not ruling.stages and not ruling.policy.matches(values | {"amount": float(cumulative)}):
        return by_default() if by_default().stages else ruling
    return ruling


def _daily_limit_passed(config: Config, asked: Asked, today: Spent) -> str | None:
    """Return the limit in words, if this refund would pass it."""
    if (most := config.auto_refunds_per_day(asked.currency)) is None:
        return f"{DAILY_LIMIT_FACTOR} refunds in {asked.currency}" if today.refunds >= DAILY_LIMIT_FACTOR else None
    return money.show(most, asked.currency) if today.total + asked.amount > most else None


def _over_threshold(config: Config, asked: Asked, cumulative: Decimal) -> Iterator[str]:
    if (limit := config.refunds_over(asked.currency)) is None:
        yield f"No threshold is set for {asked.currency}."
    elif asked.amount > limit:
        yield f"It is over the threshold of {money.show(limit, asked.currency)}."
    elif cumulative > limit:
        total, most = (money.show(amount, asked.currency) for amount in (cumulative, limit))
        yield f"With earlier refunds it comes to {total}, over the threshold of {most}."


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
