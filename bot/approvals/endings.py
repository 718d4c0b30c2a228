"""How a request ends. Each ending commits with its card and the requester's news."""

from bot import money
from bot.approvals import records
from bot.approvals.records import Request
from bot.catalogue.wording import ENGLISH
from bot.config.schema import Config
from bot.desk import conversations
from bot.orders.ledger import State
from bot.slack import customer_messages, staff_messages
from bot.store import audit, outbox
from bot.store.database import Tx
from graphs.desk.turn import Refusal


def close(tx: Tx, request: Request, state: State, result: str | None = None) -> Request:
    """End it, and its open stage with it. `result` is for the card, as mrkdwn."""
    records.change_request(tx, request.id, state=state, result=result, ended_at=tx.now, answers_due=0)
    if reached := records.approvals_of(tx, request.id):
        if reached[-1].state == "open":
            records.end_approval(tx, reached[-1], "lowered" if state == State.LOWERED else "withdrawn")
        outbox.draw_card(tx, request.id, reached[-1].stage)
    return records.get(tx, request.id)


def end(tx: Tx, config: Config, request: Request, state: State, result: str | None = None, rejection: str = "") -> None:
    """Close it, and tell the requester."""
    ended = close(tx, request, state, result)
    if request.thread is None:
        outbox.post(tx, request.requester, staff_messages.change_ended(ended, rejection))
    elif request.refund or not request.automatic or state != State.DONE:  # or else the result is the answer
        say = conversations.wording(tx, config, request.thread)
        lines = [ended.status(say)]
        if request.refund and (original := request.terms.lowered_from):
            lines.append(say("lowered_from", amount=money.show(original.amount, request.refund.currency)))
        news = customer_messages.outcome(say, lines, state, rejection)
        outbox.confide(tx, request.thread, request.requester, news, "outcome")


def withdraw(tx: Tx, customer: str, request_id: str, result: str | None = None) -> Request | Refusal:
    """Only its requester can, and only until its last vote. The turn that asks for this tells them."""
    request = records.find(tx, request_id)
    if request is None or request.requester != customer or not records.is_undecided(tx, request):
        return Refusal("not_waiting", ENGLISH("refused_not_waiting"))
    audit.record(tx, "withdrawn", customer, request)
    return close(tx, request, State.WITHDRAWN, result)
