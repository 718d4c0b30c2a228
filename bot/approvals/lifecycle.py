"""Every change of a request's state. An ending commits with its card and the requester's news."""

from datetime import timedelta
from typing import Any

from sqlalchemy import bindparam, update

from bot.approvals import clock, receipts, records
from bot.approvals.records import Ending
from bot.approvals.request import Request
from bot.approvals.states import State, leading_to
from bot.base.catalogue.wording import Wording
from bot.base.notifications import Notification, Text, to_customer
from bot.base.people import Customer
from bot.config.schema import Config
from bot.conversations import conversations
from bot.store import audit, flags, outbox, runs, texts
from bot.store.database import Tx
from bot.store.tables import requests
from graphs.refusal import Refusal

STAGE_ENDINGS: dict[State, Ending] = {State.LOWERED: "lowered", State.EDITED: "edited"}
HOME_WATCHED_FOR = timedelta(minutes=1)

_MOVE = update(requests).where(
    requests.c.id == bindparam("request"), requests.c.state.in_(bindparam("sources", expanding=True))
)


class IllegalTransition(Exception):
    """A bug has asked for a transition that the table doesn't have. Its transaction is rolled back."""


def start(tx: Tx, request: Request, state: State = State.RUNNING, **columns: Any) -> None:
    """Mark a request's effect as begun. This must be committed before the effect is."""
    _move(tx, request, state, tries=request.tries + 1, **columns)


def try_again(tx: Tx, request: Request) -> None:
    _move(tx, request, State.CLEARED, result=None, result_by=None, ended_at=None, remind_at=None)
    records.make_ready(tx, request.id)


def recover(tx: Tx, request: Request, state: State, result: str | None = None) -> None:
    """Put a request in the state that Slack shows. A restored database has missed the transitions on the way."""
    if state == State.RUNNING:
        tx.run(_MOVE, request=request.id, sources=list(State), state=state, tries=request.tries + 1, remind_at=None)
    else:
        tx.run(_MOVE, request=request.id, sources=list(State), state=state, **_ended(tx, result), remind_at=None)
        _follow_ending(tx, request, "recovered")


def _move(tx: Tx, request: Request, state: State, **columns: Any) -> None:
    """Change the state. The row's own is checked, because `request` may have been read earlier."""
    if not tx.run(_MOVE, request=request.id, sources=leading_to(state), state=state, **columns):
        raise IllegalTransition(f"{request.id} can't go from {records.get(tx, request.id).state} to {state}")


def close(tx: Tx, request: Request, state: State, result: str | None = None, by: str | None = None) -> Request:
    """End a request. `result` is a sentence for its card, which begins with the person `by`, if there is one."""
    _move(tx, request, state, **_ended(tx, result, by), remind_at=request.remind_at if state == State.UNKNOWN else None)
    _follow_ending(tx, request, STAGE_ENDINGS.get(state, "withdrawn"))
    return records.get(tx, request.id)


def _ended(tx: Tx, result: str | None, by: str | None = None) -> dict[str, Any]:
    return {"result": result, "result_by": by, "ended_at": tx.now, "answers_due": 0}


def _follow_ending(tx: Tx, request: Request, ending: Ending) -> None:
    """End its open stage, draw its cards again, and wake any workflow that is paused on it."""
    if reached := records.approvals_of(tx, request.id):
        if reached[-1].state == "open":
            records.end_approval(tx, reached[-1], ending)
        for approval in reached:
            outbox.draw_card(tx, request.id, approval.stage)
        for user in flags.under(tx, f"home {request.first_id}"):
            outbox.draw_home(tx, user, request.id)
    if request.thread and request.terms.pause:
        runs.wake(tx, request.thread)


def show_in_home(tx: Tx, user: str, request: Request) -> None:
    """Draw the App Home in which this person has just acted on a request, and again when that ends."""
    outbox.draw_home(tx, user, request.id)
    flags.renew(tx, HOME_WATCHED_FOR, f"home {request.first_id}/{user}")


def end(
    tx: Tx,
    config: Config,
    request: Request,
    state: State,
    result: str | None = None,
    by: str | None = None,
    rejection: str = "",
) -> None:
    """Close a request, and tell the requester."""
    tell(tx, config, close(tx, request, state, result, by), rejection)


def tell(tx: Tx, config: Config, request: Request, rejection: str = "") -> None:
    state, pause = request.state, request.terms.pause
    if request.thread is None:
        outbox.post(tx, request.requester, *request.direct_news(rejection))
    elif request.is_news and not request.is_silent:
        say = conversations.wording(tx, config, request.thread)
        lines = request.outcome(say)
        if state in (State.UNKNOWN, State.PENDING):
            lines.append(say("will_be_settled"))
        elif state in (State.FAILED, State.EXPIRED) and not pause:  # which have a ticket
            lines.append(say("person_follows_up"))
        shown = texts.about(tx, request.id).get("result", "") if pause and pause.shows_result else ""
        quoted = say("reason_given", reason=rejection) if rejection else shown
        news = [to_customer.Records(say.language, lines), *([Text(quoted)] if quoted else [])]
        receipt = receipts.of(tx, request.thread, request.requester, [request])
        outbox.tell_customer(tx, request.thread, request.requester, *news, is_outcome=True, receipt=receipt)


def withdraw(tx: Tx, customer: Customer, request_id: str, result: str | None = None) -> Request | Refusal:
    """Withdraw a request, as its requester or its account can until its last vote. The calling turn tells them."""
    request = records.find(tx, request_id)
    if request is None or request.party != customer.party or not records.is_undecided(tx, request):
        return Refusal("not_waiting")
    audit.record(tx, "withdrawn", customer.id, request)
    return close(tx, request, State.WITHDRAWN, result)


def expectation(tx: Tx, say: Wording, waiting: list[Request]) -> list[Notification]:
    """Say by when the requester can expect an answer to these requests."""
    if not waiting:
        return []
    opens = waiting[-1].terms.hours.next_open(tx.now)
    answer_by = max(clock.answer_by(tx, request) for request in waiting)
    return [to_customer.Expectation(say.language, answer_by, opens if opens > tx.now else None)]
