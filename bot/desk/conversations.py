"""What the tables hold of a conversation. What was said in it is in its checkpoint."""

from dataclasses import dataclass

from sqlalchemy import bindparam, select

from bot.store.columns import Thread
from bot.store.database import Tx, upsert
from bot.store.tables import conversations


@dataclass(frozen=True)
class Conversation:
    owner: str | None = None
    checkpoint_id: str | None = None
    """Where the last committed turn ended. Any later checkpoint is from a turn that was cut short."""


_GET = select(*conversations.c["owner", "checkpoint_id"]).where(conversations.c.thread == bindparam("thread"))
_NEW = upsert(conversations)
_SAVE = _NEW.on_conflict_do_update(index_elements=["thread"], set_={"checkpoint_id": _NEW.excluded.checkpoint_id})


def get(tx: Tx, thread: Thread) -> Conversation:
    return tx.first(Conversation, _GET, thread=thread) or Conversation()


def save(tx: Tx, thread: Thread, owner: str | None, checkpoint_id: str | None) -> None:
    tx.run(_SAVE, thread=thread, owner=owner, checkpoint_id=checkpoint_id)
