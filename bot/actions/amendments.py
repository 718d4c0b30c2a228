"""Approving something other than what was asked: a lower amount, or edited arguments.

A request's terms never change. So it ends, and a new one starts from the first stage, with this vote alone.
"""

import json
from collections.abc import Mapping
from decimal import Decimal
from typing import Any

from bot.actions.refund import limits
from bot.actions.refund.request import RefundRequest
from bot.approvals import comments, decisions, lifecycle, policies, receipts, records, submitting
from bot.approvals.decisions import Ballot
from bot.approvals.request import Request
from bot.approvals.states import State
from bot.approvals.team import Team
from bot.approvals.terms import Original, Terms
from bot.base import money
from bot.base.json_schema import problem_with
from bot.base.notifications import to_customer
from bot.conversations import conversations
from bot.orders import book, ledger
from bot.store import audit, outbox, texts
from bot.store.database import Tx
from graphs.refusal import Refusal

VOTES_VOID = "Earlier votes are void."


def lower(
    tx: Tx, team: Team, user: str, request_id: str, stage: int | None, amount: Decimal, comment: str = ""
) -> Request | Refusal:
    """Replace a refund with one for less, which this user approves, and return the request that ended."""
    ballot = decisions.ballot_for(tx, team, user, request_id, stage, to_approve=True)
    if isinstance(ballot, Refusal):
        return ballot
    old = ballot.request
    if objection := objection_to_amount(tx, old, amount):
        audit.record(tx, "decision_refused", user, old, cause=objection.code)
        return objection
    assert isinstance(old, RefundRequest) and old.thread and old.terms.facts
    if comment:
        comments.add(tx, old, "commented", user, comment)

    facts, refund = old.terms.facts, old.refund
    audit.record(tx, "lowered", user, old, stage=ballot.approval.stage + 1, to=f"{amount:f}")
    new_id, shown = submitting.id_for(tx, old.id, amount.normalize()), money.show(amount, refund.currency)
    lifecycle.close(tx, old, State.LOWERED, f"made it {shown}, which is {new_id}. {VOTES_VOID}", user)
    facts = facts.model_copy(update={"cumulative": facts.cumulative - refund.amount + amount})
    asked = money.show((old.terms.original or refund).amount, refund.currency)
    reasons = (
        f"It needs the same approvals as the {asked} that was asked for.",
        *limits.reasons_besides_amount(team.config, facts),
    )
    terms = old.terms.model_copy(update={"facts": facts, "reasons": reasons})
    new = _replace(tx, ballot, new_id, terms, {}, order_id=refund.order_id, amount=amount, currency=refund.currency)

    if sum(each.quorum for each in new.terms.stages) > 1:  # or else the outcome follows at once
        say = conversations.wording(tx, team.config, old.thread)
        lines = [new.status(say), say("lowered_from", amount=refund.shown_amount)]
        news = [to_customer.Records(say.language, lines), *lifecycle.expectation(tx, say, [new])]
        outbox.tell_customer(tx, old.thread, old.requester, *news, is_outcome=True, receipt=receipts.of_the_log(tx))
    return old


def objection_to_amount(tx: Tx, request: Request, amount: Decimal) -> Refusal | None:
    if not isinstance(request, RefundRequest):
        return Refusal("no_amount")
    if amount >= (refund := request.refund).amount:
        return Refusal("not_lower", {"amount": refund.shown_amount})
    balance = ledger.balance(tx, book.get(tx, refund.order_id)).without(request.id)
    return ledger.check_amount(balance, amount)


def edit(tx: Tx, team: Team, user: str, request_id: str, stage: int, arguments: dict[str, Any]) -> Request | Refusal:
    """Replace a call with an edited one, and return the old one. It may ask for more, so policies rule afresh."""
    ballot = decisions.ballot_for(tx, team, user, request_id, stage, to_approve=True)
    if isinstance(ballot, Refusal):
        return ballot
    old = ballot.request
    if objection := objection_to_edit(old, arguments):
        audit.record(tx, "decision_refused", user, old, cause=objection.code)
        return objection

    audit.record(tx, "edited", user, old, stage=ballot.approval.stage + 1)
    requested = json.dumps(arguments, ensure_ascii=False)
    new_id = submitting.id_for(tx, old.id, requested)
    lifecycle.close(tx, old, State.EDITED, f"changed it, and it is now {new_id}. {VOTES_VOID}", user)
    records.change_request(tx, old.id, interrupt=None)
    ruling = policies.rule_on_call(team.config, old.tool, arguments, pause=old.terms.pause)
    terms = submitting.freeze(team.config, ruling, pause=old.terms.pause) if ruling.stages else old.terms
    _replace(tx, ballot, new_id, terms, {"requested": requested}, interrupt=old.interrupt)
    return old


def objection_to_edit(request: Request, arguments: dict[str, Any]) -> Refusal | None:
    if not (pause := request.terms.pause) or not pause.can_edit:
        return Refusal("no_edits")
    decision = {"type": "edit", "edited_action": {"name": request.tool, "args": arguments}}
    problem = pause.decision_schema and problem_with(decision, pause.decision_schema)
    return Refusal("bad_edit", {"problem": problem}) if problem else None


def _replace(tx: Tx, ballot: Ballot, new_id: str, terms: Terms, written: Mapping[str, str], **columns: Any) -> Request:
    """Submit the request that takes an amended one's place, and cast the approver's vote on it.

    The vote counts only if the stages are the same: under another policy it may not be this person's to cast.
    """
    old, is_same = ballot.request, terms.stages == ballot.request.terms.stages
    first = Original(id=old.id, amount=old.money.amount if old.money else Decimal(0), created_at=old.created_at)
    kept = {"asked_in": old.terms.asked_in, **submitting.in_place_of(old)}
    new = submitting.submit(
        tx,
        type(old),
        new_id,
        terms.model_copy(update={"original": old.terms.original or first, **kept}),
        {**texts.about(tx, old.id), **written},
        by=ballot.user,
        admins_at=old.admins_at if is_same else [],
        **{name: getattr(old, name) for name in ("tool", "thread", "requester", "email", "answers_due")},
        **columns,
    )
    if is_same:
        decisions.cast(tx, ballot, new, approved=True)
    return new
