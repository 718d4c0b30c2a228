"""Recording what came of an effect, whether Signoff saw that or a person has settled it."""

from bot.approvals import lifecycle, records
from bot.approvals.request import Request
from bot.approvals.states import State
from bot.base.notifications import to_staff
from bot.config.schema import Config
from bot.conversations import alerts
from bot.store import audit, inbox, outbox, texts
from bot.store.database import Tx
from graphs.desk.turn import Priority

DETAIL_CHARACTERS = 500
CONFIRMED = "confirmed that it happened."


def refunded(tx: Tx, config: Config, request: Request, is_paid: bool, confirmed_by: str | None = None) -> None:
    """Mark a refund as done: paid, or else recorded for finance to pay."""
    audit.record(tx, "refund_paid" if is_paid else "refund_recorded", None, request)
    if is_paid:
        records.change_request(tx, request.id, paid_at=tx.now)
    elif config.finance_channel:
        outbox.draw_payout(tx, request.id)
    lifecycle.end(tx, config, request, State.DONE, confirmed_by and CONFIRMED, confirmed_by)


def succeed(
    tx: Tx, config: Config, request: Request, result: str, confirmed_by: str | None = None, reference: str | None = None
) -> None:
    """Store a tool's result, and mark its request done."""
    assert request.thread
    texts.keep(tx, request.id, "result", request.requester, result)
    if request.money:
        records.change_request(tx, request.id, paid_at=tx.now, reference=reference)
    audit.record(tx, "tool_ran", None, request, tool=request.tool)
    lifecycle.end(tx, config, request, State.DONE, confirmed_by and CONFIRMED, confirmed_by)
    if not (request.terms.pause or request.is_silent):
        # The agent gets a turn, to put the result into words.
        inbox.add(tx, inbox.Incoming(request.thread, inbox.ts_now(tx), request.requester, "", result_of=request.id))


def fail(tx: Tx, config: Config, request: Request, why: str, detail: str = "") -> None:
    """Mark a request as failed. `detail` may be a tool's or a shop's own words, which stay out of the audit log."""
    audit.record(tx, f"{request.audited_as}_failed", None, request, cause=why)
    request.release(tx)
    why = with_detail(why, detail)
    texts.keep(tx, request.id, "result", request.requester, _sentence(why))
    _end_badly(tx, config, request, State.FAILED, why, "high")
    if request.terms.pause and request.automatic:  # it has neither a card nor a ticket to show it
        outbox.post(
            tx,
            config.approvals.channel,
            to_staff.Failed(request.id, request.subject, request.requester, _sentence(why)),
        )


def with_detail(why: str, detail: str) -> str:
    return f"{why}: {detail[:DETAIL_CHARACTERS].rstrip('.')}" if detail else why


def expire(tx: Tx, config: Config, request: Request) -> None:
    _end_badly(tx, config, request, State.EXPIRED, "it expired before anyone decided", "normal")


def _end_badly(tx: Tx, config: Config, request: Request, state: State, why: str, priority: Priority) -> None:
    """End a failed or expired request. At the desk a ticket is opened. A workflow is told, and goes on by itself."""
    result = _sentence(why)
    if request.thread is None:
        result = "Nothing has changed."
    elif not request.terms.pause:
        summary = f"{request.title} ({request.id}): {why}."
        # A silent request is a ticket's copy. To copy the news of its failure too would go on for ever.
        ticket = alerts.open_ticket(
            tx, config, request.thread, request.requester, summary, priority, forwards=not request.is_silent
        )
        result += f" Ticket {ticket} is open."
    lifecycle.end(tx, config, request, state, result)


def _sentence(why: str) -> str:
    return f"{why[0].upper()}{why[1:]}."
