"""Turning what an agent or a form proposes into a request, which is committed with its turn."""

import json
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from bot.actions import call
from bot.actions.balance_credit import BalanceCredit
from bot.actions.call import Call
from bot.actions.refund import limits
from bot.actions.refund.request import RefundRequest
from bot.actions.source import HAS_COMMENTS, Source
from bot.actions.tool_call import ToolCall
from bot.approvals import comments, lifecycle, records
from bot.approvals.request import Request
from bot.approvals.states import DECLINED, State
from bot.approvals.submitting import CLAIM_CHARACTERS, id_for, in_place_of, made_before, submit
from bot.base.json_schema import Schema
from bot.config.approvals import REFUND
from bot.config.schema import Config
from bot.orders import ledger
from bot.orders.book import Order, OrderBook
from bot.orders.ledger import Balance
from bot.spending.limits import LedgerOutflow, announce_daily_limit
from bot.store import names, restores, texts
from bot.store.database import Tx
from graphs.desk.turn import CallProposal, RefundProposal
from graphs.refusal import Refusal

EARLIER_SHOWN = 5


class Unconfirmed(NamedTuple):
    """A refund that is only offered: it would go by itself or replace another, and the customer hasn't asked."""

    proposal: RefundProposal
    currency: str


def propose_refund(
    tx: Tx, config: Config, source: Source, proposal: RefundProposal, consent_to: Callable[[Order], limits.Consent]
) -> Request | Refusal | Unconfirmed:
    order_book, amount = source.order_book, proposal.amount
    cause = (source.thread, source.asked_in[0], proposal.order_id, amount.normalize())
    if same := made_before(tx, *cause):
        return same
    # The agent's tool made this check too, but another thread may have got in since.
    balance = ledger.check_refund(tx, order_book, proposal.order_id, amount, proposal.replaces)
    if isinstance(balance, Refusal):
        return balance
    order, earlier = balance.order, _replaced_refund(tx, balance, proposal)
    if proposal.replaces and earlier and earlier.money and earlier.money.amount == amount:
        return earlier

    linked_by, consent = source.new_links(tx, order), consent_to(order)
    facts = limits.facts_of(
        tx, config, order_book, balance, amount, [*source.cautions(linked_by), *_cautions(tx, source, order, earlier)]
    )
    asked = limits.Asked(order.order_id, amount, order.currency, proposal.reason, **source.of_customer)
    ruling = limits.rule_on_refund(config, asked, facts, LedgerOutflow(tx, config, order_book.payee))
    if (consent != "asked" and not ruling.stages) or (consent == "guessed" and proposal.replaces):
        return Unconfirmed(proposal, order.currency)
    request_id = id_for(tx, *cause)
    if proposal.replaces:
        why = f"It was changed to {balance.show(amount)}, which is {request_id}."
        if isinstance(old := lifecycle.withdraw(tx, order_book.customer, proposal.replaces, why), Refusal):
            return old
        balance = ledger.balance(tx, order)  # so that the new card lists the old request

    particulars = {"facts": facts, "order": _as_shown(order_book, balance), "consent": consent, **in_place_of(earlier)}
    particulars |= {"interested": linked_by, "owners": source.owners_of(tx, order.email) if ruling.stages else ()}
    terms = limits.RefundTerms.under(config, ruling, asked_in=source.asked_in, **source.of_customer, **particulars)
    columns = {"order_id": order.order_id, "email": order.email, "amount": amount, "currency": order.currency}
    written = {"said": source.said[-CLAIM_CHARACTERS:], "requested": proposal.reason}
    request = submit(tx, RefundRequest, request_id, terms, written, None, tool=REFUND, **source.columns | columns)
    announce_daily_limit(tx, config, ruling)
    names.keep(tx, order_book.customer.id, order_book.customer.name)
    return request


def propose_call(tx: Tx, config: Config, source: Source, proposal: CallProposal, schema: Schema) -> Request | Refusal:
    return _propose(tx, config, source, ToolCall, proposal, schema)


def propose_credit(tx: Tx, config: Config, source: Source, proposal: CallProposal, schema: Schema) -> Request | Refusal:
    """Ask for credit on the balance of the account's own Stripe customer, which the model has no say in."""
    account = source.order_book.account
    stripe_customer = account and account.stripe_customer
    return _propose(tx, config, source, BalanceCredit, proposal, schema, stripe_customer=stripe_customer)


def _propose(
    tx: Tx, config: Config, source: Source, kind: type[Call], proposal: CallProposal, schema: Schema, **more: Any
) -> Request | Refusal:
    arguments = json.dumps(proposal.arguments, ensure_ascii=False)
    cause = (source.thread, source.asked_in[0], proposal.tool, arguments)
    if same := made_before(tx, *cause):
        return same
    for earlier in records.put_to_approvers(tx, kind, source.thread):  # asking again gets its status
        is_same = earlier.tool == proposal.tool and texts.about(tx, earlier.id).get("requested") == arguments
        if is_same and earlier.state == State.WAITING:
            return earlier
    if isinstance(asked := call.read(config, proposal.tool, proposal.arguments, schema), Refusal):
        return asked
    terms = call.terms_for(tx, config, kind, source, asked, **more)
    written = {"said": source.said[-CLAIM_CHARACTERS:], "requested": arguments}
    return submit(tx, kind, id_for(tx, *cause), terms, written, **asked.columns, **source.columns)


def _replaced_refund(tx: Tx, balance: Balance, proposal: RefundProposal) -> Request | None:
    """Find the refund that a proposal replaces. Withdrawing and asking again counts, so that it sheds no warning."""
    came_to_nothing = (refund.id for refund in balance.refunds[-1:] if refund.state in DECLINED)
    earlier = proposal.replaces or next(came_to_nothing, None)
    return records.get(tx, earlier) if earlier else None


def _cautions(tx: Tx, source: Source, order: Order, earlier: Request | None) -> Iterator[str]:
    if earlier and comments.on(tx, earlier):
        yield HAS_COMMENTS
    yield from restores.doubts(tx, source.asked_in[0], order.key)


def _as_shown(order_book: OrderBook, balance: Balance) -> limits.OrderAsShown:
    order = balance.order
    earlier = [f"{r.shown_amount}, {r.standing} ({r.created_at:%Y-%m-%d})" for r in balance.refunds[-EARLIER_SHOWN:]]
    if unlisted := len(balance.refunds) - len(earlier):
        earlier.append(f"and {unlisted} before")
    if order.refunded_by_shop:
        earlier.append(f"{balance.show(order.refunded_by_shop)} by the shop")
    return limits.OrderAsShown(
        total=order.total,
        status=order.status,
        placed_at=order.placed_at,
        items=order.items,
        left=balance.left,
        earlier_refunds=tuple(earlier),
        owned_by_link=not order_book.account and (not order.email or order.email != order_book.customer.profile_email),
    )
