"""Opening a stage, and seeing to it that enough people can decide the request."""

from collections.abc import Collection
from dataclasses import replace

from bot.approvals import clock, details, records
from bot.approvals.eligibility import Electorate
from bot.approvals.records import Approval
from bot.approvals.request import Request
from bot.approvals.team import Team
from bot.base.notifications import to_staff
from bot.store import audit, outbox, texts
from bot.store.database import Tx


def open_stage(tx: Tx, team: Team, request: Request, stage: int) -> None:
    electorate, terms = Electorate.load(tx, team, request, stage), request.terms
    label = f"{terms.policy or request.tool}: {terms.stages[stage].name or f'stage {stage + 1}'}"
    approval = clock.with_deadlines(
        terms, Approval(request.id, stage, label, electorate.voters, expires_at=tx.now), tx.now
    )
    records.add_approval(tx, approval)
    outbox.draw_card(tx, request.id, stage)
    for message in details.too_long_for_card(request, texts.about(tx, request.id)):
        outbox.reply_to_card(tx, request.id, stage, *message)
    if electorate.votes_needed(stage):
        _bring_up_to_date(tx, electorate, approval)
    else:  # whoever amended the request has approved this stage already
        records.pass_stage(tx, request, approval)


def review(tx: Tx, team: Team, request_ids: list[str]) -> None:
    """Bring the voters and cards of these requests' open stages up to date, after a change of config."""
    for request_id in request_ids:
        if (approval := records.approvals_of(tx, request_id)[-1]).state == "open":
            electorate = Electorate.load(tx, team, records.get(tx, request_id), approval.stage, approval.rungs_climbed)
            if _bring_up_to_date(tx, electorate, approval):
                outbox.draw_card(tx, request_id, approval.stage)


def redraw_open(tx: Tx, before: Collection[str] | None = None) -> None:
    """Draw the waiting cards again: all, or those that are before one of these users and groups."""
    for approval in records.open_approvals(tx):
        if before is None or set(approval.voters).intersection(before):
            outbox.draw_card(tx, approval.request_id, approval.stage)


def _bring_up_to_date(tx: Tx, electorate: Electorate, approval: Approval) -> bool:
    """Update a stage's voters, adding the admins if there are too few, and return whether they changed."""
    request = electorate.request
    if added := sorted(set(electorate.shortfall().stages).difference(request.admins_at)):
        request = replace(request, admins_at=[*request.admins_at, *added])
        electorate, admins = replace(electorate, request=request), electorate.team.config.admins
        records.change_request(tx, request.id, admins_at=request.admins_at)
        audit.record(tx, "escalated", None, request, stage=added[0] + 1, to=admins, cause="too few approvers")
        numbers = [stage + 1 for stage in added] if len(request.terms.stages) > 1 else []
        news = to_staff.TooFewApprovers(list(admins), numbers, is_solved=not electorate.shortfall().people)
        outbox.reply_to_card(tx, request.id, approval.stage, news, is_nudge=True)
    if has_changed := electorate.voters != approval.voters:
        records.change_approval(tx, approval, voters=electorate.voters)
    return has_changed
