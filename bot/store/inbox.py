"""Messages and choices from Slack, stored before they are acknowledged and kept until they are handled."""

import secrets
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from decimal import Decimal
from typing import Literal, NamedTuple

from sqlalchemy import Text, bindparam, delete, func, null, or_, select, text, type_coerce, update

from bot.base.thread import Thread
from bot.store import bookmarks
from bot.store.database import Drain, Tx, upsert
from bot.store.tables import inbox
from graphs.desk.turn import Choice

REMEMBERED_FOR = timedelta(days=3)
"""Slack redelivers an event for up to a day."""

BATCH = 50

Handled = Literal["answered", "overheard", "skipped", "failed"]


@dataclass(frozen=True)
class Incoming:
    thread: Thread
    ts: str
    writer: str
    text: str
    files: list[str] | None = None
    client_msg_id: str | None = None
    choice: Choice | None = None
    result_of: str | None = None

    @property
    def written_at(self) -> datetime:
        return datetime.fromtimestamp(float(self.ts), UTC)

    @property
    def is_message(self) -> bool:
        return not (self.choice or self.result_of)


class Stored(NamedTuple):
    thread: Thread
    handled: str | None

    @property
    def awaits_turn(self) -> bool:
        return self.handled in (None, "held")


_UNHANDLED = inbox.c.handled.is_(None)
_ADD = upsert(inbox).on_conflict_do_nothing()
_IN_THREAD = (
    select(*inbox.c["thread", "ts", "writer", "text", "files", "client_msg_id", "choice", "result_of"])
    .where(inbox.c.thread == bindparam("thread"))
    .order_by(inbox.c.ts)
)
_WAITING = _IN_THREAD.where(_UNHANDLED).limit(BATCH)
_HELD = _IN_THREAD.where(text("handled = 'held'"))  # spelt out, for the partial index
_FIRST_HELD = _HELD.limit(1)
_CHANGE = update(inbox).where(inbox.c.channel == bindparam("in_channel"), inbox.c.ts == bindparam("at"))
_STORED = select(*inbox.c["thread", "handled"]).where(
    inbox.c.channel == bindparam("in_channel"), inbox.c.ts == bindparam("at")
)
_MARK = _CHANGE.values(text=null(), files=null(), choice=null())
_COUNT = select(func.count()).where(
    inbox.c.writer == bindparam("writer"),
    inbox.c.ts > bindparam("since"),
    inbox.c.ts <= bindparam("until"),
    or_(_UNHANDLED, inbox.c.handled.in_(["answered", "held", "failed"])),
    inbox.c.result_of.is_(None),
)
_IN_CHANNEL = select(inbox.c.thread).where(inbox.c.channel == bindparam("channel"))
_THREAD_OF = _IN_CHANNEL.where(inbox.c.ts == bindparam("ts"))
_LATEST_SINCE = _IN_CHANNEL.where(inbox.c.ts > bindparam("since")).order_by(inbox.c.ts.desc()).limit(1)
_JUST_BEGUN = (
    select(inbox.c.thread)
    .where(inbox.c.writer == bindparam("writer"), inbox.c.ts > bindparam("since"), inbox.c.ts < bindparam("until"))
    .where(type_coerce(inbox.c.thread, Text) == inbox.c.channel + ":" + inbox.c.ts)
    .where(inbox.c.channel == bindparam("channel"), inbox.c.handled.is_distinct_from("skipped"))
    .order_by(inbox.c.ts.desc())
    .limit(1)
)
_THREADS = select(inbox.c.thread).where(_UNHANDLED).distinct()


def add(tx: Tx, message: Incoming) -> None:
    """Store a message, unless it has come before."""
    if tx.run(_ADD, channel=message.thread.channel, **vars(message)):
        tx.work.append(Drain(message.thread))


def conversation_of(tx: Tx, message: Incoming, idle: timedelta) -> Thread | None:
    """Find the conversation that a direct message goes on with, if any, since people don't thread them."""
    if message.ts != message.thread.ts:
        return joined_by_parent(tx, message)
    found: Thread | None = tx.value(_LATEST_SINCE, channel=message.thread.channel, since=_before(message, idle))
    return found


def just_begun_by(tx: Tx, message: Incoming, within: timedelta) -> Thread | None:
    """Find a thread that this message's writer began a moment before it."""
    values = {"channel": message.thread.channel, "writer": message.writer, "until": message.ts}
    found: Thread | None = tx.value(_JUST_BEGUN, since=_before(message, within), **values)
    return found


def joined_by_parent(tx: Tx, reply: Incoming) -> Thread | None:
    """Find the conversation of the message that a reply is under, which may have joined another's thread."""
    found: Thread | None = tx.value(_THREAD_OF, channel=reply.thread.channel, ts=reply.thread.ts)
    return found


def _before(message: Incoming, length: timedelta) -> str:
    return str(Decimal(message.ts) - int(length.total_seconds()))


def get(tx: Tx, channel: str, ts: str) -> Stored | None:
    return tx.first(Stored, _STORED, in_channel=channel, at=ts)


def awaiting_turn(tx: Tx, channel: str, ts: str) -> Sequence[tuple[str, Thread]]:
    """Find a message that hasn't had its turn, or an edit of it, whose `ts` goes on from its own."""
    same = (inbox.c.channel == channel) & inbox.c.ts.between(ts, f"{ts}{'9' * 20}") & inbox.c.choice.is_(None)
    return tx.rows(select(*inbox.c["ts", "thread"]).where(same, _UNHANDLED | (inbox.c.handled == "held")))


def reword(tx: Tx, channel: str, ts: str, text: str | None) -> None:
    """Change the text of a message that hasn't had its turn, or skip the message if `text` is None."""
    if text is None:
        tx.run(_MARK, in_channel=channel, at=ts, handled="skipped")
    else:
        tx.run(_CHANGE, in_channel=channel, at=ts, text=text, handled=None)


def add_as_answered(tx: Tx, thread: Thread, ts: str, writer: str, client_msg_id: str | None = None) -> None:
    tx.run(_ADD, channel=thread.channel, **vars(Incoming(thread, ts, writer, "", client_msg_id=client_msg_id)))
    tx.run(_MARK, in_channel=thread.channel, at=ts, handled="answered")


def remove(tx: Tx, channel: str, ts: str) -> None:
    tx.run(delete(inbox).where(inbox.c.channel == channel, inbox.c.ts == ts))


def known_among(tx: Tx, channel: str, stamps: list[str]) -> set[str]:
    return set(tx.column(select(inbox.c.ts).where(inbox.c.channel == channel, inbox.c.ts.in_(stamps))))


def ts_now(tx: Tx) -> str:
    """Make a `ts` for something that has none from Slack. Extra random digits keep it apart from every other."""
    return f"{tx.now.timestamp():.6f}{secrets.randbelow(10**9):09}"


def ts_of_edit(original: str, made_at: str) -> str:
    """Make an edit's `ts`. It begins with the original's, so that a later edit finds what came of this one."""
    return original + made_at.replace(".", "")


def message_behind(ts: str) -> str | None:
    """Return the `ts` that Slack has for a message or its edit. A button, a form or a result has none."""
    seconds, _, fraction = ts.partition(".")
    return f"{seconds}.{fraction[:6]}" if len(fraction) in (6, 22) else None


def waiting(tx: Tx, thread: Thread) -> list[Incoming]:
    """Return the thread's oldest unhandled messages, in the order in which they were written."""
    return tx.all(Incoming, _WAITING, thread=thread)


def mark(tx: Tx, messages: list[Incoming], handled: Handled) -> None:
    for message in messages:
        tx.run(_MARK, in_channel=message.thread.channel, at=message.ts, handled=handled)


def hold(tx: Tx, message: Incoming, as_typed: str) -> None:
    """Keep a message that a workflow is to get, until its turn comes."""
    tx.run(_CHANGE, in_channel=message.thread.channel, at=message.ts, handled="held", text=as_typed)


def held(tx: Tx, thread: Thread) -> list[Incoming]:
    return tx.all(Incoming, _HELD, thread=thread)


def first_held(tx: Tx, thread: Thread) -> Incoming | None:
    return tx.first(Incoming, _FIRST_HELD, thread=thread)


def place_in_minute(tx: Tx, message: Incoming) -> int:
    """Count the messages that the writer sent the desk in the minute up to and including this one.

    It goes by Slack's clock, so that a backlog which arrives all at once isn't taken for a flood.
    """
    return int(tx.value(_COUNT, writer=message.writer, since=_before(message, timedelta(minutes=1)), until=message.ts))


def unfinished(tx: Tx) -> list[Drain]:
    return tx.all(Drain, _THREADS)


def forget_old(tx: Tx) -> None:
    """Delete old handled messages, except any that catching up may come across again."""
    cutoff = str(int(min(tx.now - REMEMBERED_FOR, bookmarks.oldest(tx)).timestamp()))
    tx.run(delete(inbox).where(inbox.c.handled != "held", inbox.c.ts < cutoff))
