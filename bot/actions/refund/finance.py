"""What people say of a refund afterwards: that finance has paid it, that it won't, or that the shop's figure has it."""

from collections.abc import Callable

from bot.actions import results
from bot.actions.refund.request import RefundRequest
from bot.approvals import decisions, lifecycle, records
from bot.approvals.states import MAY_HAVE_GONE_OUT
from bot.approvals.team import Team
from bot.base.notifications import to_staff
from bot.config.schema import Config
from bot.orders import book, ledger, overlap
from bot.orders.ledger import Refund
from bot.store import audit, outbox
from bot.store.database import Tx
from graphs.refusal import Refusal


def mark_paid(tx: Tx, team: Team, user: str, request_id: str, reference: str | None = None) -> RefundRequest | Refusal:
    request = _admit(tx, team, user, request_id, lambda refund: refund.is_owed, team.is_finance(user))
    if isinstance(request, RefundRequest):
        approvers = {person for vote in records.votes_on(tx, request_id) for person in (vote.voter, vote.cast_by)}
        if team.config.finance and user in approvers:
            return decisions.refuse(tx, user, request, Refusal("approved_it", {"people": team.config.finance}))
        records.change_request(tx, request_id, paid_at=tx.now, reference=reference)
        audit.record(tx, "marked_paid", user, request)
        if reached := records.approvals_of(tx, request_id):
            outbox.draw_card(tx, request_id, reached[-1].stage)
        outbox.draw_payout(tx, request_id)
        lifecycle.tell(tx, team.config, records.get(tx, request_id))
    return request


def void(tx: Tx, team: Team, user: str, request_id: str) -> RefundRequest | Refusal:
    request = _admit(tx, team, user, request_id, lambda refund: refund.is_owed)
    if isinstance(request, RefundRequest):
        audit.record(tx, "voided", user, request)
        why = "an approver made it void"
        if was_sent(team.config, request):
            why += " after it had been sent to finance, who must be told not to pay it"
            for person in team.config.finance:
                outbox.post(tx, person, to_staff.Voided(request.id, request.subject))
        results.fail(tx, team.config, request, why)
        outbox.draw_payout(tx, request_id)
    return request


def was_sent(config: Config, request: RefundRequest) -> bool:
    """Tell whether finance has had a recorded refund, in its channel or in an export."""
    return bool(config.finance_channel or request.refund.exported_at or request.refund.maybe_exported)


def say_included(tx: Tx, team: Team, user: str, request_id: str, is_included: bool) -> RefundRequest | Refusal:
    request = _admit(tx, team, user, request_id, lambda refund: refund.state in MAY_HAVE_GONE_OUT)
    if isinstance(request, Refusal):
        return request
    refund = request.refund
    if not overlap.settle(tx, ledger.balance(tx, book.get(tx, refund.order_id)), refund, is_included, user):
        return Refusal("not_included")
    if refund.is_owed:
        outbox.draw_payout(tx, request_id)
    return request


def _admit(
    tx: Tx, team: Team, user: str, request_id: str, fits: Callable[[Refund], bool], is_entitled: bool = False
) -> RefundRequest | Refusal:
    request = records.find(tx, request_id)
    if not (is_entitled or team.works_on_requests(user)) or user in team.config.approvals.barred:
        refused = Refusal("approvers_only")
    elif not isinstance(request, RefundRequest):
        refused = Refusal("no_refund")
    elif user == request.requester or request.benefits(tx, user):
        refused = Refusal("own_refund")
    elif not fits(request.refund):
        refused = Refusal("not_owed", {"id": request.id, "standing": request.refund.standing})
    else:
        return request
    return decisions.refuse(tx, user, request, refused)
