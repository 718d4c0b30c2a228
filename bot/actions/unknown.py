"""An effect whose outcome isn't known. It is never repeated until an approver has looked, and settled it."""

from dataclasses import replace
from datetime import timedelta
from typing import Literal

from bot.actions import results
from bot.approvals import decisions, lifecycle, records
from bot.approvals.request import Request
from bot.approvals.states import UNENDED, State
from bot.approvals.team import Team
from bot.base import causes
from bot.base.notifications import to_staff
from bot.config.schema import Config
from bot.store import audit, named_posts, outbox, restores
from bot.store.database import Tx
from bot.tools.own_tool import ReportedError
from graphs.refusal import Refusal

Finding = Literal["happened", "try_again", "give_up"]

REMINDED_EVERY = timedelta(days=1)
TRIED_FOR = timedelta(hours=1)
"""While a shop doesn't answer. Then the payment has failed, or if it was sent, is unknown."""


def cause_of(error: BaseException) -> tuple[str, str]:
    """Say why a call ended, and what the tool itself said. Another exception's text might hold a secret."""
    if isinstance(error, ReportedError):
        return "the tool reported an error", str(error)
    return f"it ended with {causes.in_words(type(error).__name__)}", ""


def report(tx: Tx, config: Config, request: Request, why: str, detail: str = "") -> None:
    """Mark an outcome as unknown, and post its card. `detail`, a tool's own words, stays out of the audit log."""
    audit.record(tx, f"{request.audited_as}_unknown", None, request, cause=why)
    why = results.with_detail(why, detail)
    request = replace(request, remind_at=config.ladder.due_at(tx.now))
    lifecycle.end(tx, config, request, State.UNKNOWN, f"Its outcome is unknown: {why}.")
    card = to_staff.OutcomeUnknown(
        request.id,
        request.subject,
        request.requester,
        request.tries,
        why,
        _whom(config, request),
        request.terms.account,
    )
    named_posts.show(tx, _card_of(request), config.approvals.channel, card)


def gives_up(tx: Tx, config: Config, request_id: str, cause: str) -> bool:
    """End a payment that has been tried for too long, and return whether it has ended."""
    request = records.get(tx, request_id)
    if request.state not in UNENDED:
        return True
    if tx.now - (request.ready_since or tx.now) < TRIED_FOR:
        return False
    if request.tries:
        report(tx, config, request, f"the shop hasn't answered for an hour ({cause})")
    else:
        results.fail(tx, config, request, f"it was not paid, because the shop hasn't answered for an hour ({cause})")
    return True


def report_if_restored(tx: Tx, config: Config, request: Request) -> bool:
    """Report a request that was about to run when the database was copied, since it may have run afterwards."""
    if is_in_doubt := restores.came_after(tx, request.ready_since or tx.now):
        records.change_request(tx, request.id, tries=request.tries + 1)
        report(tx, config, records.get(tx, request.id), "it was about to run when the restored database was copied")
    return is_in_doubt


def remind(tx: Tx, config: Config, request_id: str) -> None:
    """Remind the staff of an unknown outcome, if that is due. It never expires: nothing can be assumed of it."""
    request = records.get(tx, request_id)
    if request.remind_at and request.remind_at <= tx.now:
        records.change_request(tx, request_id, remind_at=config.hours.next_open(tx.now + REMINDED_EVERY))
        whom = [*_whom(config, request), *(name for rung in config.ladder.rungs for name in rung.to)]
        news = to_staff.NotSettled(request.id, whom)
        outbox.reply_to_named(tx, _card_of(request), config.approvals.channel, news)
        audit.record(tx, "reminded", None, request, of="unknown outcome")


def settle(tx: Tx, team: Team, user: str, request_id: str, tries: int, finding: Finding) -> Request | Refusal:
    """Act on a finding about an unknown outcome. `tries` is the button's, so an old one can't settle a later try."""
    request, config = records.get(tx, request_id), team.config
    if refused := _objection(tx, team, user, request, tries):
        return decisions.refuse(tx, user, request, refused)
    audit.record(tx, "settled", user, request, finding=finding)
    settled = to_staff.Settled(request.id, request.subject, request.requester, user, finding, request.terms.account)
    named_posts.show(tx, _card_of(request), config.approvals.channel, settled)
    if finding == "happened":
        request.confirm(tx, config, user)
    elif finding == "give_up":
        results.fail(tx, config, request, "a person found that it hadn't happened, and gave it up")
    else:
        lifecycle.try_again(tx, request)
    return request


def _objection(tx: Tx, team: Team, user: str, request: Request, tries: int) -> Refusal | None:
    if (request.state, request.tries) != (State.UNKNOWN, tries):
        return Refusal("already_settled", {"id": request.id})
    impartial = {
        p for p in (user, *team.stands_in_for(user)) if not (p in request.stakeholders or request.benefits(tx, p))
    }
    if user not in impartial:
        return Refusal("own_outcome")
    if not any(map(team.is_decider, impartial)):
        return Refusal("may_not_settle")
    return None


def _whom(config: Config, request: Request) -> list[str]:
    others = [name for name in config.approvals.approvers if name not in request.stakeholders]
    return others or list(config.admins)


def _card_of(request: Request) -> str:
    return f"{request.id} try {request.tries}"
