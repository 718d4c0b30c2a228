"""Adding orders to the records, or bringing them up to date. Refunds that were made here are never lost."""

from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from sqlalchemy import bindparam, column, insert, select, table, update

from bot.base.errors import SignoffError
from bot.orders import book, ledger, overlap
from bot.orders.importing import updates
from bot.orders.importing.rows import STORED, Row
from bot.orders.ledger import InShopFigure, Refund
from bot.store import outbox
from bot.store.columns import loaded_amount, stored_amount
from bot.store.database import Tx

# With no column types, because the rows are in the tables' units already.
_STORED = table("orders", *map(column, STORED))
_KNOWN = select(_STORED).where(_STORED.c.key.in_(bindparam("keys", expanding=True)))
_OF_CUSTOMERS = select(_STORED).where(_STORED.c.email.in_(bindparam("emails", expanding=True)))
_ADD, _CHANGE = insert(_STORED), update(_STORED).where(_STORED.c.key == bindparam("known_as"))
_CHANGED = ("known_as", *STORED[2:])
"""All but the id and the key, whose indexes would be written again."""


Authority = Literal["file", "correction", "live"]
"""Only a live shop, or a file that the team says is a correction, may contradict the records."""


class OrderChange(NamedTuple):
    old: Row | None
    new: Row
    refunds: Sequence[Refund] = ()
    findings: dict[str, InShopFigure] = {}
    """By refund, what the shop's new figure says of it."""


def known_among(tx: Tx, rows: Sequence[Row]) -> dict[str, Row]:
    """Return what the order records have on these orders, by key."""
    return {found.key: Row(*found) for found in tx.stream(_KNOWN, keys=[row.key for row in rows])}


def orders_of(tx: Tx, emails: Sequence[str]) -> Iterator[Row]:
    return (Row(*found) for found in tx.stream(_OF_CUSTOMERS, emails=emails))


def changes_in(
    tx: Tx, rows: Sequence[Row], known: dict[str, Row], source: str, authority: Authority, leaves_out_own: bool = False
) -> list[OrderChange]:
    """Work out what these rows change. `source` is whoever gave them, named as in a refund's `paid_via`.

    With `leaves_out_own`, its figure for refunds is known not to count those that Signoff paid through it.
    """
    changes = [OrderChange(None, row) for row in rows if row.key not in known]
    pairs = []
    for old, row in ((known[row.key], row) for row in rows if row.key in known):
        if authority == "file" and (problem := updates.contradiction(old, row)):
            raise SignoffError(f"The order records have changed during the import: {problem}.")
        if (new := updates.updated(old, row, is_live=authority == "live")) != old:
            pairs.append((old, new))
    refunds = ledger.refunds_on(tx, [old.order_id for old, _ in pairs])
    for old, new in pairs:
        ours, findings = refunds.get(old.order_id, []), dict[str, InShopFigure]()
        if ours and new.currency != old.currency:
            raise SignoffError(currency_is_fixed(old.order_id, old.currency))
        if in_question := [refund for refund in ours if not (leaves_out_own and refund.paid_via == source)]:
            known_outside, figure = loaded_amount(old.refunded_by_shop), loaded_amount(new.refunded_by_shop)
            outside, findings = overlap.explain(known_outside, figure, in_question, source)
            new = new._replace(refunded_by_shop=stored_amount(outside))
        if new != old or findings:
            changes.append(OrderChange(old, new, ours, findings))
    return changes


def currency_is_fixed(order_id: str, currency: str) -> str:
    return f"order {order_id} has refunds in {currency}, so its currency can't change"


def make(tx: Tx, changes: Sequence[OrderChange]) -> list[str]:
    """Save the changes, tell the team what it has to check, and return those lines."""
    if added := [dict(zip(STORED, change.new, strict=False)) for change in changes if change.old is None]:
        tx.connection.execute(_ADD, added)
    if changed := [dict(zip(_CHANGED, change.new[1:], strict=False)) for change in changes if change.old]:
        tx.connection.execute(_CHANGE, changed)
    doubts: list[str] = []
    for change in (change for change in changes if change.refunds):
        for refund_id, finding in change.findings.items():
            overlap.record(tx, refund_id, finding, None)
        balance = ledger.balance(tx, book.get(tx, change.new.order_id))
        doubts += overlap.doubts(balance, change.findings)
        for refund in (refund for refund in balance.refunds if refund.is_owed):
            outbox.draw_payout(tx, refund.id)
    overlap.tell_team(tx, doubts)
    return doubts
