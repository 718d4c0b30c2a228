"""Turning an agent's proposal into a request, in the transaction that commits its turn."""

import secrets

from sqlalchemy import insert

from bot import money
from bot.approvals import records, terms
from bot.approvals.records import Request
from bot.approvals.rules import Ruling, rule_on
from bot.config.schema import Config
from bot.orders import ledger
from bot.orders.book import Account
from bot.orders.ledger import Balance, State
from bot.slack import staff_messages
from bot.store import audit, notices, outbox, words
from bot.store.columns import Thread
from bot.store.database import Advance, Tx
from bot.store.tables import requests
from graphs.desk.turn import RefundProposal, Refusal

# Ids are typed, so they avoid look-alikes. They are random, so that a typo is never another request.
ID_ALPHABET = "ABCDEFGHJKMNPQRSTVWXYZ23456789"
EARLIER_SHOWN = 5
CLAIM_CHARACTERS = 1000

_ADD = insert(requests)


def propose_refund(
    tx: Tx, config: Config, account: Account, thread: Thread, proposal: RefundProposal, said: str
) -> Request | Refusal:
    # The agent's tool made this check too, but another thread may have got in since.
    balance = ledger.check_refund(tx, account, proposal.order_id, proposal.amount)
    if isinstance(balance, Refusal):
        return balance

    order, customer = balance.order, account.customer.id
    ruling = rule_on(tx, config, account, balance, proposal)
    request_id = "R-" + "".join(secrets.choice(ID_ALPHABET) for _ in range(8))
    tx.run(
        _ADD,
        id=request_id,
        tool="apply_refund",
        thread=thread,
        requester=customer,
        order_id=order.order_id,
        email=order.email,
        amount=proposal.amount,
        currency=order.currency,
        terms=_freeze(config, account, balance, ruling).model_dump(mode="json"),
        automatic=not ruling.stages,
        state=State.WAITING if ruling.stages else State.CLEARED,
        created_at=tx.now,
        ready_since=tx.now,
    )
    tx.work.append(Advance(request_id))

    request = records.get(tx, request_id)
    words.keep(tx, request_id, "said", customer, said[-CLAIM_CHARACTERS:])
    words.keep(tx, request_id, "requested", customer, proposal.reason)
    audit.record(tx, "requested", customer, request, thread=str(thread), rules=ruling.reasons, words=request_id)
    if ruling.over_daily_limit and notices.first_in(tx, ledger.DAY, f"daily limit {order.currency}"):
        limit = money.show(config.auto_refunds_per_day(order.currency), order.currency)
        outbox.post(tx, config.approvals.channel, staff_messages.daily_limit_reached(config.admins, limit))
    return request


def _freeze(config: Config, account: Account, balance: Balance, ruling: Ruling) -> terms.Terms:
    order = balance.order
    earlier = [f"{r.shown_amount}, {r.state} ({r.created_at:%Y-%m-%d})" for r in balance.refunds[-EARLIER_SHOWN:]]
    if unlisted := len(balance.refunds) - len(earlier):
        earlier.append(f"and {unlisted} before")
    if order.refunded_by_shop:
        earlier.append(f"{balance.show(order.refunded_by_shop)} by the shop")
    return terms.Terms(
        stages=tuple(terms.Stage(approvers=stage.approvers, quorum=stage.quorum) for stage in ruling.stages),
        ladder=tuple(terms.Rung(after=rung.after, to=rung.to) for rung in config.ladder),
        expire_after=config.approvals.expire_after,
        reasons=ruling.reasons,
        linked_by=ruling.linked_by,
        order=terms.OrderAsShown(
            total=order.total,
            status=order.status,
            placed_at=order.placed_at,
            left=balance.left,
            earlier_refunds=tuple(earlier),
            cumulative=ruling.cumulative,
            owned_by_link=order.email != account.customer.profile_email,
        ),
    )
