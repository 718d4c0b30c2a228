"""What the tables hold of a conversation. What was said in it is in its checkpoint."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import TypedDict

from sqlalchemy import bindparam, func, select

from bot.base.catalogue.wording import Language, Wording
from bot.base.thread import Thread
from bot.config.schema import Config
from bot.config.workflows import SUPPORT
from bot.store.database import Tx, upsert
from bot.store.tables import conversations
from graphs.desk.turn import Choice, Usage

ShowsThinking = Callable[[Thread, str], AbstractContextManager[None]]
"""Shows this status under a thread for as long as the context lasts."""


class Offer(TypedDict):
    """What the desk's own question offers. A yes and its button do the same, and share `once`."""

    choice: Choice
    once: str


@dataclass(frozen=True)
class Conversation:
    owner: str | None = None
    checkpoint_id: str | None = None
    """Where the last committed turn ended. Any later checkpoint is from a turn that was cut short."""
    language: Language = "en"
    workflow: str = SUPPORT
    """The one that it began with, whatever its channel is bound to since."""
    is_private: bool = False
    """Whether it has held anything of the customer's own, which a later answer may repeat."""
    offer: Offer | None = None

    def workflow_in(self, config: Config, thread: Thread) -> str:
        return self.workflow if self.owner else config.channels.get(thread.channel, SUPPORT)


_GET = select(*conversations.c["owner", "checkpoint_id", "language", "workflow", "is_private", "offer"]).where(
    conversations.c.thread == bindparam("thread")
)
_NEW = upsert(conversations)
_SAVE = _NEW.on_conflict_do_update(
    index_elements=["thread"],
    set_={
        "checkpoint_id": _NEW.excluded.checkpoint_id,
        "language": _NEW.excluded.language,
        "is_private": _NEW.excluded.is_private,
        "offer": _NEW.excluded.offer,
        "active_at": _NEW.excluded.active_at,
        "first_answer_ms": func.coalesce(conversations.c.first_answer_ms, _NEW.excluded.first_answer_ms),
        "model_calls": conversations.c.model_calls + _NEW.excluded.model_calls,
        "tokens": conversations.c.tokens + _NEW.excluded.tokens,
    },
)


def get(tx: Tx, thread: Thread) -> Conversation:
    return tx.first(Conversation, _GET, thread=thread) or Conversation()


def save(
    tx: Tx, thread: Thread, conversation: Conversation, answered: str | None = None, usage: Usage | None = None
) -> None:
    """Store a conversation, and add a turn's usage. `answered` is the `ts` of the first message it answers."""
    waited = max(round((tx.now.timestamp() - float(answered)) * 1000), 0) if answered else None
    times = {"started_at": tx.now, "active_at": tx.now, "first_answer_ms": waited}
    tx.run(_SAVE, thread=thread, **times, **vars(usage or Usage()), **vars(conversation))


def wording(tx: Tx, config: Config, thread: Thread) -> Wording:
    return config.wording(get(tx, thread).language)
