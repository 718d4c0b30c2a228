"""Deciding, by button or by command. Transactions are serial, so the first decision wins."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from bot.approvals import comments, deadlines, details, records
from bot.approvals.eligibility import Electorate
from bot.approvals.records import Approval, Vote
from bot.approvals.request import Request
from bot.approvals.team import Team
from bot.store import audit, names, outbox, texts
from bot.store.database import Tx
from graphs.refusal import Refusal


@dataclass(frozen=True)
class Ballot:
    """A stage that this person may vote on now."""

    user: str
    voter: str
    """Whose vote it is: the user's, or that of someone they stand in for."""
    approval: Approval
    electorate: Electorate

    @property
    def request(self) -> Request:
        return self.electorate.request


def refuse(tx: Tx, user: str, request: Request | None, refusal: Refusal) -> Refusal:
    """Audit a refusal of what a user tried to do with a request, and return it."""
    audit.record(tx, "decision_refused", user, request, cause=refusal.code)
    return refusal


def ballot_for(
    tx: Tx, team: Team, user: str, request_id: str, stage: int | None, to_approve: bool = False
) -> Ballot | Refusal:
    """Return a user's ballot for a stage (with None, the one reached), or audit and return the refusal."""
    deadlines.enforce(tx, team, request_id)  # a click must not slip in between a deadline and the sweep
    request, reached = records.find(tx, request_id), records.approvals_of(tx, request_id)
    if request is None or not reached or (stage or 0) >= len(reached):
        return refuse(tx, user, request, Refusal("not_waiting"))
    result = check(tx, team, user, request, reached[-1 if stage is None else stage], to_approve)
    return refuse(tx, user, request, result) if isinstance(result, Refusal) else result


def check(tx: Tx, team: Team, user: str, request: Request, approval: Approval, to_approve: bool) -> Ballot | Refusal:
    electorate = Electorate.load(tx, team, request, approval.stage, approval.rungs_climbed)
    if approval.state in ("approved", "rejected"):
        approved = approval.state == "approved"
        who = [vote.cast_by for vote in electorate.votes if (vote.stage, vote.approved) == (approval.stage, approved)]
        return Refusal("already_decided", {"id": request.id, "state": approval.state, "people": who})
    if approval.state != "open":
        return Refusal(approval.state, {"id": request.id})
    if user != request.requester and request.benefits(tx, user):
        return Refusal("own_order")
    if (voter := electorate.whose_vote(user)) is None:
        return _why_not(electorate, user)
    if voter != user and request.benefits(tx, voter):
        return Refusal("own_order")
    if to_approve and electorate.is_needed_later(user, voter):
        return Refusal("needed_later")
    return Ballot(user, voter, approval, electorate)


def _why_not(electorate: Electorate, user: str) -> Refusal:
    request, team, principals = electorate.request, electorate.team, electorate.team.stands_in_for(user)
    if user == request.requester:
        return Refusal("own_request")
    if user in request.terms.interested:
        return Refusal(request.interest)
    if user in electorate.have_voted:
        return Refusal("already_voted")
    if request.requester in principals:
        return Refusal("deputy_of_requester")
    if voted := electorate.have_voted.intersection(principals):
        return Refusal("vote_already_cast", {"people": sorted(voted)})
    if team.roster.lacks_any(electorate.voters):
        return Refusal("group_unreadable")
    return Refusal("not_an_approver" if electorate.voters else "not_yet_an_approver", {"people": electorate.voters})


def approve(tx: Tx, team: Team, user: str, request_id: str, stage: int | None, comment: str = "") -> Request | Refusal:
    ballot = ballot_for(tx, team, user, request_id, stage, to_approve=True)
    if isinstance(ballot, Refusal):
        return ballot
    asks_for_answer = ballot.request.answer_schema is not None  # few do, and the rest are spared the read
    if asks_for_answer and lacks_answer(ballot.request, texts.about(tx, request_id)):
        return refuse(tx, user, ballot.request, Refusal("needs_answer", {"id": request_id}))
    return vote_for(tx, ballot, comment)


def lacks_answer(request: Request, written: Mapping[str, str]) -> bool:
    return request.answer_schema is not None and "answer" not in written


def vote_for(tx: Tx, ballot: Ballot, comment: str = "") -> Request:
    request, approval, user = ballot.request, ballot.approval, ballot.user
    cast(tx, ballot, request, True, comments.add(tx, request, "commented", user, comment) if comment else None)
    if ballot.electorate.votes_needed(approval.stage) == 1:
        records.pass_stage(tx, request, approval)
    else:
        left = tuple(name for name in approval.voters if name not in (user, ballot.voter))
        records.change_approval(tx, approval, voters=left)
        outbox.draw_card(tx, request.id, approval.stage)
    return request


def reject(tx: Tx, team: Team, user: str, request_id: str, stage: int | None, reason: str) -> Request | Refusal:
    ballot = ballot_for(tx, team, user, request_id, stage)
    if isinstance(ballot, Refusal):
        return ballot
    texts.keep(tx, request_id, "rejected", user, reason)
    cast(tx, ballot, ballot.request, approved=False, words=request_id)
    records.end_approval(tx, ballot.approval, "rejected")
    records.mark_decided(tx, ballot.request, is_approved=False)
    return ballot.request


def cast(tx: Tx, ballot: Ballot, request: Request, approved: bool, words: str | None = None) -> None:
    """Store and audit a vote. `words` is the subject under which its reason or comment is kept."""
    stage = ballot.approval.stage
    records.add_vote(tx, request, Vote(ballot.voter, ballot.user, stage, approved, tx.now))
    for person in {ballot.voter, ballot.user}:
        names.look_up(tx, person)
    whose = ballot.voter if ballot.voter != ballot.user else None
    optional = {"stage_name": request.terms.stages[stage].name, "for": whose, "words": words}
    detail = {**request.terms.audited, "stage": stage + 1, **{key: value for key, value in optional.items() if value}}
    audit.record(tx, "approved" if approved else "rejected", ballot.user, request, None, **detail)


def approve_with(tx: Tx, team: Team, user: str, request_id: str, stage: int, answer: Any) -> Request | Refusal:
    """Approve a request with the answer that its graph asks for. It never changes, so any others approve it."""
    ballot = ballot_for(tx, team, user, request_id, stage, to_approve=True)
    if isinstance(ballot, Refusal):
        return ballot
    request, before = ballot.request, texts.about(tx, request_id)
    if not lacks_answer(request, before):
        return refuse(tx, user, request, Refusal("already_answered", {"id": request.id}))
    texts.keep(tx, request.id, "answer", request.requester, json.dumps(answer, ensure_ascii=False))
    audit.record(tx, "answer_given", user, request, words=request.id)
    posted = details.too_long_for_card(request, before)
    for message in details.too_long_for_card(request, texts.about(tx, request.id)):
        if message not in posted:
            outbox.reply_to_card(tx, request.id, stage, *message)
    return vote_for(tx, ballot)
