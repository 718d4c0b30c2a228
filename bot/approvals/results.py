"""Recording what came of an effect, whether Signoff saw that or a person has settled it."""

from bot.approvals import endings
from bot.approvals.records import Request
from bot.config.schema import Config
from bot.orders.ledger import State
from bot.people import calls
from bot.slack import staff_messages
from bot.slack.text import escape
from bot.store import audit, inbox, outbox, words
from bot.store.database import Tx
from graphs.desk.turn import Priority

DETAIL_CHARACTERS = 500


def succeed(tx: Tx, config: Config, request: Request, result: str | None, for_card: str | None = None) -> None:
    """`result` is what a tool returned, if one ran."""
    assert request.thread
    if result is not None:
        words.keep(tx, request.id, "result", request.requester, result)
    if request.refund:
        audit.record(tx, "refund_paid" if request.refund.paid_by_tool else "refund_recorded", None, request)
    else:
        audit.record(tx, "tool_ran", None, request, tool=request.tool)
    endings.end(tx, config, request, State.DONE, for_card)
    if not (request.refund or request.terms.pause or request.forwards_ticket):
        # The agent gets a turn, to put the result into words.
        inbox.add(tx, inbox.Incoming(request.thread, inbox.ts_now(tx), request.requester, "", result_of=request.id))


def fail(tx: Tx, config: Config, request: Request, why: str, detail: str = "") -> None:
    """`detail` is a tool's own words, which stay out of the audit log."""
    audit.record(tx, f"{'refund' if request.refund else 'tool'}_failed", None, request, cause=why)
    why = f"{why}: {detail[:DETAIL_CHARACTERS].rstrip('.')}" if detail else why
    words.keep(tx, request.id, "result", request.requester, _sentence(why))
    _end_badly(tx, config, request, State.FAILED, why, "high")
    if request.terms.pause and request.automatic:  # it has neither a card nor a ticket to show it
        outbox.post(tx, config.approvals.channel, staff_messages.failed(request, _sentence(why)))


def expire(tx: Tx, config: Config, request: Request) -> None:
    _end_badly(tx, config, request, State.EXPIRED, "it expired before anyone decided", "normal")


def _end_badly(tx: Tx, config: Config, request: Request, state: State, why: str, priority: Priority) -> None:
    """At the desk a person follows up. A workflow is told, and goes on by itself."""
    result = _sentence(why)
    if request.thread is None:
        result = "Nothing has changed."
    elif not request.terms.pause:
        summary = f"{request.title} ({request.id}): {why}."
        result += (
            f" Ticket {calls.open_ticket(tx, config, request.thread, request.requester, summary, priority)} is open."
        )
    endings.end(tx, config, request, state, escape(result))


def _sentence(why: str) -> str:
    return f"{why[0].upper()}{why[1:]}."
