"""Ruling on past requests again, under a draft config. Each is taken with the facts that it had at the time."""

from collections import defaultdict, deque
from collections.abc import Iterable, Iterator
from datetime import datetime
from decimal import Decimal
from functools import partial
from typing import Literal, NamedTuple

from bot.actions.action import Action
from bot.approvals import records
from bot.approvals.request import Request
from bot.base.quorum import Stage
from bot.config.schema import Config
from bot.orders.ledger import DAY, Spent
from bot.store.columns import EPOCH
from bot.store.database import Tx
from bot.store.tables import requests, texts

Difference = Literal["newly needs a person", "no longer needs a person", "needs other approvers", "the same"]


class Replay(NamedTuple):
    request: Request
    difference: Difference
    reasons: tuple[str, ...]


class LastDay:
    """The automatic refunds of the last 24 hours in one currency, as the draft would have made them."""

    def __init__(self) -> None:
        self._refunds: deque[tuple[datetime, Decimal]] = deque()
        self._total = Decimal(0)

    def add(self, at: datetime, amount: Decimal) -> None:
        self._refunds.append((at, amount))
        self._total += amount

    def total(self, at: datetime) -> Spent:
        while self._refunds and self._refunds[0][0] <= at - DAY:
            self._total -= self._refunds.popleft()[1]
        return Spent(self._total, len(self._refunds))


def replay(tx: Tx, draft: Config, since: datetime | None) -> Iterator[Replay]:
    since, automatic = since or EPOCH, defaultdict[str, LastDay](LastDay)
    asked = (texts.c.subject == requests.c.id) & (texts.c.kind == "requested")
    past = records.REQUESTS.add_columns(texts.c.text).outerjoin(texts, asked).order_by(requests.c.created_at)
    # From a day earlier, for the daily limit.
    for row in tx.stream(past.where(requests.c.created_at >= since - DAY)).mappings():
        request = records.from_row(tx, **{name: row[name] for name in requests.c.keys()})  # noqa: SIM118
        assert isinstance(request, Action)
        today = automatic[row["currency"]]
        ruling = request.ruling(draft, row["text"] or "", partial(today.total, request.created_at))
        if ruling is None or request.terms.original:  # what was amended was asked for only once
            continue
        if request.money and not ruling.stages:
            today.add(request.created_at, request.money.amount)
        if request.created_at >= since:
            yield Replay(request, _difference(_signers(request.terms.stages), _signers(ruling.stages)), ruling.reasons)


def _signers(stages: Iterable[Stage]) -> list[tuple[set[str], int]]:
    return [(set(stage.approvers), stage.quorum) for stage in stages]


def _difference(was: list[tuple[set[str], int]], would_be: list[tuple[set[str], int]]) -> Difference:
    if was == would_be:
        return "the same"
    if was and would_be:
        return "needs other approvers"
    return "newly needs a person" if would_be else "no longer needs a person"
