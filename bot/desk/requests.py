"""A turn's requests: making, changing and withdrawing them, and what the customer is told of that."""

from collections.abc import Mapping
from functools import partial
from typing import NamedTuple, cast

from bot.actions.proposals import Unconfirmed, propose_call, propose_credit, propose_refund
from bot.actions.refund.limits import Consent
from bot.actions.source import Source
from bot.approvals import lifecycle, records
from bot.approvals.request import Request
from bot.approvals.states import State
from bot.base.catalogue.wording import Wording
from bot.base.notifications import Notification, to_customer
from bot.conversations.conversations import Offer
from bot.desk import consent
from bot.desk.billing import schema_of
from bot.desk.reply import Reply
from bot.orders import ledger, statements
from bot.orders.book import Order, OrderBook
from bot.store import audit
from bot.tools.own_tool import OwnTool
from graphs.desk.keywords import asks_to_withdraw
from graphs.desk.state import DeskState, written_by_customer
from graphs.desk.turn import CreditProposal, RefundProposal, Turn
from graphs.refusal import Refusal


class Told(NamedTuple):
    parts: list[Notification]
    requests: list[Request]
    """Those whose status the parts give."""


def commit(reply: Reply, tools: Mapping[str, OwnTool]) -> Told:
    tx, say, source, turn = reply.tx, reply.say, reply.source, reply.turn
    customer = source.order_book.customer.id
    # A request that is being replaced is withdrawn only if its replacement passes the checks.
    replaced = [proposal.replaces for proposal in turn.proposed.refunds if proposal.replaces]
    withdrawals = [request_id for request_id in dict.fromkeys(turn.proposed.withdrawals) if request_id not in replaced]
    # On the model's word alone, a request stays, and the customer gets the button.
    is_meant = turn.choice or asks_to_withdraw(turn.said)
    kept = [] if is_meant else [records.get(tx, request_id) for request_id in withdrawals]
    results: list[Request | Refusal | Unconfirmed] = [
        *(kept or (lifecycle.withdraw(tx, source.order_book.customer, request_id) for request_id in withdrawals))
    ]
    for proposal in turn.proposed.refunds:
        consent_to = partial(_consent, source.order_book, turn, reply.state, proposal)
        results.append(propose_refund(tx, reply.config, source, proposal, consent_to))
    for call in turn.proposed.calls:
        propose = propose_credit if isinstance(call, CreditProposal) else propose_call
        results.append(propose(tx, reply.config, source, call, schema_of(call, tools)))

    told = [old for request_id in replaced if (old := records.get(tx, request_id)).state == State.WITHDRAWN]
    # One that needs nobody is answered by its outcome, a moment later.
    told += [result for result in results if isinstance(result, Request) and result.state != State.CLEARED]
    waiting = [request for request in told if request.state == State.WAITING]
    lines = [request.status(say) for request in told] + ([say("outcome_follows")] if waiting else [])

    refused_now = [result for result in results if isinstance(result, Refusal)]
    for refusal in [*turn.proposed.refusals, *refused_now]:
        if refusal.tool:
            audit.record(tx, "tool_refused", customer, tool=refusal.tool, cause=refusal.code)
        else:
            audit.record(tx, "refund_refused", customer, order_id=refusal.order_id, cause=refusal.code)
    if turn.asks_for_refund or turn.proposed.withdrawals or not turn.proposed.answer:  # so no agent explains a refusal
        standing = dict.fromkeys([*(r for r in turn.proposed.refusals if not _was_corrected(turn, r)), *refused_now])
        lines += [f"{say.refusal(refusal)} {say('no_new_request')}" for refusal in standing]
        if any(refusal.code == "already_waiting" for refusal in standing):
            waiting = waiting or reply.waiting()
    offers = [result for result in results if isinstance(result, Unconfirmed)]
    for order in source.order_book.with_ids([offer.proposal.order_id for offer in offers]):
        lines += [statements.order_status(say, order), *statements.refund_statuses(say, ledger.balance(tx, order))]
    parts = [to_customer.Records(say.language, lines), *lifecycle.expectation(tx, say, waiting)] if lines else []
    if turn.proposed.withdrawals and not all(_may_be_read_here(reply, request) for request in told):
        reply.private += parts
        return Told([reply.line("requests_follow")], [])
    parts += reply.ways_to_change(waiting, asks_to_withdraw=bool(kept))
    parts += (drawn := [_offer(say, source, *offer) for offer in offers])
    if len(drawn) == 1:
        reply.offer = cast(Offer, drawn[0].confirmation)
    return Told(parts, told)


def _may_be_read_here(reply: Reply, request: Request) -> bool:
    """Tell whether a thread's readers may know of a request: it was made in their channel, or its order is named."""
    here = reply.source.thread
    is_named = request.order_id in reply.state["orders"]
    return here.is_direct or is_named or bool(request.thread and request.thread.channel == here.channel)


def _offer(say: Wording, source: Source, proposal: RefundProposal, currency: str) -> to_customer.RefundOffer:
    what = {
        "order_id": proposal.order_id,
        "amount": str(proposal.amount),
        "currency": currency,
        "reason": proposal.reason,
    }
    return to_customer.RefundOffer(say.language, source.thread, source.asked_in[-1], replaces=proposal.replaces, **what)


def _consent(order_book: OrderBook, turn: Turn, state: DeskState, proposal: RefundProposal, order: Order) -> Consent:
    if turn.choice:
        return "asked"
    written = [*written_by_customer(state), turn.said]
    return consent.of(
        order_book, written, turn.found.named or state["orders"], order, proposal.amount, bool(proposal.replaces)
    )


def _was_corrected(turn: Turn, refusal: Refusal) -> bool:
    """Tell whether the model put a refused call right with a later call in the same turn."""
    if refusal.tool:
        return bool(turn.proposed.calls)
    if refusal.code == "not_waiting":
        return bool(turn.proposed.withdrawals or turn.proposed.refunds)
    return any(proposal.order_id == refusal.order_id for proposal in turn.proposed.refunds)
