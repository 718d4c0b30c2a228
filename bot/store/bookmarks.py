"""How far each channel's history has been read. What is older has been taken in, or is from before the bot's time."""

from collections.abc import Collection
from datetime import datetime, timedelta
from typing import NamedTuple

from sqlalchemy import delete, func, select, update

from bot.store.database import CatchUp, Tx, upsert
from bot.store.tables import bookmarks

DIRECT = "direct"
OVERLAP = timedelta(minutes=2)
"""A message may be slow to show in the history. The inbox knows a message that is read twice."""

_BEHIND = select(bookmarks.c.source).where(bookmarks.c.behind_since.is_not(None))


class Bookmark(NamedTuple):
    source: str
    read_up_to: datetime
    behind_since: datetime | None


def keep_for(tx: Tx, channels: Collection[str], since: datetime | None = None) -> None:
    """Keep bookmarks for these channels only. A new one starts now, or in a restored backup at `since`."""
    sources = [*channels, DIRECT]
    tx.run(delete(bookmarks).where(bookmarks.c.source.not_in(sources)))
    for source in sources:
        tx.run(upsert(bookmarks).on_conflict_do_nothing(), source=source, read_up_to=since or tx.now)


def fall_behind(tx: Tx) -> None:
    tx.run(update(bookmarks), behind_since=tx.now)
    tx.work += unfinished(tx)


def get(tx: Tx, source: str) -> Bookmark | None:
    return tx.first(Bookmark, select(bookmarks).where(bookmarks.c.source == source))


def move_on(tx: Tx, old: Bookmark, began_at: datetime) -> None:
    """Advance a bookmark, unless it fell behind again. `began_at` is by Slack's clock, as ours may be wrong."""
    this = (bookmarks.c.source == old.source) & (bookmarks.c.behind_since == old.behind_since)
    read_up_to = old.read_up_to if abs(old.read_up_to - began_at) < OVERLAP else began_at - OVERLAP
    tx.run(update(bookmarks).where(this), read_up_to=read_up_to, behind_since=None)


def oldest(tx: Tx) -> datetime:
    return tx.value(select(func.min(bookmarks.c.read_up_to))) or tx.now


def unfinished(tx: Tx) -> list[CatchUp]:
    return tx.all(CatchUp, _BEHIND)
