"""When a refund needs a person: the threshold, which a policy can replace, and what its order gives cause to doubt."""

from collections.abc import Iterable, Iterator
from datetime import datetime, timedelta
from decimal import Decimal
from typing import Literal, NamedTuple

from pydantic import BaseModel

from bot.approvals.policies import ask_a_person, by_policy, frees_all_of_it
from bot.approvals.states import PAID_OR_RESERVED
from bot.approvals.terms import Ruling
from bot.base import money
from bot.base.money import Money
from bot.config.approvals import REFUND
from bot.config.schema import Config
from bot.orders import twins
from bot.orders.book import OrderBook
from bot.orders.ledger import Balance
from bot.spending import totals
from bot.spending.limits import BAD_ENDINGS, DOUBTFUL_ENDINGS, Facts, MoneyTerms, Outflow, endings_among, impose
from bot.spending.totals import DAY
from bot.store.database import Tx

OLD_ORDER = timedelta(days=90)
IN_DOUBT = (
    "The shop reports a refund that was taken to be an earlier one of Signoff's, going by its amount. "
    "If it is another, less than this is left. Check in the shop."
)


Consent = Literal["asked", "named", "guessed"]
"""Whether the customer plainly asked for a refund's amount, only wrote it somewhere, or the agent chose it."""


class RefundFacts(Facts, frozen=True):
    in_doubt: bool = False

    def reasons(self, config: Config) -> list[str]:
        return [*super().reasons(config), *([IN_DOUBT] if self.in_doubt else [])]


class OrderAsShown(BaseModel, frozen=True):
    total: Decimal
    status: str
    placed_at: datetime | None
    left: Decimal
    earlier_refunds: tuple[str, ...]
    owned_by_link: bool
    items: str | None = None


class RefundTerms(MoneyTerms, frozen=True):
    consent: Consent = "asked"
    facts: RefundFacts | None = None
    """Like `order`, None if the refund was recovered from Slack after a restore."""
    order: OrderAsShown | None = None


class Asked(NamedTuple):
    order_id: str
    amount: Decimal
    currency: str
    reason: str
    account: str
    tier: str


def facts_of(
    tx: Tx, config: Config, order_book: OrderBook, balance: Balance, amount: Decimal, cautions: Iterable[str]
) -> RefundFacts:
    """Gather what the rules ask. `cautions` are those that the order's balance doesn't show."""
    order = balance.order
    earlier = totals.of_customer(tx, order_book.payee, but_for=order.order_id)
    earlier[order.currency] = earlier.get(order.currency, 0) + balance.spent
    return RefundFacts.after(
        earlier,
        Money(amount, order.currency),
        cautions=(*_cautions(tx, balance, amount), *cautions),
        doubts=tuple(_doubts(tx, order_book, balance)),
        paused=config.approvals.paused,
        in_doubt=balance.is_in_doubt(amount),
    )


def rule_on_refund(config: Config, asked: Asked, facts: Facts, outflow: Outflow) -> Ruling:
    """Decide whose approval a refund needs. A policy replaces the threshold, but every other rule still holds."""
    on_amount = _rule_on_amount(config, asked, facts)
    return impose(config, on_amount, REFUND, Money(asked.amount, asked.currency), facts, outflow)


def _rule_on_amount(config: Config, asked: Asked, facts: Facts) -> Ruling:
    def by_default() -> Ruling:
        reasons = tuple(_over_threshold(config, asked, facts))
        return ask_a_person(config, *reasons) if reasons else Ruling((), ())

    # CEL has no decimal type. These floats are only compared, never paid.
    values = asked._asdict() | {"amount": float(asked.amount), "cumulative": float(facts.cumulative)}
    ruling = by_policy(config, [REFUND], values, by_default)
    in_all = facts.in_all(values | {"amount": values["cumulative"]}, asked.currency)
    return ruling if frees_all_of_it(ruling, values, in_all) else by_default()


def _over_threshold(config: Config, asked: Asked, facts: Facts) -> Iterator[str]:
    thresholds, in_all = config.thresholds, {asked.currency: facts.cumulative, **facts.elsewhere}
    if (limit := thresholds.get(asked.currency)) is None:
        yield f"No threshold is set for {asked.currency}."
    elif asked.amount > limit:
        yield f"It is over the threshold of {money.show(limit, asked.currency)}."
    elif money.share(in_all, thresholds) > 1:
        total, most = money.show_all(in_all), money.show(limit, asked.currency)
        yield f"With earlier payments it comes to {total}, over the threshold of {most}."
    elif unmeasured := {code: total for code, total in facts.elsewhere.items() if not thresholds.get(code)}:
        yield f"The customer has also had {money.show_all(unmeasured)} lately, for which no threshold is set."


def _doubts(tx: Tx, order_book: OrderBook, balance: Balance) -> Iterator[str]:
    for how in endings_among({refund.state for refund in balance.refunds}, DOUBTFUL_ENDINGS):
        yield f"An earlier refund on this order {how}. Check in the shop whether it was paid."
    if twin := twins.refunded_twin(tx, order_book, balance.order):
        yield f"Order {twin} may be the same purchase, and has had a refund or a dispute."


def _cautions(tx: Tx, balance: Balance, amount: Decimal) -> Iterator[str]:
    for how in endings_among({refund.state for refund in balance.refunds}, BAD_ENDINGS):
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
