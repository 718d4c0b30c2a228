"""A turn's requests: making, changing and withdrawing them, and what the customer is told of that."""

from bot.approvals import clock, endings, records
from bot.approvals.proposals import propose_call, propose_refund
from bot.approvals.records import Request
from bot.catalogue.wording import Wording
from bot.config.schema import Config
from bot.orders.book import Account
from bot.orders.ledger import State
from bot.slack import customer_messages as messages
from bot.slack.blocks import Block
from bot.store import audit
from bot.store.columns import Thread
from bot.store.database import Tx
from graphs.desk.turn import Refusal, Turn


def commit(tx: Tx, config: Config, say: Wording, thread: Thread, account: Account, turn: Turn) -> list[Block]:
    # A request that is being replaced is withdrawn only if its replacement passes the checks.
    replaced = [proposal.replaces for proposal in turn.refunds if proposal.replaces]
    withdrawals = [request_id for request_id in dict.fromkeys(turn.withdrawals) if request_id not in replaced]
    results = [endings.withdraw(tx, account.customer.id, request_id) for request_id in withdrawals]
    results += [propose_refund(tx, config, account, thread, proposal, turn.said) for proposal in turn.refunds]
    results += [propose_call(tx, config, account, thread, call, turn.said) for call in turn.calls]

    told = [old for request_id in replaced if (old := records.get(tx, request_id)).state == State.WITHDRAWN]
    # One that needs nobody is answered by its outcome, a moment later.
    told += [result for result in results if isinstance(result, Request) and not result.automatic]
    waiting = [request for request in told if request.state == State.WAITING]
    lines = [request.status(say) for request in told] + ([say("outcome_follows")] if waiting else [])

    refused_now = [result for result in results if isinstance(result, Refusal)]
    for refusal in [*turn.refusals, *refused_now]:
        audit.record(tx, "refund_refused", account.customer.id, order_id=refusal.order_id, cause=refusal.code)
    if turn.asks_for_refund or turn.withdrawals or not turn.answer:  # so no agent explains a refusal
        standing = dict.fromkeys([*(r for r in turn.refusals if not _was_corrected(turn, r)), *refused_now])
        lines += [f"{messages.refusal(say, refusal)} {say('no_new_request')}" for refusal in standing]
        if any(refusal.code == "already_waiting" for refusal in standing):
            waiting = waiting or waiting_in(tx, turn)
    return [messages.from_the_records(say, lines), *expectation(tx, say, waiting)] if lines else []


def _was_corrected(turn: Turn, refusal: Refusal) -> bool:
    """By a later call of the model's in the same turn."""
    if refusal.code == "not_waiting":
        return bool(turn.withdrawals or turn.refunds)
    return any(proposal.order_id == refusal.order_id for proposal in turn.refunds)


def waiting_in(tx: Tx, turn: Turn) -> list[Request]:
    """The customer's waiting requests: those on the orders that they have just named, if any are."""
    named = [waiting for waiting in turn.waiting if waiting.order_id in turn.named]
    requests = [records.get(tx, waiting.id) for waiting in named or turn.waiting]
    return [request for request in requests if request.state == State.WAITING]


def expectation(tx: Tx, say: Wording, waiting: list[Request]) -> list[Block]:
    if not waiting:
        return []
    opens = waiting[-1].terms.hours.next_open(tx.now)
    answer_by = max(clock.answer_by(tx, request) for request in waiting)
    return [messages.expectation(say, answer_by, opens if opens > tx.now else None)]
