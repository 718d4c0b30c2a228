"""Travel's forms, as a workflow sees them. One that is sent goes into the thread's inbox, like a message."""

import json
from typing import Any

from bot.base.notifications import to_customer
from bot.base.thread import Thread
from bot.config.schema import Config
from bot.conversations import conversations
from bot.store import inbox, outbox
from bot.store.database import Tx
from bot.store.runs import Run
from graphs import travel
from graphs.desk.turn import Choice

TOOL_OF_BUTTON = {"button_flight": travel.FLIGHT, "button_hotel": travel.HOTEL}
"""Each button's action is also the id of its form, and the catalogue's key for its label."""


def admit(tx: Tx, config: Config, thread: Thread, user: str) -> bool:
    """Tell whether this user may use the thread's forms, and if not tell them why."""
    conversation = conversations.get(tx, thread)
    if conversation.owner != user:
        outbox.whisper(tx, thread, user, to_customer.line(config.wording(conversation.language), "start_your_own"))
    return conversation.owner == user


def submit(tx: Tx, config: Config, thread: Thread, user: str, tool: str, arguments: dict[str, Any], once: str) -> None:
    """Put a form into the thread's inbox. Of those that share `once`, only one counts."""
    if admit(tx, config, thread, user):
        # A run keeps only its message's text.
        text = json.dumps({"name": tool, "args": arguments}, ensure_ascii=False)
        choice = Choice(tool=tool, args=arguments)
        inbox.add(tx, inbox.Incoming(thread, inbox.ts_now(tx), user, text, client_msg_id=once, choice=choice))


def started(run: Run) -> bool:
    """Tell whether a form started this run, and not a message in Slack."""
    return inbox.message_behind(run.ts) is None
