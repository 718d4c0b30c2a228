"""Turning an agent's proposal into a request, in the transaction that commits its turn."""

import json
import secrets
from typing import Any

from sqlalchemy import insert

from bot import money
from bot.approvals import records, terms
from bot.approvals.records import Request
from bot.approvals.rules import Ruling, rule_on, rule_on_call
from bot.config.schema import Config
from bot.orders import ledger
from bot.orders.book import Account
from bot.orders.ledger import Balance, State
from bot.slack import staff_messages
from bot.store import audit, notices, outbox, words
from bot.store.columns import Thread
from bot.store.database import Advance, Tx
from bot.store.tables import requests
from graphs.desk.turn import CallProposal, RefundProposal, Refusal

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

    order, ruling = balance.order, rule_on(tx, config, account, balance, proposal)
    request = _submit(
        tx,
        _freeze(config, ruling, _as_shown(account, balance, ruling)),
        {"said": said[-CLAIM_CHARACTERS:], "requested": proposal.reason},
        tool="apply_refund",
        thread=thread,
        requester=account.customer.id,
        order_id=order.order_id,
        email=order.email,
        amount=proposal.amount,
        currency=order.currency,
    )
    if ruling.over_daily_limit and notices.first_in(tx, ledger.DAY, f"daily limit {order.currency}"):
        limit = money.show(config.auto_refunds_per_day(order.currency), order.currency)
        outbox.post(tx, config.approvals.channel, staff_messages.daily_limit_reached(config.admins, limit))
    return request


def propose_call(tx: Tx, config: Config, account: Account, thread: Thread, call: CallProposal, said: str) -> Request:
    customer, arguments = account.customer, json.dumps(call.arguments, ensure_ascii=False)
    for earlier in records.calls_in(tx, thread, customer.id):  # asking again gets its status
        is_same = earlier.tool == call.tool and words.about(tx, earlier.id).get("requested") == arguments
        if is_same and earlier.state == State.WAITING:
            return earlier
    return _submit(
        tx,
        _freeze(config, rule_on_call(config, call)),
        {"said": said[-CLAIM_CHARACTERS:], "requested": arguments},
        tool=call.tool,
        thread=thread,
        requester=customer.id,
        email=account.link.email if account.link else customer.profile_email,
    )


def _submit(tx: Tx, frozen: terms.Terms, written: dict[str, str], **columns: Any) -> Request:
    request_id = "R-" + "".join(secrets.choice(ID_ALPHABET) for _ in range(8))
    tx.run(
        _ADD,
        id=request_id,
        terms=frozen.model_dump(mode="json"),
        automatic=not frozen.stages,
        state=State.WAITING if frozen.stages else State.CLEARED,
        created_at=tx.now,
        ready_since=tx.now,
        **columns,
    )
    tx.work.append(Advance(request_id))

    request = records.get(tx, request_id)
    for kind, text in written.items():
        words.keep(tx, request_id, kind, request.requester, text)
    detail = {"tool": request.tool, "thread": str(request.thread), "rules": frozen.reasons, "words": request_id}
    audit.record(tx, "requested", request.requester, request, None, **detail)
    return request


def _freeze(config: Config, ruling: Ruling, order: terms.OrderAsShown | None = None) -> terms.Terms:
    return terms.Terms(
        stages=tuple(terms.Stage(approvers=stage.approvers, quorum=stage.quorum) for stage in ruling.stages),
        ladder=tuple(terms.Rung(after=rung.after, to=rung.to) for rung in config.ladder),
        expire_after=config.approvals.expire_after,
        reasons=ruling.reasons,
        linked_by=ruling.linked_by,
        order=order,
    )


def _as_shown(account: Account, balance: Balance, ruling: Ruling) -> terms.OrderAsShown:
    order = balance.order
    earlier = [f"{r.shown_amount}, {r.state} ({r.created_at:%Y-%m-%d})" for r in balance.refunds[-EARLIER_SHOWN:]]
    if unlisted := len(balance.refunds) - len(earlier):
        earlier.append(f"and {unlisted} before")
    if order.refunded_by_shop:
        earlier.append(f"{balance.show(order.refunded_by_shop)} by the shop")
    return terms.OrderAsShown(
        total=order.total,
        status=order.status,
        placed_at=order.placed_at,
        left=balance.left,
        earlier_refunds=tuple(earlier),
        cumulative=ruling.cumulative,
        owned_by_link=order.email != account.customer.profile_email,
    )
