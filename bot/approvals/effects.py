"""How a refund request ends. Each ending commits with its audit row, its card and the customer's news."""

from dataclasses import replace

from bot.approvals import records
from bot.approvals.records import Request
from bot.desk import tickets
from bot.orders import book, ledger, links
from bot.orders.ledger import State
from bot.orders.payouts import Payer
from bot.slack import customer_messages
from bot.store import audit, outbox, words
from bot.store.database import Database, Tx
from graphs.desk.turn import Priority


class RefundEffects:
    def __init__(self, db: Database, payer: Payer) -> None:
        self._db, self._payer = db, payer

    async def perform(self, request_id: str) -> None:
        if request := await self._db.run(self._start, request_id):
            await self._payer.pay(request)
            await self._db.run(_finish, request)

    async def decline(self, request_id: str) -> None:
        await self._db.run(_decline, request_id)

    def _start(self, tx: Tx, request_id: str) -> Request | None:
        """Mark the request as running, and return it if it is to be paid now."""
        request = records.get(tx, request_id)
        if request.state == State.RUNNING:
            if self._payer.honours_key:
                return request
            why = "whether it was paid is unknown. Check with the payment service before paying it again"
            _pass_to_staff(tx, request, State.UNKNOWN, why, "urgent")
        elif request.state in (State.WAITING, State.CLEARED):
            # The stored decisions are what counts, not the path that the graph took to get here.
            decisions = [approval.state for approval in records.approvals_of(tx, request_id)]
            if decisions != ["approved"] * len(request.terms.stages):
                raise RuntimeError(f"{request_id} was about to run without its sign-off")
            if change := _what_changed(tx, request):
                _pass_to_staff(tx, request, State.FAILED, f"it was not paid, because {change}", "high")
            else:
                records.change_request(tx, request_id, state=State.RUNNING)
                return request
        return None


def _finish(tx: Tx, request: Request) -> None:
    audit.record(tx, "refund_recorded", None, request)
    _end(tx, request, State.DONE)


def _decline(tx: Tx, request_id: str) -> None:
    request = records.get(tx, request_id)
    if request.state != State.WAITING:
        return
    if records.approvals_of(tx, request_id)[-1].state == "rejected":
        _end(tx, request, State.REJECTED, rejection=words.about(tx, request_id).get("rejected", ""))
    else:
        _pass_to_staff(tx, request, State.EXPIRED, "it expired before anyone decided", "normal")


def _pass_to_staff(tx: Tx, request: Request, state: State, why: str, priority: Priority) -> None:
    summary = f"Refund {request.id} of {request.shown_amount} on order {request.order_id}: {why}."
    ticket = tickets.open_ticket(tx, request.thread, request.requester, summary, priority)
    if state != State.EXPIRED:  # which is audited when the deadline passes
        audit.record(tx, f"refund_{state}", None, request, cause=why)
    _end(tx, request, state, result=f"{why[0].upper()}{why[1:]}. Ticket {ticket} is open.")


def _what_changed(tx: Tx, request: Request) -> str | None:
    """Hours may have passed since the checks, and orders may have been imported again."""
    order = book.get(tx, request.order_id)
    link = links.of(tx, request.requester)
    link_is_gone = request.terms.order.owned_by_link and (link is None or link.email != request.email)
    if order.email != request.email or link_is_gone:
        return "the order no longer belongs to this customer"
    if ledger.balance(tx, order).spent > order.total:
        return "less than that is now left of the order"
    if order.status != request.terms.order.status and not order.is_ordinary:
        return f"the order's status has become “{order.status}”"
    return None


def _end(tx: Tx, request: Request, state: State, result: str | None = None, rejection: str = "") -> None:
    records.change_request(tx, request.id, state=state, result=result, ended_at=tx.now)
    news = customer_messages.outcome(replace(request, state=state), rejection)
    outbox.confide(tx, request.thread, request.requester, news, "outcome")
    if reached := records.approvals_of(tx, request.id):
        outbox.draw_card(tx, request.id, reached[-1].stage)
