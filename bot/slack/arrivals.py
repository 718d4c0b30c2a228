"""Taking a Slack message into the inbox, whether it came as an event or was found in the history."""

from dataclasses import replace
from typing import Any

from bot.accounts import accounts
from bot.approvals import records
from bot.base.thread import Thread
from bot.config.schema import Config
from bot.conversations import alerts, attachments, conversations
from bot.desk import edits
from bot.desk.edits import Edit
from bot.orders.book import LIKE_AN_ORDER
from bot.slack.render.blocks import words_in
from bot.slack.render.text import escape
from bot.store import inbox, outbox
from bot.store.database import Tx


def take_in(tx: Tx, config: Config, channel: str, message: dict[str, Any]) -> None:
    files = [*message.get("files", ()), *(f for one in message.get("attachments", ()) for f in one.get("files", ()))]
    names = [_storable(file.get("name")) or "file" for file in files]
    thread, sent_as = _thread_of(channel, message), message.get("client_msg_id")
    incoming = inbox.Incoming(thread, message["ts"], message["user"], _text_of(message), names or None, sent_as)
    inbox.add(tx, replace(incoming, thread=_conversation_of(tx, config, incoming) or thread))
    if files and (stored := inbox.get(tx, channel, incoming.ts)):
        links = {file["permalink"]: name for file, name in zip(files, names, strict=True) if file.get("permalink")}
        attachments.keep(tx, stored.thread, incoming.ts, incoming.writer, links)
        for request in records.undecided_in(tx, stored.thread):
            for approval in records.approvals_of(tx, request.id)[-1:]:
                outbox.draw_card(tx, request.id, approval.stage)


def _conversation_of(tx: Tx, config: Config, message: inbox.Incoming) -> Thread | None:
    """Find the conversation that a message goes on with although Slack doesn't thread them, if there is one."""
    channel = message.thread.channel
    if message.thread.is_direct:  # where no pause ends a takeover
        return alerts.taken_over_in(tx, channel) or inbox.conversation_of(
            tx, message, config.limits.direct_messages_idle
        )
    if not accounts.has_channel(tx, channel):
        return None
    if message.ts != message.thread.ts:
        return inbox.joined_by_parent(tx, message)
    if (begun := inbox.just_begun_by(tx, message, config.limits.quick_lines)) is None:
        return None
    # Once one order has been dealt with, a line that names an order stands by itself.
    is_another_matter = conversations.get(tx, begun).is_private and LIKE_AN_ORDER.search(message.text)
    return None if is_another_matter else begun


def take_in_edit(tx: Tx, config: Config, channel: str, message: dict[str, Any], is_gone: bool) -> None:
    """Take in a message's edit or deletion. `message` is as it reads now, or if it is gone, as it was."""
    edit = Edit(_thread_of(channel, message), message["ts"], message["user"], None)
    if not is_gone:
        edit = replace(edit, text=_text_of(message), made_at=message["edited"]["ts"])
    if edits.is_of_unseen_message(tx, edit):
        take_in(tx, config, channel, message)
    if is_gone and (stored := inbox.get(tx, channel, edit.ts)):
        attachments.forget(tx, stored.thread, edit.ts)
    edits.take_in(tx, config, edit)


def _thread_of(channel: str, message: dict[str, Any]) -> Thread:
    return Thread(channel, message.get("thread_ts") or message["ts"])


def _storable(text: str | None) -> str:
    """Replace any half of a surrogate pair, which Slack's JSON can hold and no database takes."""
    return (text or "").encode(errors="replace").decode()


def _text_of(message: dict[str, Any]) -> str:
    """Return all that a message says, in Slack's markup. What was forwarded is quoted, being another's words."""
    blocks, attached = message.get("blocks") or [], message.get("attachments") or []
    parts = [message.get("text") or escape("\n".join(words_in(block) for block in blocks if block["type"] != "table"))]
    for table in (*blocks, *(block for one in attached for block in one.get("blocks", ()))):
        parts += (escape(" | ".join(words_in(cell or {}) for cell in row)) for row in table.get("rows", ()))
    for forwarded in (one for one in attached if one.get("is_share") or one.get("is_msg_unfurl")):
        parts += (f"&gt; {line}" for line in (forwarded.get("text") or "").splitlines())
    return _storable("\n".join(filter(None, parts)))
