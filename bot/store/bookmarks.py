"""How far each channel's history has been read. What is older has been taken in, or is from before the bot's time."""

from collections.abc import Collection
from datetime import datetime, timedelta
from typing import NamedTuple

from sqlalchemy import delete, exists, func, select, update

from bot.store.database import CatchUp, Tx, upsert
from bot.store.tables import account_channels, bookmarks, inbox

DIRECT = "direct"
OVERLAP = timedelta(minutes=2)
"""A message may be slow to show in the history. The inbox knows a message that is read twice."""
ACCOUNTS_AT_ONCE = 5
"""Of the accounts' channels, which may be a thousand, the rest wait for their turn."""

_ADD = upsert(bookmarks).on_conflict_do_nothing()
_IS_AN_ACCOUNTS = bookmarks.c.source.in_(select(account_channels.c.channel))
_ACCOUNTS_WITHOUT = select(account_channels.c.channel).where(
    account_channels.c.channel.not_in(select(bookmarks.c.source))
)
_BEHIND = select(bookmarks.c.source).where(bookmarks.c.behind_since.is_not(None))
_ANY_BEHIND, _OTHERS_BEHIND = _BEHIND.limit(1), _BEHIND.where(~_IS_AN_ACCOUNTS)
_IS_BUSY = exists().where(inbox.c.channel == bookmarks.c.source)
_ACCOUNTS_BEHIND = (
    _BEHIND.where(_IS_AN_ACCOUNTS).order_by(_IS_BUSY.desc(), bookmarks.c.read_up_to).limit(ACCOUNTS_AT_ONCE)
)


class Bookmark(NamedTuple):
    source: str
    read_up_to: datetime
    behind_since: datetime | None


def keep_for(tx: Tx, channels: Collection[str], since: datetime | None = None) -> None:
    """Keep bookmarks for these channels and the accounts'. A new one starts now, or in a restored backup at `since`."""
    sources = [*channels, DIRECT]
    tx.run(delete(bookmarks).where(bookmarks.c.source.not_in(sources), ~_IS_AN_ACCOUNTS))
    for source in (*sources, *tx.column(_ACCOUNTS_WITHOUT)):
        tx.run(_ADD, source=source, read_up_to=since or tx.now)


def add(tx: Tx, channel: str) -> None:
    tx.run(_ADD, source=channel, read_up_to=tx.now)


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


def are_any_behind(tx: Tx) -> bool:
    return bool(tx.rows(_ANY_BEHIND))


def unfinished(tx: Tx) -> list[CatchUp]:
    """Return what to catch up on next. Of the accounts' channels, those that were written in lately go first."""
    if not are_any_behind(tx):
        return []
    return tx.all(CatchUp, _OTHERS_BEHIND) + tx.all(CatchUp, _ACCOUNTS_BEHIND)
