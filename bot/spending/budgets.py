"""Budgets: how much of one is used, and telling the admins when it runs low."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime
from decimal import Decimal
from fractions import Fraction

from bot.accounts import accounts
from bot.approvals.request import Request
from bot.base import money
from bot.base.money import Money
from bot.base.notifications import to_staff
from bot.base.period import Period
from bot.config.money import Budget
from bot.config.schema import Config
from bot.spending import totals
from bot.spending.totals import Payee
from bot.store import audit, flags, outbox
from bot.store.database import Tx

WARNED_AT = (Fraction(4, 5), Fraction(1))
PERIODS = {"day": "today", "week": "this week", "month": "this month"}


@dataclass(frozen=True)
class Standing:
    """A budget in one of its periods."""

    budget: Budget
    limits: Mapping[str, Decimal]
    spent: Mapping[str, Decimal]

    @classmethod
    def of(cls, config: Config, budget: Budget, spent: Mapping[str, Decimal]) -> "Standing":
        return cls(budget, config.by_currency(budget.amount), spent)

    @property
    def used(self) -> Fraction:
        return money.share(self.spent, self.limits)

    def objection(self, asked: Money) -> str | None:
        """Say why this much more can't go by itself, if it can't."""
        if not self.limits.get(asked.currency):
            return f"The budget “{self.budget.name}” allows nothing in {asked.currency}."
        if self.used + money.share({asked.currency: asked.amount}, self.limits) > 1:
            return f"It would go over the budget “{self.budget.name}”."
        return None

    def in_words(self, currency: str) -> str:
        """Say what is left, in this currency if the budget has an amount in it."""
        currency = currency if self.limits.get(currency) else max(self.limits, key=lambda code: bool(self.limits[code]))
        limit, step = self.limits[currency], money.minor_unit(currency)
        left = math.floor((1 - self.used) * Fraction(limit) / Fraction(step)) * step
        how_much = f"{money.show(left, currency)} left of" if left >= 0 else f"{money.show(-left, currency)} over its"
        uncounted = {code: total for code, total in self.spent.items() if not self.limits.get(code)}
        besides = f", not counting {money.show_all(uncounted)}" if uncounted else ""
        theirs = " for them" if self.budget.per_account else ""
        return f"{how_much} {money.show(limit, currency)} {PERIODS[self.budget.per]}{theirs}{besides}"


def period_of(config: Config, budget: Budget, at: datetime) -> Period:
    zone = config.hours.zone
    return Period.around(at.astimezone(zone).date(), budget.per, zone)


def standings(tx: Tx, config: Config, tool: str | None = None, payee: Payee | None = None) -> list[Standing]:
    """Return where the budgets stand now: all, or those that cover a tool. Those by account need a payee."""

    def standing(budget: Budget) -> Standing:
        period, whose = period_of(config, budget, tx.now), payee if budget.per_account else None
        return Standing.of(config, budget, totals.cleared_in(tx, period, budget.tools, whose))

    covering = (budget for budget in config.budgets if tool is None or budget.covers(tool))
    return [standing(budget) for budget in covering if payee or not budget.per_account]


def warn_of_low_ones(tx: Tx, config: Config, request: Request) -> None:
    """Tell the admins, once in a period, when a payment's budget reaches 80%, and once when it is used up."""
    payee = Payee.behind(tx, request)
    for standing in standings(tx, config, request.tool, payee):
        budget, period = standing.budget, period_of(config, standing.budget, tx.now)
        # A budget that has been raised is warned of afresh.
        whose = payee.account or payee.customer if budget.per_account else ""
        key = f"budget {budget.name} {budget.per} {money.show_all(standing.limits)}{whose}"
        reached = [mark for mark in WARNED_AT if standing.used >= mark]
        if [mark for mark in reached if flags.first_in(tx, period.end - tx.now, f"{key} {mark}")]:
            percent = math.floor(standing.used * 100)
            audit.record(tx, "budget_low", None, budget=budget.name, percent=percent)
            left = standing.in_words(str(request.currency))
            whom = {"account": accounts.name_of(tx, payee.account), "requester": request.requester} if whose else {}
            news = to_staff.BudgetRunningLow(list(config.admins), budget.name, percent, left, **whom)
            outbox.post(tx, config.approvals.channel, news)
