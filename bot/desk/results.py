"""Committing a turn: its requests, its ticket and its one answer, all in one transaction."""

from datetime import timedelta

from bot.approvals.proposals import propose_refund
from bot.config.schema import Config
from bot.desk import claims, tickets
from bot.orders import ledger
from bot.orders.book import Account, Customer
from bot.slack import customer_messages as say
from bot.slack import guided
from bot.slack.blocks import Block, split_into_messages
from bot.store import audit, notices, outbox
from bot.store.columns import Thread
from bot.store.database import Tx
from graphs.desk.turn import Guidance, Refusal, Turn

ORDERS_LISTED = 20
QUOTED_TO_STAFF = 1000
STAFF_CALLED_EVERY = timedelta(hours=1)


def commit_turn(
    tx: Tx, config: Config, thread: Thread, customer: Customer, said: str, turn: Turn, orders: list[str]
) -> None:
    """`orders` are the ones that the conversation has touched."""
    account = Account(tx, customer)
    blocks = _commit_refunds(tx, config, thread, account, said, turn)
    # A turn that asks for a refund is answered from the records alone.
    answer = "" if turn.asks_for_refund else turn.answer
    models_words = answer

    if turn.ticket:
        ticket = tickets.open_ticket(tx, thread, customer.id, turn.ticket.summary, turn.ticket.priority)
        # What was typed in a form isn't repeated for the whole channel to read.
        summary = "" if turn.asks_for_refund or turn.choice else turn.ticket.summary
        blocks += say.ticket_opened(ticket, claims.without_claims(summary))
        models_words += f"\n{summary}"
    if turn.stalled or turn.wants_person:
        call_a_person(tx, thread, customer.id, turn.wants_person or said, turn.stalled or "they asked for a person")
        blocks += say.person_called(asked=bool(turn.wants_person))
    if turn.lists_orders and not turn.choice:
        blocks += say.list_follows()
    if not (turn.asks_for_refund or turn.choice):
        if turn.guidance:
            blocks += _guide(tx, thread, account, turn.guidance, orders)
        elif turn.refusals or claims.concerns_money(said, models_words):
            blocks += say.ledger([ledger.balance(tx, order) for order in account.with_ids(orders)])

    for content in split_into_messages(claims.without_claims(answer), blocks):
        if orders:
            outbox.confide(tx, thread, customer.id, content, "order_talk")
        else:
            outbox.post(tx, thread, content)
    if turn.lists_orders:
        outbox.whisper(tx, thread, customer.id, say.order_list(account.latest(ORDERS_LISTED + 1), ORDERS_LISTED))


def call_a_person(tx: Tx, thread: Thread, customer: str, said: str, why: str) -> None:
    if notices.first_in(tx, STAFF_CALLED_EVERY, f"staff called to {thread}"):
        summary = f"A person is needed, because {why}. The customer wrote: {said[:QUOTED_TO_STAFF]}"
        tickets.open_ticket(tx, thread, customer, summary, "high")


def _guide(tx: Tx, thread: Thread, account: Account, guidance: Guidance, orders: list[str]) -> list[Block]:
    balances = [ledger.balance(tx, order) for order in account.with_ids(guidance.orders)]
    offer = guided.Offer(thread, orders[-1] if orders else "")
    return [*say.guidance(guidance.topic, balances), guided.buttons(offer)]


def _commit_refunds(tx: Tx, config: Config, thread: Thread, account: Account, said: str, turn: Turn) -> list[Block]:
    blocks: list[Block] = []
    refused_now = []
    for proposal in turn.refunds:
        result = propose_refund(tx, config, account, thread, proposal, said)
        if isinstance(result, Refusal):
            refused_now.append(result)
        elif not result.automatic:  # an automatic one is answered by its outcome, a moment later
            blocks += say.waiting_for_approval(result)

    for refusal in [*turn.refusals, *refused_now]:
        audit.record(tx, "refund_refused", account.customer.id, order_id=refusal.order_id, cause=refusal.code)
    if turn.asks_for_refund:
        corrected = {proposal.order_id for proposal in turn.refunds}
        standing = [refusal for refusal in turn.refusals if refusal.order_id not in corrected]
        blocks += say.refund_refused(list(dict.fromkeys([*standing, *refused_now])))
    return blocks
