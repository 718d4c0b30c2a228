"""Which other organisations read each channel. It is in the database, since only one replica hears of a change."""

from collections.abc import Mapping
from datetime import datetime, timedelta
from typing import NamedTuple

from sqlalchemy import bindparam, select, update

from bot.store.database import Tx, upsert
from bot.store.tables import readers

Outsiders = list[str] | None
"""None if a channel is shared, and Slack doesn't say with whom."""


class Known(NamedTuple):
    outsiders: Outsiders


_GET = select(readers.c.outsiders).where(
    readers.c.channel == bindparam("channel"), readers.c.good_until > bindparam("now")
)
_NEW = upsert(readers)
_KEEP = _NEW.on_conflict_do_update(
    index_elements=["channel"],
    set_={name: _NEW.excluded[name] for name in ("outsiders", "as_of", "good_until")},
    where=readers.c.as_of <= _NEW.excluded.as_of,
)


def get(tx: Tx, channel: str) -> Known | None:
    """Return what is known of a channel, or None if Slack must be asked."""
    return tx.first(Known, _GET, channel=channel, now=tx.now)


def keep(tx: Tx, found: Mapping[str, Outsiders], asked_at: datetime, good_for: timedelta) -> None:
    """Store Slack's answer, except for any channel that has changed since Slack was asked."""
    times = {"as_of": asked_at, "good_until": asked_at + good_for}
    if rows := [{"channel": channel, "outsiders": outsiders, **times} for channel, outsiders in found.items()]:
        tx.connection.execute(_KEEP, rows)


def note_change(tx: Tx, channel: str) -> None:
    keep(tx, {channel: None}, tx.now, timedelta(0))


def forget_all(tx: Tx) -> None:
    tx.run(update(readers), good_until=tx.now)
