"""Answers that wait for the staff to send, edit or discard them. A thread has at most one, and it has a card."""

import secrets
from dataclasses import dataclass
from typing import Literal

from sqlalchemy import bindparam, delete, insert, select

from bot.base.notifications import answer_in_pieces, links_in, to_staff
from bot.base.thread import Thread
from bot.config.schema import Config
from bot.conversations import conversations, transcript, waits
from bot.store import audit, inbox, named_posts, outbox
from bot.store.database import Tx
from bot.store.tables import drafts

DRAFT_CHARACTERS, QUOTED_CHARACTERS = 9000, 1000
"""So that the card shows all that would be sent."""
NOT_SENT = "The last answer above was never sent."

Ending = Literal["sent", "edited", "discarded", "overtaken"]


@dataclass(frozen=True)
class Draft:
    thread: Thread
    id: str
    customer: str
    text: str
    """Empty if the desk has nothing to say."""


_ADD = insert(drafts)
_IN_THREAD = select(drafts).where(drafts.c.thread == bindparam("thread"))
_REMOVE = delete(drafts).where(drafts.c.thread == bindparam("thread"))


def in_thread(tx: Tx, thread: Thread) -> Draft | None:
    return tx.first(Draft, _IN_THREAD, thread=thread)


def add(tx: Tx, config: Config, thread: Thread, customer: str, said: str, text: str) -> None:
    """Put an answer before the staff, in place of any that waits in its thread."""
    overtake(tx, config, thread)
    draft = Draft(thread, secrets.token_hex(6), customer, text[:DRAFT_CHARACTERS])
    tx.run(_ADD, **vars(draft))
    waits.start(tx, config, thread, customer)
    _show(tx, config, draft, said[-QUOTED_CHARACTERS:], draft.text, "", [])


def overtake(tx: Tx, config: Config, thread: Thread) -> None:
    """Drop a thread's draft, since more has been said there."""
    if draft := in_thread(tx, thread):
        _end(tx, config, draft, "overtaken", None, "")


def send(tx: Tx, config: Config, draft: Draft, staff: str, text: str) -> None:
    """Send a draft, or other words in its place. A person has read them, so their links are live."""
    for piece in answer_in_pieces(text, links_in(text)):
        outbox.tell_customer(tx, draft.thread, draft.customer, piece, is_outcome=True)
    if is_edited := text != draft.text.strip():
        transcript.keep(tx, draft.thread, inbox.ts_now(tx), staff, f"{NOT_SENT} This was: {text}")
    waits.end(tx, config, draft.thread, replied_at=tx.now)
    _end(tx, config, draft, "edited" if is_edited else "sent", staff, text)


def discard(tx: Tx, config: Config, draft: Draft, staff: str) -> None:
    """Drop a draft. The customer is still waiting, so their clock runs on."""
    transcript.keep(tx, draft.thread, inbox.ts_now(tx), staff, NOT_SENT)
    _end(tx, config, draft, "discarded", staff, "")


def _end(tx: Tx, config: Config, draft: Draft, ending: Ending, staff: str | None, sent: str) -> None:
    tx.run(_REMOVE, thread=draft.thread)
    if staff:
        audit.record(tx, f"draft_{ending}", staff, thread=str(draft.thread))
    _show(tx, config, draft, "", sent, ending, [staff] if staff else [])


def _show(tx: Tx, config: Config, draft: Draft, said: str, text: str, ending: str, staff: list[str]) -> None:
    account = conversations.account_name(tx, draft.thread)
    card = to_staff.Draft(draft.id, draft.customer, account, draft.thread, said, text, ending, staff)
    named_posts.show(tx, f"draft {draft.id}", config.alerts_channel, card)
