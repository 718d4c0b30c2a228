"""The daily digest. It also puts the audit log's latest hash where whoever holds the database can't change it."""

from datetime import datetime
from itertools import count
from typing import NamedTuple

from sqlalchemy import delete, insert, select

from bot.approvals import figures
from bot.base.hours import DAY
from bot.config.schema import Config
from bot.orders import payouts
from bot.store import audit, outbox
from bot.store.database import Tx
from bot.store.tables import last_digest

_LAST = select(last_digest)


class Last(NamedTuple):
    at: datetime
    audit_rows: int


def is_due(tx: Tx, config: Config) -> bool:
    if (last := tx.first(Last, _LAST)) is None:
        return True
    if (at := config.approvals.digest_at) is None:
        return False
    hours = config.hours
    days = (last.at.astimezone(hours.zone).date() + later * DAY for later in count())
    times = (datetime.combine(day, at, hours.zone) for day in days if hours.works_on(day))
    return next(time for time in times if time > last.at) <= tx.now


def send_if_due(tx: Tx, config: Config) -> None:
    """Post the digest of all the time since the last one, if it is due and anything happened, waits or is owed."""
    if not is_due(tx, config):
        return
    head = audit.head(tx)
    if last := tx.first(Last, _LAST):
        period = figures.between(tx, last.at, tx.now)
        owed = payouts.owed(tx, 0).number
        if head.id != last.audit_rows or period.waiting_now or period.changes_waiting or owed:
            outbox.post_digest(tx, config.approvals.channel, last.at, head.id, head.hash)
    tx.run(delete(last_digest))
    tx.run(insert(last_digest), at=tx.now, audit_rows=head.id)
