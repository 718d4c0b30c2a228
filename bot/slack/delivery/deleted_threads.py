"""Threads whose first message was deleted. Slack would put a reply in the channel, so it goes to the customer alone."""

from datetime import timedelta

from bot.base.thread import Thread
from bot.conversations import conversations
from bot.store import flags
from bot.store.database import Tx
from bot.store.outbox import Delivery

REMEMBERED_FOR = timedelta(days=400)


class ThreadGone(Exception):
    """The error for a thread that turns out to be deleted when the bot replies in it."""


def thread_of(delivery: Delivery) -> Thread | None:
    payload = delivery.payload
    return Thread(payload["channel"], payload["thread_ts"]) if payload.get("thread_ts") else None


def note(tx: Tx, thread: Thread) -> None:
    flags.first_in(tx, REMEMBERED_FOR, f"deleted {thread}")


def is_deleted(tx: Tx, thread: Thread) -> bool:
    return flags.has(tx, f"deleted {thread}")


def reader_of(tx: Tx, delivery: Delivery, thread: Thread) -> str | None:
    return delivery.payload.get("user") or conversations.get(tx, thread).owner
