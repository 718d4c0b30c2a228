"""`signoff policy rehearse` in the terminal."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import datetime
from decimal import Decimal
from pathlib import Path
from typing import get_args

import click

from bot.actions.rehearsal import Difference, Replay, replay
from bot.approvals.states import State
from bot.base import money
from bot.base.terminal import counted, printable
from bot.cli.data import Row, show, transaction
from bot.config import keys, live
from bot.config.file import load_config
from bot.runtime.kinds import KINDS
from bot.store.database import Tx

LISTED = 20


@dataclass
class Group:
    count: int = 0
    turned_down: int = 0
    amounts: dict[str, Decimal] = field(default_factory=dict)
    largest: list[Replay] = field(default_factory=list)

    def add(self, replayed: Replay) -> None:
        self.count += 1
        self.turned_down += replayed.request.state in (State.REJECTED, State.LOWERED)
        if asked := replayed.request.money:
            self.amounts[asked.currency] = self.amounts.get(asked.currency, 0) + asked.amount
        self.largest.append(replayed)
        if len(self.largest) > 10 * LISTED:
            self.trim()

    def trim(self) -> list[Replay]:
        self.largest.sort(key=lambda replayed: -(replayed.request.amount or 0))
        del self.largest[LISTED:]
        return self.largest


def rehearse(file: Path, since: datetime | None, as_json: bool) -> None:
    written = load_config(file)
    with transaction(reading=True) as tx:
        stored = live.settings(tx)
    kept = live.outlasting(stored, written)
    kept.pop(keys.PAUSED, None)  # today's pause would hide every difference
    draft = keys.with_values(written, keys.flatten(written) | kept)
    for key, value in kept.items():
        verb = "stays" if value == stored[key].value else "would be"
        click.echo(f"{key} {verb} {value}: the draft doesn't undo what {stored[key].set_by} did in Slack.", err=True)

    def differences(tx: Tx) -> Iterator[Row]:
        return (_row(replayed) for replayed in replay(tx, draft, since) if replayed.difference != "the same")

    if as_json:
        show(differences, "json", kinds=KINDS)
        return
    groups = {difference: Group() for difference in get_args(Difference)}
    with transaction(reading=True, kinds=KINDS) as tx:
        for replayed in replay(tx, draft, since):
            groups[replayed.difference].add(replayed)
    total = sum(group.count for group in groups.values())
    same = groups.pop("the same").count
    click.echo(f"Replayed {counted(total, 'request')} under {file}. {same:,} would go the same way.")
    for difference, group in groups.items():
        click.echo("\n".join(["", *_summary(difference, group)]))


def _summary(difference: Difference, group: Group) -> Iterator[str]:
    amounts = money.show_all(group.amounts)
    yield f"{difference.capitalize()}: {group.count:,}{amounts and f', for {amounts}'}"
    if difference == "no longer needs a person" and group.turned_down:
        yield f"  A person rejected or lowered {group.turned_down:,} of these."
    for request, _, reasons in group.trim():
        line = (
            f"  {request.id}  {request.created_at:%Y-%m-%d}  {request.subject} ({request.state})  {' '.join(reasons)}"
        )
        yield printable(line).rstrip()
    if group.count > LISTED:
        yield f"  These are the {LISTED} largest. --json lists them all."


def _row(replayed: Replay) -> Row:
    request = replayed.request
    return {
        "request_id": request.id,
        "created_at": request.created_at,
        "tool": request.tool,
        "order_id": request.order_id,
        "amount": request.money and money.plain(*request.money),
        "currency": request.currency,
        "state": request.state,
        "difference": replayed.difference,
        "reasons": replayed.reasons,
    }
