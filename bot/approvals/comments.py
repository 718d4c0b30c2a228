"""What is said about a waiting request: the team's comments and questions, and the customer's words since.

Comments are stored under a subject of their own. Whatever a customer or a model reads asks only for a question.
"""

from typing import Literal

from bot.approvals import records
from bot.approvals.request import Request
from bot.base.notifications import to_staff
from bot.store import audit, outbox, texts
from bot.store.database import Tx
from bot.store.texts import StoredText

Kind = Literal["commented", "asked", "answered", "wrote", "message_edited", "message_deleted"]

COMMENT_CHARACTERS = 1000
"""Also of the reason for a rejection."""
MOST_COMMENTS = 100


def on(tx: Tx, request: Request) -> list[StoredText]:
    """Return the comments on a request and on those that it replaces, the oldest first."""
    return texts.under(tx, request.first_id)


def has_room(tx: Tx, request: Request) -> bool:
    return len(on(tx, request)) < MOST_COMMENTS


def last_question(tx: Tx, request_id: str) -> str | None:
    return next(
        (comment.text for comment in reversed(on(tx, records.get(tx, request_id))) if comment.kind == "asked"), None
    )


def add(tx: Tx, request: Request, kind: Kind, person: str, text: str) -> str:
    """Store a comment, show it to the approvers, and return the subject under which it is kept."""
    subject = f"{request.first_id}/{len(on(tx, request)):04}"
    text = text[:COMMENT_CHARACTERS]
    texts.keep(tx, subject, kind, person, text)
    audit.record(tx, kind, person, request, words=subject)
    if reached := records.approvals_of(tx, request.id):
        stage = reached[-1].stage
        outbox.reply_to_card(tx, request.id, stage, to_staff.Comment(kind, person, text))
        outbox.draw_card(tx, request.id, stage)
    return subject
