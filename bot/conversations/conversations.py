"""What the tables hold of a conversation. What was said in it is in its checkpoint."""

from collections.abc import Callable, Iterable
from contextlib import AbstractContextManager
from dataclasses import dataclass, fields
from typing import TypedDict

from sqlalchemy import bindparam, func, select, update

from bot.accounts import accounts
from bot.accounts.accounts import Account, AccountChannel
from bot.base.catalogue.wording import Language, Wording
from bot.base.people import Customer
from bot.base.thread import Thread
from bot.config.schema import Config
from bot.config.workflows import SUPPORT
from bot.store.database import Tx, upsert
from bot.store.tables import conversations, participants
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
    account: str | None = None
    """If it is set, the thread belongs to all of that account's people."""
    tier: str | None = None
    """The customer's, as of the last turn."""

    def admits(self, customer: Customer, channel: AccountChannel | None) -> bool:
        """Tell whether this person may speak in it. `channel` is None unless it is in an account's."""
        if self.account:
            return channel is not None and channel.account_of(customer) == self.account
        return customer.id == self.owner

    def workflow_in(self, config: Config, thread: Thread) -> str:
        return self.workflow if self.owner else config.channels.get(thread.channel, SUPPORT)


_GET = select(*(conversations.c[field.name] for field in fields(Conversation))).where(
    conversations.c.thread == bindparam("thread")
)
_OFFER = update(conversations).where(conversations.c.thread == bindparam("key"))
_PARTICIPANTS = select(participants.c.person).where(participants.c.thread == bindparam("thread"))
_ADD_PARTICIPANT = upsert(participants).on_conflict_do_nothing()
_NEW = upsert(conversations)
_SAVE = _NEW.on_conflict_do_update(
    index_elements=["thread"],
    set_={
        **{
            name: _NEW.excluded[name]
            for name in ("checkpoint_id", "language", "is_private", "offer", "account", "tier", "active_at")
        },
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


def set_offer(tx: Tx, thread: Thread, offer: Offer) -> None:
    tx.run(_OFFER, key=thread, offer=offer)


def add_participants(tx: Tx, thread: Thread, people: Iterable[str]) -> None:
    for person in people:
        tx.run(_ADD_PARTICIPANT, thread=thread, person=person)


def participants_in(tx: Tx, thread: Thread) -> list[str]:
    return tx.column(_PARTICIPANTS, thread=thread)


def speaker(tx: Tx, thread: Thread, customer: Customer) -> Customer | None:
    """Return someone as a customer in this thread, or None if it isn't theirs."""
    conversation = get(tx, thread)
    is_theirs = conversation.admits(customer, accounts.channel(tx, thread.channel) if conversation.account else None)
    return customer.speaking_for(conversation.account) if is_theirs else None


def account_of(tx: Tx, thread: Thread) -> Account | None:
    return accounts.find(tx, get(tx, thread).account)


def account_name(tx: Tx, thread: Thread) -> str:
    return accounts.name_of(tx, get(tx, thread).account)


def wording(tx: Tx, config: Config, thread: Thread) -> Wording:
    return config.wording(get(tx, thread).language)
