"""Paying a refund. With no payment service, that means putting it on the list that finance pays from."""

from collections.abc import Iterator
from typing import Any, Protocol

from sqlalchemy import select

from bot import money
from bot.orders.ledger import Refund
from bot.store.database import Database, Tx, upsert
from bot.store.tables import payouts, requests

_RECORD = upsert(payouts).on_conflict_do_nothing()


class Payer(Protocol):
    honours_key: bool
    """Whether paying the same refund id twice pays once. If not, a payment that may have happened isn't repeated."""

    async def pay(self, refund: Refund) -> None: ...


class RecordForFinance:
    honours_key = True

    def __init__(self, db: Database) -> None:
        self._db = db

    async def pay(self, refund: Refund) -> None:
        await self._db.run(lambda tx: tx.run(_RECORD, request_id=refund.id, recorded_at=tx.now).close())


def export(tx: Tx) -> Iterator[dict[str, Any]]:
    columns = requests.c["id", "order_id", "email", "amount", "currency"]
    for row in tx.run(select(*columns, payouts.c.recorded_at).join(payouts).order_by(payouts.c.recorded_at)):
        yield {**row._asdict(), "amount": money.plain(row.amount, row.currency)}
