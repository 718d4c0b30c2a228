"""Turning a proposal into a request. An agent's is committed with its turn."""

import json
import secrets
from collections.abc import Mapping
from typing import Any

from sqlalchemy import insert

from bot import money
from bot.approvals import endings, records, rules, terms
from bot.approvals.records import Request
from bot.config.approvals import REFUND
from bot.config.schema import Config
from bot.config.workflows import TICKET
from bot.orders import ledger
from bot.orders.book import Account, Order
from bot.orders.ledger import Balance, State
from bot.slack import staff_messages
from bot.store import audit, notices, outbox, words
from bot.store.columns import Thread
from bot.store.database import Advance, Tx
from bot.store.tables import requests
from graphs.desk.turn import CallProposal, RefundProposal, Refusal, TicketProposal

# Ids are typed, so they avoid look-alikes. They are random, so that a typo is never another request.
ID_ALPHABET = "ABCDEFGHJKMNPQRSTVWXYZ23456789"
EARLIER_SHOWN = 5
CLAIM_CHARACTERS = 1000

_ADD = insert(requests)


def propose_refund(
    tx: Tx, config: Config, account: Account, thread: Thread, proposal: RefundProposal, said: str
) -> Request | Refusal:
    # The agent's tool made this check too, but another thread may have got in since.
    balance = ledger.check_refund(tx, account, proposal.order_id, proposal.amount, proposal.replaces)
    if isinstance(balance, Refusal):
        return balance
    order = balance.order
    if proposal.replaces:
        if (same := records.get(tx, proposal.replaces)).refund and same.refund.amount == proposal.amount:
            return same
        why = f"The customer asked for {balance.show(proposal.amount)} instead."
        if isinstance(old := endings.withdraw(tx, account.customer.id, proposal.replaces, why), Refusal):
            return old
        balance = ledger.balance(tx, order)  # so that the new card lists the old request

    linked_by = _new_links(tx, account, order)
    facts = rules.facts_of(tx, config, account, balance, proposal.amount, new_link=bool(linked_by))
    asked = rules.Asked(order.order_id, proposal.amount, order.currency, proposal.reason)
    ruling = rules.rule_on_refund(config, asked, facts, lambda: ledger.spent_automatically_today(tx, order.currency))
    request = submit(
        tx,
        freeze(config, ruling, facts=facts, order=_as_shown(account, balance), interested=linked_by),
        {"said": said[-CLAIM_CHARACTERS:], "requested": proposal.reason},
        tool=REFUND,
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
    return submit(
        tx,
        freeze(config, rules.rule_on_call(config, call.tool, call.arguments)),
        {"said": said[-CLAIM_CHARACTERS:], "requested": arguments},
        tool=call.tool,
        thread=thread,
        requester=customer.id,
        email=account.email,
    )


def forward_ticket(tx: Tx, account: Account, thread: Thread, ticket: str, proposal: TicketProposal) -> None:
    """To the team's own `create_ticket`. Like the built-in one, it needs nobody."""
    written = {"requested": json.dumps({"ticket": ticket, **vars(proposal)}, ensure_ascii=False)}
    submit(tx, terms.Terms(), written, tool=TICKET, thread=thread, requester=account.customer.id, email=account.email)


def submit(tx: Tx, frozen: terms.Terms, written: Mapping[str, str], by: str | None = None, **columns: Any) -> Request:
    """`by` is the approver who made it by amending another, if the requester didn't."""
    request_id = "R-" + "".join(secrets.choice(ID_ALPHABET) for _ in range(8))
    tx.run(
        _ADD,
        id=request_id,
        terms=frozen.model_dump(mode="json", exclude_defaults=True),
        automatic=not frozen.stages,
        state=State.WAITING if frozen.stages else State.CLEARED,
        created_at=tx.now,
        ready_since=tx.now,
        tries=0,
        **{"admins_at": [], "answers_due": 0} | columns,
    )
    tx.work.append(Advance(request_id))

    request = records.get(tx, request_id)
    for kind, text in written.items():
        words.keep(tx, request_id, kind, request.requester, text)
    detail: dict[str, Any] = {"tool": request.tool, "rules": frozen.reasons}
    detail |= {"thread": str(request.thread), "words": request_id} if request.thread else {"changes": frozen.changes}
    detail |= {"in_place_of": frozen.original.id} if frozen.original else {}
    detail |= frozen.audited
    audit.record(tx, "requested", by or request.requester, request, None, **detail)
    return request


def freeze(config: Config, ruling: rules.Ruling, **particulars: Any) -> terms.Terms:
    if not ruling.stages:
        return terms.Terms(reasons=ruling.reasons, **particulars)
    policy, timing = ruling.policy, config.timing(ruling.policy)
    return terms.Terms(
        policy=policy and (policy.name or f"{policy.tool} if {policy.when[:60]}".removesuffix(" if true")),
        stages=tuple(terms.Stage(**stage.model_dump()) for stage in ruling.stages),
        reasons=ruling.reasons,
        remind_after=timing.remind_after,
        ladder=tuple(terms.Rung(after=rung.after, to=rung.to) for rung in timing.ladder),
        expire_after=timing.expire_after,
        hours=config.hours,
        **particulars,
    )


def _new_links(tx: Tx, account: Account, order: Order) -> tuple[str, ...]:
    """The admins who have linked this customer, if nobody has approved a refund of theirs since."""
    made = [(account.link.admin, account.link.linked_at)] if account.link else []
    made += [(order.linked_by, order.linked_at)] if order.linked_by and order.linked_at and not order.email else []
    return tuple(admin for admin, at in made if not ledger.approved_since(tx, account.customer.id, at))


def _as_shown(account: Account, balance: Balance) -> terms.OrderAsShown:
    order = balance.order
    earlier = [f"{r.shown_amount}, {r.standing} ({r.created_at:%Y-%m-%d})" for r in balance.refunds[-EARLIER_SHOWN:]]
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
        owned_by_link=order.email is None or order.email != account.customer.profile_email,
    )
