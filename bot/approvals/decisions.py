"""Deciding, by button or by command. Transactions are serial, so the first decision wins."""

from dataclasses import dataclass
from typing import NamedTuple

from sqlalchemy import insert

from bot.approvals import deadlines, records
from bot.approvals.records import Approval, Request, Vote
from bot.config.schema import Config
from bot.slack.directory import Person
from bot.slack.text import mentions
from bot.store import audit, outbox, words
from bot.store.database import Tx
from bot.store.tables import votes

REASON_CHARACTERS = 1000

_VOTE = insert(votes)


class Refused(NamedTuple):
    code: str
    explanation: str
    """For the person alone, as mrkdwn."""


@dataclass(frozen=True)
class Ballot:
    """A stage that this person may vote on now."""

    request: Request
    approval: Approval
    votes: list[Vote]


def ballot_for(tx: Tx, config: Config, person: Person, request_id: str, stage: int | None) -> Ballot | Refused:
    """With no stage, the one that the request has reached. A refusal is audited."""
    deadlines.enforce(tx, request_id)  # a click must not slip in between a deadline and the sweep
    request, reached = records.find(tx, request_id), records.approvals_of(tx, request_id)
    if request is None or not reached or (stage or 0) >= len(reached):
        refused = Refused("not_waiting", "No request with that id is waiting. `/signoff pending` lists them.")
    else:
        ballot = Ballot(request, reached[-1 if stage is None else stage], records.votes_on(tx, request_id))
        if (objected := objection(config, person, ballot)) is None:
            return ballot
        refused = objected
    audit.record(tx, "decision_refused", person.id, request, cause=refused.code)
    return refused


def decide(
    tx: Tx, config: Config, person: Person, request_id: str, stage: int | None, rejection: str | None = None
) -> Ballot | Refused:
    """Approve, or with a reason reject."""
    ballot = ballot_for(tx, config, person, request_id, stage)
    if isinstance(ballot, Refused):
        return ballot
    request, approval = ballot.request, ballot.approval
    tx.run(
        _VOTE,
        request_id=request.id,
        voter=person.id,
        stage=approval.stage,
        approved=rejection is None,
        cast_at=tx.now,
    )

    if rejection is not None:
        words.keep(tx, request.id, "rejected", person.id, rejection)
        audit.record(tx, "rejected", person.id, request, stage=approval.stage + 1, words=request.id)
        records.end_approval(tx, approval, "rejected")
        return ballot

    audit.record(tx, "approved", person.id, request, stage=approval.stage + 1)
    in_favour = 1 + sum(vote.stage == approval.stage for vote in ballot.votes)
    if in_favour >= request.terms.stages[approval.stage].quorum:
        records.end_approval(tx, approval, "approved")
    else:
        outbox.draw_card(tx, request.id, approval.stage)
    return ballot


def objection(config: Config, person: Person, ballot: Ballot) -> Refused | None:
    request, approval = ballot.request, ballot.approval
    if approval.state == "expired":
        return Refused("expired", f"{request.id} expired before anyone decided.")
    if approval.state != "open":
        approved = approval.state == "approved"
        who = (vote.voter for vote in ballot.votes if vote.stage == approval.stage and vote.approved == approved)
        return Refused("already_decided", f"{request.id} was already {approval.state} by {mentions(who)}.")
    if person.id == request.requester:
        return Refused("own_request", "Nobody decides their own request. Another approver has to.")
    if person.id == request.terms.linked_by:
        return Refused("own_link", "You linked this customer, so someone else has to decide their first refund.")

    # The request keeps its approvers, except any who have since been taken out of the config.
    voters = [name for name in records.voters_for(request, approval) if name in config.deciders]
    if not person.is_among(voters):
        if person.unchecked_groups.intersection(voters):
            return Refused("group_unreadable", "Slack didn't say who is in the approvers' group. Try again.")
        return Refused(
            "not_an_approver",
            f"Only an approver can decide this: {mentions(voters) or 'an admin, once it escalates'}.",
        )
    if any(vote.voter == person.id for vote in ballot.votes):
        return Refused("already_voted", "You have already approved this request, and each person counts once.")
    return None
