"""How a request ends. Each ending commits with its card and the requester's news."""

from datetime import timedelta

from bot import money
from bot.approvals import receipts, records
from bot.approvals.records import Ending, Request
from bot.catalogue.wording import ENGLISH
from bot.config.schema import Config
from bot.desk import conversations
from bot.orders.ledger import State
from bot.slack import customer_messages, staff_messages
from bot.store import audit, notices, outbox, runs, words
from bot.store.database import Tx
from graphs.desk.turn import Refusal

STAGE_ENDINGS: dict[State, Ending] = {State.LOWERED: "lowered", State.EDITED: "edited"}
HOME_WATCHED_FOR = timedelta(minutes=1)


def close(tx: Tx, request: Request, state: State, result: str | None = None, ending: Ending | None = None) -> Request:
    """End it, and its open stage with it. `result` is for the card, as mrkdwn."""
    remind_at = request.remind_at if state == State.UNKNOWN else None
    records.change_request(
        tx, request.id, state=state, result=result, ended_at=tx.now, answers_due=0, remind_at=remind_at
    )
    if reached := records.approvals_of(tx, request.id):
        if reached[-1].state == "open":
            records.end_approval(tx, reached[-1], ending or STAGE_ENDINGS.get(state, "withdrawn"))
        for approval in reached:
            outbox.draw_card(tx, request.id, approval.stage)
        for user in notices.under(tx, f"home {request.first_id}"):
            outbox.draw_home(tx, user, request.id)
    if request.thread and request.terms.pause:
        runs.wake(tx, request.thread)
    return records.get(tx, request.id)


def show_in_home(tx: Tx, user: str, request: Request) -> None:
    """Draw the App Home in which this person has just acted on a request, and again when that ends."""
    outbox.draw_home(tx, user, request.id)
    notices.renew(tx, HOME_WATCHED_FOR, f"home {request.first_id}/{user}")


def end(tx: Tx, config: Config, request: Request, state: State, result: str | None = None, rejection: str = "") -> None:
    """Close it, and tell the requester."""
    tell(tx, config, close(tx, request, state, result), rejection)


def tell(tx: Tx, config: Config, request: Request, rejection: str = "") -> None:
    state, pause = request.state, request.terms.pause
    if request.thread is None:
        outbox.post(tx, request.requester, staff_messages.change_ended(request, rejection))
    elif _is_news(request):
        say = conversations.wording(tx, config, request.thread)
        lines = [request.status(say)]
        if request.refund and (original := request.terms.original):
            lines.append(say("lowered_from", amount=money.show(original.amount, request.refund.currency)))
        if state in (State.UNKNOWN, State.PENDING):
            lines.append(say("will_be_settled"))
        elif state in (State.FAILED, State.EXPIRED) and not pause:  # which have a ticket
            lines.append(say("person_follows_up"))
        shown = words.about(tx, request.id).get("result", "") if pause and pause.shows_result else ""
        news = customer_messages.outcome(say, lines, say("reason_given", reason=rejection) if rejection else shown)
        receipt = receipts.of(tx, request.thread, request.requester, [request])
        outbox.confide(tx, request.thread, request.requester, news | receipt, "outcome")


def _is_news(ended: Request) -> bool:
    """Some go well in silence, because an agent or a graph is about to say what came of them."""
    if ended.forwards_ticket:
        return False
    if pause := ended.terms.pause:
        return ended.state != State.DONE or pause.shows_result
    return ended.state != State.DONE or bool(ended.refund) or not ended.automatic


def withdraw(tx: Tx, customer: str, request_id: str, result: str | None = None) -> Request | Refusal:
    """Only its requester can, and only until its last vote. The turn that asks for this tells them."""
    request = records.find(tx, request_id)
    if request is None or request.requester != customer or not records.is_undecided(tx, request):
        return Refusal("not_waiting", ENGLISH("refused_not_waiting"))
    audit.record(tx, "withdrawn", customer, request)
    return close(tx, request, State.WITHDRAWN, result)
