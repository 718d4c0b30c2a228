"""Taking a Slack message into the inbox, whether it came as an event or was found in the history."""

from dataclasses import replace
from typing import Any

from bot.config.schema import Config
from bot.people import calls
from bot.store import inbox
from bot.store.columns import Thread
from bot.store.database import Tx


def take_in(tx: Tx, config: Config, channel: str, message: dict[str, Any]) -> None:
    # A forwarded message comes as an attachment. It holds someone else's words, so it is treated like a file.
    files = [file.get("name") or "file" for file in [*message.get("files", ()), *message.get("attachments", ())]]
    incoming = inbox.Incoming(
        thread=Thread(channel, message.get("thread_ts") or message["ts"]),
        ts=message["ts"],
        writer=message["user"],
        text=message.get("text") or "",
        files=files or None,
        client_msg_id=message.get("client_msg_id"),
    )
    if not incoming.thread.is_direct:
        inbox.add(tx, incoming)
    elif taken_over := calls.taken_over_in(tx, channel):  # which no pause ends
        inbox.add(tx, replace(incoming, thread=taken_over))
    else:
        inbox.add_direct(tx, incoming, config.limits.direct_messages_idle)
