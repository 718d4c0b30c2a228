"""Ruling on past requests again, under a draft config. Each is taken with the facts that it had at the time."""

from collections import defaultdict, deque
from collections.abc import Iterable, Iterator, Mapping
from datetime import datetime
from decimal import Decimal
from typing import Literal, NamedTuple

from bot.actions.action import Action
from bot.approvals import records
from bot.approvals.request import Request
from bot.approvals.states import AMENDED, MAY_HAVE_GONE_OUT
from bot.base.money import Money
from bot.base.period import Period
from bot.base.quorum import Stage
from bot.config.money import Budget
from bot.config.schema import Config
from bot.spending import budgets
from bot.spending.budgets import Standing
from bot.spending.totals import DAY, Spent
from bot.store.columns import EPOCH
from bot.store.database import Tx
from bot.store.tables import requests, texts

Difference = Literal["newly needs a person", "no longer needs a person", "needs other approvers", "the same"]


class Replay(NamedTuple):
    request: Request
    difference: Difference
    reasons: tuple[str, ...]


class RehearsedOutflow:
    """What would have gone out under the draft, up to the moment `now`, at which `party` asks."""

    def __init__(self, draft: Config) -> None:
        self._draft, self.now, self.party = draft, EPOCH, ""
        self._last_day: deque[tuple[datetime, Money]] = deque()
        self._automatic: dict[str, Spent] = {}
        self._by_budget = defaultdict[tuple[str, Period, str], dict[str, Decimal]](dict)

    def add(self, tool: str, paid: Money, is_automatic: bool) -> None:
        if is_automatic:
            self._last_day.append((self.now, paid))
            self._count(paid, 1)
        for budget in (budget for budget in self._draft.budgets if budget.covers(tool)):
            spent = self._spent_under(budget)
            spent[paid.currency] = spent.get(paid.currency, 0) + paid.amount

    def automatic_today(self) -> Mapping[str, Spent]:
        while self._last_day and self._last_day[0][0] <= self.now - DAY:
            self._count(self._last_day.popleft()[1], -1)
        return {currency: spent for currency, spent in self._automatic.items() if spent.payments}

    def budgets_of(self, tool: str) -> list[Standing]:
        draft = self._draft
        return [
            Standing.of(draft, budget, self._spent_under(budget)) for budget in draft.budgets if budget.covers(tool)
        ]

    def _count(self, paid: Money, times: int) -> None:
        self._automatic[paid.currency] = self._automatic.get(paid.currency, Spent()).plus(paid.amount * times, times)

    def _spent_under(self, budget: Budget) -> dict[str, Decimal]:
        whose = self.party if budget.per_account else ""
        return self._by_budget[budget.name, budgets.period_of(self._draft, budget, self.now), whose]


def replay(tx: Tx, draft: Config, since: datetime | None) -> Iterator[Replay]:
    since, outflow, freed = since or EPOCH, RehearsedOutflow(draft), set[str]()
    asked = (texts.c.subject == requests.c.id) & (texts.c.kind == "requested")
    past = records.REQUESTS.add_columns(texts.c.text).outerjoin(texts, asked).order_by(requests.c.created_at)
    # From earlier, for the daily limit and the budgets.
    start = min([since - DAY, *(budgets.period_of(draft, budget, since).start for budget in draft.budgets)])
    for row in tx.stream(past.where(requests.c.created_at >= start)).mappings():
        request = records.from_row(tx, **{name: row[name] for name in requests.c.keys()})  # noqa: SIM118
        assert isinstance(request, Action)
        outflow.now, outflow.party, first = request.created_at, request.party, request.terms.original
        # What was amended was asked for only once.
        ruling = None if first else request.ruling(draft, row["text"] or "", outflow)
        is_freed = ruling is not None and not ruling.stages
        freed |= {request.id} if is_freed and request.state in AMENDED else set()
        went_out = request.state in MAY_HAVE_GONE_OUT and not (first and first.id in freed)
        if request.money and (is_freed or went_out):
            outflow.add(request.tool, request.money, is_freed)
        if ruling and request.created_at >= since:
            yield Replay(request, _difference(_signers(request.terms.stages), _signers(ruling.stages)), ruling.reasons)


def _signers(stages: Iterable[Stage]) -> list[tuple[set[str], int]]:
    return [(set(stage.approvers), stage.quorum) for stage in stages]


def _difference(was: list[tuple[set[str], int]], would_be: list[tuple[set[str], int]]) -> Difference:
    if was == would_be:
        return "the same"
    if was and would_be:
        return "needs other approvers"
    return "newly needs a person" if would_be else "no longer needs a person"
