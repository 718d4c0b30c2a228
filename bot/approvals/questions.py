"""Talking about a waiting request: a comment for the team, a question for the customer, and its answer."""

from bot.approvals import clock, comments, decisions, records
from bot.approvals.request import Request
from bot.approvals.states import State
from bot.approvals.team import Team
from bot.base.notifications import Text, to_customer
from bot.base.thread import Thread
from bot.conversations import conversations
from bot.store import outbox
from bot.store.database import Tx
from graphs.refusal import Refusal

ANSWERS_COPIED = 5
"""People answer in several messages."""

FULL = Refusal("too_many_comments", {"most": comments.MOST_COMMENTS})


def may_comment(tx: Tx, team: Team, user: str, request_id: str) -> Request | Refusal:
    """Return the request if this user may comment on it, as they may even after voting or before their stage."""
    request = records.find(tx, request_id)
    if not team.works_on_requests(user):
        refused = Refusal("may_not_comment")
    elif request is None or request.state != State.WAITING:
        refused = Refusal("no_longer_waiting")
    elif not comments.has_room(tx, request):
        refused = FULL
    else:
        return request
    return decisions.refuse(tx, user, request, refused)


def comment(tx: Tx, team: Team, user: str, request_id: str, text: str) -> Request | Refusal:
    request = may_comment(tx, team, user, request_id)
    if isinstance(request, Request):
        comments.add(tx, request, "commented", user, text)
    return request


def ask(tx: Tx, team: Team, user: str, request_id: str, stage: int | None, question: str) -> Request | Refusal:
    """Put a question to the customer. It stops the clock, so only those who may decide can ask."""
    ballot = decisions.ballot_for(tx, team, user, request_id, stage)
    if isinstance(ballot, Refusal):
        return ballot
    request = ballot.request
    if request.thread is None:
        return Refusal("no_customer")
    if not comments.has_room(tx, request):
        return FULL
    clock.stop(tx, request.terms, ballot.approval)
    records.change_request(tx, request.id, answers_due=ANSWERS_COPIED)
    comments.add(tx, request, "asked", user, question)
    say = conversations.wording(tx, team.config, request.thread)
    news = to_customer.Records(say.language, [request.status(say)]), to_customer.line(say, "question_follows")
    outbox.tell_customer(tx, request.thread, request.requester, *news, Text(question), is_outcome=True)
    return request


def open_to(tx: Tx, customer: str, thread: Thread) -> list[Request]:
    """Return the requests whose question this customer may be answering in this thread.

    That can be by direct message: a question is sent there if other organisations read its thread.
    """
    return records.asked_of(tx, customer) if thread.is_direct else records.asked_in(tx, thread)


def hear(tx: Tx, request_id: str, writer: str, answer: str) -> None:
    request, reached = records.get(tx, request_id), records.approvals_of(tx, request_id)
    if not request.answers_due:  # it has ended since the message was read
        return
    if reached and reached[-1].state == "open":
        clock.restart(tx, request.terms, reached[-1])
    records.change_request(tx, request.id, answers_due=request.answers_due - 1)
    comments.add(tx, request, "answered", writer, answer)
