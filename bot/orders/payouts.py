"""The refunds as finance sees them, and those that it has yet to pay."""

from collections.abc import Iterator
from decimal import Decimal
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, bindparam, func, select, text, update

from bot.approvals import receipts
from bot.base import money
from bot.base.notifications import to_staff
from bot.orders import book, ledger
from bot.orders.ledger import Refund
from bot.store import audit, outbox, restores
from bot.store.database import Tx
from bot.store.tables import OWED, requests, votes

COLUMNS = (
    *("id", "order_id", "email", "amount", "currency", "state", "approvers", "paid_via", "reference"),
    *("requested_at", "paid_at", "exported_at", "in_shop_figure"),
)
_CHANGE = update(requests).where(requests.c.id == bindparam("refund"))


class Owed(NamedTuple):
    number: int
    totals: dict[str, Decimal]
    oldest: list[tuple[Refund, str | None]]
    """Each with why it mustn't be paid yet, if it mustn't."""


def listing(tx: Tx, *only: ColumnElement[bool]) -> Iterator[dict[str, Any]]:
    in_favour = select(func.aggregate_strings(votes.c.cast_by, " ")).where(
        votes.c.request_id == requests.c.id, votes.c.approved
    )
    rows = ledger.REFUNDS.add_columns(*requests.c["email", "reference"], in_favour.label("approvers"))
    for row in tx.stream(rows.where(requests.c.order_id.is_not(None), *only)):
        values = row._asdict()
        refund = Refund.from_row(values)
        shown = {"amount": money.plain(refund.amount, refund.currency), "state": refund.standing}
        values |= shown | {"approvers": values["approvers"] or "", "requested_at": refund.created_at}
        yield {name: values[name] for name in COLUMNS}


def owed(tx: Tx, most: int) -> Owed:
    sums = select(requests.c.currency, func.count(), func.sum(requests.c.amount)).where(text(OWED))
    by_currency = tx.rows(sums.group_by(requests.c.currency))
    oldest = [(refund, why_held(tx, refund)) for refund in tx.all(Refund, ledger.REFUNDS.where(text(OWED)).limit(most))]
    return Owed(sum(count for _, count, _ in by_currency), {code: total for code, _, total in by_currency}, oldest)


def why_held(tx: Tx, refund: Refund) -> str | None:
    return ledger.balance(tx, book.get(tx, refund.order_id)).why_held(refund)


def mark_exported(tx: Tx) -> list[str]:
    """Stamp the owed refunds that haven't been exported with this moment, and return why any are held back."""
    held, count = [], 0
    if restores.backup_made_at(tx):
        restores.hold_exports(tx)
    for refund in tx.all(Refund, ledger.REFUNDS.where(text(OWED), requests.c.exported_at.is_(None))):
        if why := why_held(tx, refund):
            held.append(f"{refund.id} is held back: {why}")
        else:
            count += tx.run(_CHANGE, refund=refund.id, exported_at=tx.now)
    if count:
        audit.record(tx, "payouts_exported", None, count=count)
        outbox.post_to_approvers(tx, to_staff.Exported(count), receipt=receipts.of_the_log(tx))
    return held
