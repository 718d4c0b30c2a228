"""A turn's requests: making, changing and withdrawing them, and what the customer is told of that."""

from functools import partial
from typing import NamedTuple

from bot.actions.proposals import Source, Unconfirmed, propose_call, propose_refund
from bot.actions.refund.limits import Consent
from bot.approvals import lifecycle, records
from bot.approvals.request import Request
from bot.approvals.states import State
from bot.base.catalogue.wording import Wording
from bot.base.notifications import Notification, to_customer
from bot.base.thread import Thread
from bot.config.schema import Config
from bot.desk import consent
from bot.orders import ledger, statements
from bot.orders.book import Account, Order
from bot.store import audit
from bot.store.database import Tx
from graphs.desk.keywords import asks_to_withdraw
from graphs.desk.state import DeskState, written_by_customer
from graphs.desk.turn import RefundProposal, Turn
from graphs.refusal import Refusal


class Told(NamedTuple):
    parts: list[Notification]
    requests: list[Request]
    """Those whose status the parts give."""


def commit(tx: Tx, config: Config, say: Wording, source: Source, turn: Turn, state: DeskState) -> Told:
    customer = source.account.customer.id
    # A request that is being replaced is withdrawn only if its replacement passes the checks.
    replaced = [proposal.replaces for proposal in turn.proposed.refunds if proposal.replaces]
    withdrawals = [request_id for request_id in dict.fromkeys(turn.proposed.withdrawals) if request_id not in replaced]
    # On the model's word alone, a request stays, and the customer gets the button.
    is_meant = turn.choice or asks_to_withdraw(turn.said)
    kept = [] if is_meant else [records.get(tx, request_id) for request_id in withdrawals]
    results: list[Request | Refusal | Unconfirmed] = [
        *(kept or (lifecycle.withdraw(tx, customer, request_id) for request_id in withdrawals))
    ]
    for proposal in turn.proposed.refunds:
        consent_to = partial(_consent, source.account, turn, state, proposal)
        results.append(propose_refund(tx, config, source, proposal, consent_to))
    results += [propose_call(tx, config, source, call) for call in turn.proposed.calls]

    told = [old for request_id in replaced if (old := records.get(tx, request_id)).state == State.WITHDRAWN]
    # One that needs nobody is answered by its outcome, a moment later.
    told += [result for result in results if isinstance(result, Request) and result.state != State.CLEARED]
    waiting = [request for request in told if request.state == State.WAITING]
    lines = [request.status(say) for request in told] + ([say("outcome_follows")] if waiting else [])

    refused_now = [result for result in results if isinstance(result, Refusal)]
    for refusal in [*turn.proposed.refusals, *refused_now]:
        audit.record(tx, "refund_refused", customer, order_id=refusal.order_id, cause=refusal.code)
    if turn.asks_for_refund or turn.proposed.withdrawals or not turn.proposed.answer:  # so no agent explains a refusal
        standing = dict.fromkeys([*(r for r in turn.proposed.refusals if not _was_corrected(turn, r)), *refused_now])
        lines += [f"{say.refusal(refusal)} {say('no_new_request')}" for refusal in standing]
        if any(refusal.code == "already_waiting" for refusal in standing):
            waiting = waiting or waiting_in(tx, turn)
    offers = [result for result in results if isinstance(result, Unconfirmed)]
    for order in source.account.with_ids([offer.proposal.order_id for offer in offers]):
        lines += [statements.order_status(say, order), *statements.refund_statuses(say, ledger.balance(tx, order))]
    parts = [to_customer.Records(say.language, lines), *lifecycle.expectation(tx, say, waiting)] if lines else []
    parts += (_offer(say, source, *offer) for offer in offers)
    for request in (request for request in kept if request.state == State.WAITING):
        parts += ways_to_change(say, source.thread, request)
    return Told(parts, told)


def ways_to_change(say: Wording, thread: Thread, request: Request) -> list[Notification]:
    actions = (to_customer.CHANGE, to_customer.WITHDRAW) if request.can_be_lowered else (to_customer.WITHDRAW,)
    return [to_customer.line(say, "next_request"), to_customer.Buttons(say.language, thread, request.id, actions)]


def _offer(say: Wording, source: Source, proposal: RefundProposal, currency: str) -> Notification:
    what = {
        "order_id": proposal.order_id,
        "amount": str(proposal.amount),
        "currency": currency,
        "reason": proposal.reason,
    }
    return to_customer.RefundOffer(say.language, source.thread, source.asked_in[-1], replaces=proposal.replaces, **what)


def _consent(account: Account, turn: Turn, state: DeskState, proposal: RefundProposal, order: Order) -> Consent:
    if turn.choice:
        return "asked"
    written = [*written_by_customer(state), turn.said]
    return consent.of(
        account, written, turn.found.named or state["orders"], order, proposal.amount, bool(proposal.replaces)
    )


def _was_corrected(turn: Turn, refusal: Refusal) -> bool:
    """Tell whether the model put a refused call right with a later call in the same turn."""
    if refusal.code == "not_waiting":
        return bool(turn.proposed.withdrawals or turn.proposed.refunds)
    return any(proposal.order_id == refusal.order_id for proposal in turn.proposed.refunds)


def waiting_in(tx: Tx, turn: Turn) -> list[Request]:
    """Return the customer's waiting requests: only those on the orders that they have just named, if there are any."""
    named = [waiting for waiting in turn.found.waiting if waiting.order_id in turn.found.named]
    requests = [records.get(tx, waiting.id) for waiting in named or turn.found.waiting]
    return [request for request in requests if request.state == State.WAITING]
