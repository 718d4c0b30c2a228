"""Approving something other than what was asked: a lower amount, or edited arguments.

A request's terms never change. So it ends, and a new one starts from the first stage, with this vote alone.
"""

from decimal import Decimal
from typing import Any

from bot.actions.action import Action, Amendment
from bot.approvals import comments, decisions, lifecycle, receipts, records, submitting
from bot.approvals.decisions import Ballot
from bot.approvals.request import Request
from bot.approvals.team import Team
from bot.approvals.terms import Original
from bot.base.notifications import to_customer
from bot.conversations import conversations
from bot.store import audit, outbox, texts
from bot.store.database import Tx
from graphs.refusal import Refusal

Change = Decimal | dict[str, Any]


def objection(tx: Tx, team: Team, request_id: str, change: Change) -> Refusal | None:
    """Say what is wrong with a change, so that it can be put right while its form is open."""
    result = records.get_as(tx, Action, request_id).amendment(tx, team.config, change)
    return result if isinstance(result, Refusal) else None


def amend(
    tx: Tx, team: Team, user: str, request_id: str, stage: int | None, change: Change, comment: str = ""
) -> Request | Refusal:
    """Replace a request with an amended one, which this user approves, and return the request that ended."""
    ballot = decisions.ballot_for(tx, team, user, request_id, stage, to_approve=True)
    if isinstance(ballot, Refusal):
        return ballot
    old = records.get_as(tx, Action, request_id)
    if isinstance(amendment := old.amendment(tx, team.config, change), Refusal):
        return decisions.refuse(tx, user, old, amendment)
    if comment:
        comments.add(tx, old, "commented", user, comment)
    lowered_to = {"to": f"{change:f}"} if isinstance(change, Decimal) else {}
    audit.record(tx, amendment.ending, user, old, None, stage=ballot.approval.stage + 1, **lowered_to)
    new_id = submitting.id_for(tx, old.id, change.normalize() if isinstance(change, Decimal) else change)
    lifecycle.close(tx, old, amendment.ending, f"{amendment.shown} {new_id}. Earlier votes are void.", user)
    records.change_request(tx, old.id, interrupt=None)
    new = _replace(tx, ballot, new_id, amendment)
    if lowered_to and old.thread and sum(each.quorum for each in new.terms.stages) > 1:  # or the outcome comes at once
        say = conversations.wording(tx, team.config, old.thread)
        lines = [new.status(say), say("lowered_from", amount=old.shown_amount)]
        news = [to_customer.Records(say.language, lines), *lifecycle.expectation(tx, say, [new])]
        outbox.tell_customer(tx, old.thread, old.requester, *news, is_outcome=True, receipt=receipts.of_the_log(tx))
    return old


def _replace(tx: Tx, ballot: Ballot, new_id: str, amendment: Amendment) -> Request:
    """Submit the request that takes an amended one's place, and cast the approver's vote on it.

    The vote counts only if the stages are the same: under another policy it may not be this person's to cast.
    """
    old, is_same = ballot.request, amendment.terms.stages == ballot.request.terms.stages
    first = Original(id=old.id, amount=old.amount or Decimal(0), currency=old.currency, created_at=old.created_at)
    kept = {"original": old.terms.original or first, "asked_in": old.terms.asked_in, **submitting.in_place_of(old)}
    kept |= old.terms.of_customer
    terms, written = amendment.terms.model_copy(update=kept), {**texts.about(tx, old.id), **amendment.written}
    columns = {
        name: getattr(old, name)
        for name in ("tool", "thread", "requester", "account", "email", "order_id", "interrupt", "answers_due")
    }
    columns |= {"admins_at": old.admins_at if is_same else [], **amendment.columns}
    new = submitting.submit(tx, type(old), new_id, terms, written, ballot.user, **columns)
    if is_same:
        decisions.cast(tx, ballot, new, approved=True)
    return new
