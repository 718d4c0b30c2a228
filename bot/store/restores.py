"""Knowing that the database has been restored from an earlier copy, and what that leaves in doubt."""

from datetime import datetime, timedelta
from decimal import Decimal

from sqlalchemy import func, select, text, update

from bot.base.errors import SignoffError
from bot.store import bookmarks, flags
from bot.store.database import Tx
from bot.store.tables import OWED, audit, config_keys, conversations, requests

REMEMBERED_FOR = timedelta(days=3650)
READ_WITHIN = timedelta(hours=6)
"""A channel that is behind after this long is on one of its hourly rounds."""
DOUBT = "The database has been restored, and may not know that this was done already. Check before you approve."


def note(tx: Tx) -> None:
    flags.renew(tx, REMEMBERED_FOR, "restored")
    hold_exports(tx)


def hold_exports(tx: Tx) -> None:
    tx.run(update(requests).where(text(OWED), requests.c.exported_at.is_(None)), maybe_exported=True)


def note_lost_refund(tx: Tx, order_key: str) -> None:
    flags.renew(tx, REMEMBERED_FOR, f"lost refund on {order_key}")


def came_after(tx: Tx, moment: datetime) -> bool:
    """Tell whether a restore has been found out since this moment."""
    return (found_at := _found_at(tx)) is not None and moment < found_at


def doubts(tx: Tx, asked_ts: str, order_key: str = "") -> list[str]:
    """Say why something that was asked for at this `ts` needs a person, if a restore is a reason."""
    if (found_at := _found_at(tx)) is None:
        return []
    is_reading = tx.now - found_at < READ_WITHIN and bookmarks.unfinished(tx)
    is_older = Decimal(asked_ts) < Decimal(found_at.timestamp())
    return [DOUBT] if is_older or is_reading or flags.has(tx, f"lost refund on {order_key}") else []


def backup_made_at(tx: Tx) -> datetime | None:
    """If this is a backup on which no bot has run yet, return the last moment that it knows of.

    A backup is known by having a config and no bookmarks.
    """
    if bookmarks.get(tx, bookmarks.DIRECT) or (configured := tx.value(select(func.max(config_keys.c.set_at)))) is None:
        return None
    logged = tx.value(select(audit.c.at).order_by(audit.c.id.desc()).limit(1))
    moments: list[datetime | None] = [configured, logged, tx.value(select(func.max(conversations.c.active_at)))]
    return max(filter(None, moments))


def note_move(tx: Tx) -> None:
    flags.renew(tx, REMEMBERED_FOR, "moved")


def require_not_moved(tx: Tx) -> None:
    """Raise if this database was copied to PostgreSQL, since a second bot on it would pay the same requests."""
    if backup_made_at(tx):
        flags.forget(tx, "moved")
    elif flags.has(tx, "moved"):
        raise SignoffError(
            "This database has been copied to PostgreSQL, so set DATABASE_URL to that. "
            "To go back instead, stop every bot there, and make and restore a `signoff backup` of this one."
        )


def _found_at(tx: Tx) -> datetime | None:
    until = flags.quiet_until(tx, "restored")
    return until - REMEMBERED_FOR if until else None
