"""What an import has to tell whoever ran it."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from bot.orders.book import ORDINARY_STATUSES
from bot.orders.importing import merging
from bot.orders.importing.merging import OrderChange
from bot.orders.importing.rows import Row
from bot.orders.twins import Purchase, Purchases
from bot.store.columns import loaded_amount, loaded_instant
from bot.store.database import Tx

CHANGES_KEPT = 20


@dataclass
class Report:
    layout: str
    orders: int = 0
    added: int = 0
    changed: int = 0
    skipped: int = 0
    """Rows of checkouts that never became a charge."""
    without_email: int = 0
    unpaid: int = 0
    still_unpaid: int = 0
    """Those that are on record as unpaid, and of whose payment the file says nothing."""
    need_a_person: int = 0
    twins: int = 0
    first_twins: tuple[str, str] | None = None
    unread: list[str] = field(default_factory=list)
    first_changes: list[OrderChange] = field(default_factory=list)
    doubts: list[str] = field(default_factory=list)

    def count(self, rows: Sequence[Row], known: dict[str, Row], changes: Sequence[OrderChange]) -> None:
        after = known | {change.new.key: change.new for change in changes}
        for row in rows:
            order = after[row.key]
            self.without_email += order.email is None
            self.unpaid += row.unpaid > 0
            self.still_unpaid += order.unpaid > 0 and not row.unpaid
            self.need_a_person += order.status not in ORDINARY_STATUSES and not order.unpaid
        added = sum(change.old is None for change in changes)
        self.added, self.changed = self.added + added, self.changed + len(changes) - added
        self.first_changes += changes[: CHANGES_KEPT - len(self.first_changes)]

    def count_twins(self, tx: Tx, changes: Sequence[OrderChange]) -> None:
        """Look for the new orders among those on record, before they are added."""
        added, earlier = [change.new for change in changes if change.old is None and change.new.email], Purchases()
        for row in merging.orders_of(tx, list({str(row.email) for row in added})):
            earlier.add(_purchase(row))
        for row in added:
            if twin := earlier.twin_of(_purchase(row)):
                self.twins, self.first_twins = self.twins + 1, self.first_twins or (row.order_id, twin)


def _purchase(row: Row) -> Purchase:
    placed_at = loaded_instant(row.placed_at) if row.placed_at else None
    return Purchase(row.order_id, row.key, row.email, loaded_amount(row.total), row.currency, placed_at)
