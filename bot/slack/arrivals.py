"""Taking a Slack message into the inbox, whether it came as an event or was found in the history."""

from dataclasses import replace
from typing import Any

from bot.base.thread import Thread
from bot.config.schema import Config
from bot.conversations import alerts
from bot.desk import edits
from bot.desk.edits import Edit
from bot.store import inbox
from bot.store.database import Tx


def take_in(tx: Tx, config: Config, channel: str, message: dict[str, Any]) -> None:
    # A forwarded message comes as an attachment. It holds someone else's words, so it is treated like a file.
    attached = [*message.get("files", ()), *message.get("attachments", ())]
    incoming = inbox.Incoming(
        thread=_thread_of(channel, message),
        ts=message["ts"],
        writer=message["user"],
        text=_storable(message.get("text")),
        files=[_storable(file.get("name")) or "file" for file in attached] or None,
        client_msg_id=message.get("client_msg_id"),
    )
    if not incoming.thread.is_direct:
        inbox.add(tx, incoming)
    elif taken_over := alerts.taken_over_in(tx, channel):  # which no pause ends
        inbox.add(tx, replace(incoming, thread=taken_over))
    else:
        inbox.add_direct(tx, incoming, config.limits.direct_messages_idle)


def take_in_edit(tx: Tx, config: Config, channel: str, message: dict[str, Any], is_gone: bool) -> None:
    """Take in a message's edit or deletion. `message` is as it reads now, or if it is gone, as it was."""
    edit = Edit(_thread_of(channel, message), message["ts"], message["user"], None)
    if not is_gone:
        edit = replace(edit, text=_storable(message.get("text")), made_at=message["edited"]["ts"])
    if edits.is_of_unseen_message(tx, edit):
        take_in(tx, config, channel, message)
    edits.take_in(tx, config, edit)


def _thread_of(channel: str, message: dict[str, Any]) -> Thread:
    return Thread(channel, message.get("thread_ts") or message["ts"])


def _storable(text: str | None) -> str:
    """Replace any half of a surrogate pair, which Slack's JSON can hold and no database takes."""
    return (text or "").encode(errors="replace").decode()
