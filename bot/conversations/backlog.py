"""What is waiting in a thread, read at one moment."""

from dataclasses import dataclass

from bot.base.thread import Thread
from bot.conversations import alerts, conversations, transcript
from bot.conversations.conversations import Conversation
from bot.store import inbox
from bot.store.database import Tx
from bot.store.inbox import Incoming


@dataclass(frozen=True)
class Backlog:
    conversation: Conversation
    messages: list[tuple[Incoming, int]]
    """Each with its place in its writer's last minute."""
    is_taken_over: bool
    during_takeover: list[transcript.TranscriptLine]


def load_backlog(tx: Tx, thread: Thread) -> Backlog:
    conversation = conversations.get(tx, thread)
    messages = [(message, inbox.place_in_minute(tx, message)) for message in inbox.waiting(tx, thread)]
    if conversation.owner is None:
        return Backlog(conversation, messages, is_taken_over=False, during_takeover=[])
    return Backlog(conversation, messages, alerts.is_taken_over(tx, thread), transcript.in_thread(tx, thread))
