"""The rules that hold for money of every kind, whatever a policy says."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, replace
from decimal import Decimal
from fractions import Fraction
from typing import Any, Protocol, Self

from pydantic import BaseModel

from bot.approvals.policies import InAll, ask_a_person, with_a_person
from bot.approvals.states import State
from bot.approvals.terms import Ruling, Terms
from bot.base import money
from bot.base.money import Money
from bot.base.notifications import to_staff
from bot.config.schema import DAILY_LIMIT_FACTOR, Config
from bot.spending import budgets, totals
from bot.spending.budgets import Standing
from bot.spending.totals import Payee, Spent
from bot.store import flags, outbox
from bot.store.database import Tx

PAUSED = "Automatic payments are paused."
BAD_ENDINGS = {State.REJECTED: "was rejected", State.LOWERED: "was lowered", State.EXPIRED: "expired"}
DOUBTFUL_ENDINGS = {State.FAILED: "failed", State.UNKNOWN: "has an unknown outcome"}


class Facts(BaseModel, frozen=True):
    """What the rules ask about a payment, whatever the config. With these a request can be ruled on again."""

    cumulative: Decimal
    elsewhere: dict[str, Decimal] = {}
    """The customer's recent money in other currencies."""
    cautions: tuple[str, ...] = ()
    doubts: tuple[str, ...] = ()
    """Why the money may have gone already."""
    paused: bool = False

    @classmethod
    def after(cls, earlier: Mapping[str, Decimal], asked: Money, **others: Any) -> Self:
        """Make the facts of a payment to a customer who has had these totals lately."""
        elsewhere = {code: total for code, total in earlier.items() if code != asked.currency}
        return cls(cumulative=asked.amount + earlier.get(asked.currency, 0), elsewhere=elsewhere, **others)

    def in_all(self, values: dict[str, Any], currency: str) -> InAll:
        return InAll(values, Money(self.cumulative, currency), self.elsewhere)

    def reasons(self, config: Config) -> list[str]:
        return [*self.cautions, *([PAUSED] if self.paused or config.approvals.paused else []), *self.doubts]


class MoneyTerms(Terms, frozen=True):
    facts: Facts | None = None
    """None if it moves no money, or was recovered from Slack after a restore."""


class Outflow(Protocol):
    """What has gone out before a payment: in fact, or in a rehearsal."""

    def automatic_today(self) -> Mapping[str, Spent]: ...

    def budgets_of(self, tool: str) -> list[Standing]: ...


@dataclass(frozen=True)
class LedgerOutflow:
    """The outflow as of a transaction. Writers take turns, so it holds until the new request is stored."""

    tx: Tx
    config: Config
    payee: Payee

    def automatic_today(self) -> Mapping[str, Spent]:
        return totals.automatic_today(self.tx)

    def budgets_of(self, tool: str) -> list[Standing]:
        return budgets.standings(self.tx, self.config, tool, self.payee)


def impose(config: Config, on_amount: Ruling, tool: str, asked: Money, facts: Facts, outflow: Outflow) -> Ruling:
    """Add the rules that always hold to what a policy or the threshold says of a payment's amount."""
    ruling = with_a_person(config, on_amount, reasons_besides_amount(config, tool, asked, facts, outflow))
    if not ruling.stages and (limit := _daily_limit_passed(config, asked, outflow.automatic_today())):
        reason = f"Automatic payments in the last 24 hours would pass {limit}."
        return replace(ask_a_person(config, reason), daily_limit=limit)
    return ruling


def reasons_besides_amount(config: Config, tool: str, asked: Money, facts: Facts, outflow: Outflow) -> list[str]:
    return [*facts.reasons(config), *filter(None, (one.objection(asked) for one in outflow.budgets_of(tool)))]


def announce_daily_limit(tx: Tx, config: Config, ruling: Ruling) -> None:
    if ruling.daily_limit and flags.first_in(tx, totals.DAY, f"daily limit {ruling.daily_limit}"):
        outbox.post(tx, config.approvals.channel, to_staff.DailyLimitReached(list(config.admins), ruling.daily_limit))


def endings_among(states: Collection[State], endings: Mapping[State, str]) -> Iterator[str]:
    return (how for ending, how in endings.items() if ending in states)


def _daily_limit_passed(config: Config, asked: Money, before: Mapping[str, Spent]) -> str | None:
    """Return the limit in words, if this payment would pass it. Each currency uses up a share of the one limit."""
    limits, today = (
        config.daily_limits,
        {**before, asked.currency: before.get(asked.currency, Spent()).plus(asked.amount)},
    )
    used = money.share({code: spent.total for code, spent in today.items()}, limits)
    used += Fraction(sum(spent.payments for code, spent in today.items() if code not in limits), DAILY_LIMIT_FACTOR)
    if (most := limits.get(asked.currency)) != 0 and used <= 1:
        return None
    limit = f"{DAILY_LIMIT_FACTOR} payments in {asked.currency}" if most is None else money.show(most, asked.currency)
    return f"{limit}, counting other currencies too" if len(today) > 1 and most != 0 else limit
