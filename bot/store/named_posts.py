"""Messages and files with a name. Showing one again changes nothing, or edits the message if its content is new."""

import hashlib
import json
from typing import NamedTuple

from sqlalchemy import bindparam, delete, select

from bot.base.notifications import Notification
from bot.base.thread import Thread
from bot.store import outbox
from bot.store.database import Tx, upsert
from bot.store.tables import named_posts


class Place(NamedTuple):
    channel: str | None
    ts: str | None


_NEW = upsert(named_posts)
_CLAIM = _NEW.on_conflict_do_update(
    index_elements=["name"], set_={"digest": _NEW.excluded.digest}, where=named_posts.c.digest != _NEW.excluded.digest
)
_KEEP = _NEW.on_conflict_do_update(
    index_elements=["name"], set_={"channel": _NEW.excluded.channel, "ts": _NEW.excluded.ts}
)
_PLACE = select(*named_posts.c["channel", "ts"]).where(named_posts.c.name == bindparam("named"))


def show(tx: Tx, name: str, to: Thread | str, *parts: Notification) -> None:
    if _is_new(tx, name, json.dumps([part.stored() for part in parts])):
        outbox.post_named(tx, name, to, *parts)


def upload(tx: Tx, thread: Thread, file_name: str, text: str) -> None:
    if _is_new(tx, f"{thread} file {file_name}", text):
        outbox.upload(tx, thread, file_name, text)


def place_of(tx: Tx, name: str) -> Place:
    return tx.first(Place, _PLACE, named=name) or Place(None, None)


def keep_place(tx: Tx, name: str, channel: str, ts: str) -> None:
    tx.run(_KEEP, name=name, digest="", channel=channel, ts=ts)


def forget(tx: Tx, name: str) -> None:
    """Leave a message as it is, so that the next of its name is a new one."""
    tx.run(delete(named_posts).where(named_posts.c.name == name))


def _is_new(tx: Tx, name: str, text: str) -> bool:
    return bool(tx.run(_CLAIM, name=name, digest=hashlib.sha256(text.encode()).hexdigest()[:32]))
