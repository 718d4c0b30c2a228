"""A message that its writer has edited or deleted. What they say last is what counts."""

from dataclasses import dataclass
from decimal import Decimal
from typing import get_args

from bot.actions import publishing
from bot.actions.publishing import Publication
from bot.actions.refund.limits import Consent
from bot.actions.refund.request import RefundRequest
from bot.approvals import comments, lifecycle, receipts, records
from bot.approvals.request import Request
from bot.approvals.states import MAY_HAVE_GONE_OUT, State
from bot.base.notifications import to_customer, to_staff
from bot.base.people import Customer
from bot.base.thread import Thread
from bot.base.typed_text import as_typed
from bot.config.schema import Config
from bot.conversations import conversations
from bot.desk import consent
from bot.orders import book
from bot.orders.book import OrderBook
from bot.store import audit, bookmarks, flags, inbox, outbox, runs
from bot.store.database import Drain, Tx
from graphs.review import version_in

DELETED = "deleted"


@dataclass(frozen=True)
class Edit:
    thread: Thread
    ts: str
    writer: str
    text: str | None
    """None if it was deleted."""
    made_at: str = DELETED
    """The edit's own `ts`. A deletion sorts after any."""

    @property
    def as_typed(self) -> str:
        return as_typed(self.text or "")

    def caused(self, request: Request) -> bool:
        return self.ts in map(inbox.message_behind, request.terms.asked_in)


def is_of_unseen_message(tx: Tx, edit: Edit) -> bool:
    """Tell whether the edit has overtaken its message, which the desk has yet to hear of."""
    channel = edit.thread.channel
    bookmark = bookmarks.get(tx, bookmarks.DIRECT if edit.thread.is_direct else channel)
    is_new = bookmark and Decimal(edit.ts) > Decimal(bookmark.read_up_to.timestamp())
    return bool(is_new) and inbox.get(tx, channel, edit.ts) is None


def take_in(tx: Tx, config: Config, edit: Edit) -> None:
    channel, key = edit.thread.channel, f"edit {edit.thread.channel} {edit.ts}"
    if any(known >= edit.made_at for known in flags.under(tx, key)):
        return
    flags.renew(tx, inbox.REMEMBERED_FOR, f"{key}/{edit.made_at}")
    if awaiting := inbox.awaiting_turn(tx, channel, edit.ts):
        for ts, thread in awaiting:
            inbox.reword(tx, channel, ts, edit.text)
            tx.work.append(Drain(thread))
        return
    thread = _conversation_of(tx, edit)
    if (run := runs.going_on(tx, thread)) and inbox.message_behind(run.ts) == edit.ts:
        runs.note_edit(tx, run, edit.as_typed)
    for request in (request for request in records.latest_in(tx, thread) if request.requester == edit.writer):
        is_undecided = records.is_undecided(tx, request)
        is_taken_back = edit.caused(request) and _takes_back(tx, edit, request)
        # A deletion needn't be a change of mind, so that is left to the approver.
        if is_undecided and not (is_taken_back and edit.text) and comments.has_room(tx, request):
            comments.add(tx, request, "message_edited" if edit.text else "message_deleted", edit.writer, edit.as_typed)
        elif request.can_be_stopped and (is_undecided or edit.caused(request)) and not request.is_silent:
            _withdraw(tx, config, edit, request)
        elif is_taken_back and request.money and request.state in MAY_HAVE_GONE_OUT:
            news = to_staff.ChangedTooLate(
                request.id, request.subject, edit.writer, thread, edit.as_typed, request.terms.account
            )
            outbox.post(tx, config.approvals.channel, news)


def _conversation_of(tx: Tx, edit: Edit) -> Thread:
    """Find the edited message's conversation. An unthreaded message may have joined one that Slack doesn't thread."""
    if stored := inbox.get(tx, edit.thread.channel, edit.ts):
        return stored.thread
    waiting = records.waiting_in_channel(tx, edit.thread.channel)
    return next((request.thread for request in waiting if request.thread and edit.caused(request)), edit.thread)


def _takes_back(tx: Tx, edit: Edit, request: Request) -> bool:
    """Tell whether the message no longer asks for what it did. If that can't be told, a person reads the edit."""
    if not edit.text:
        return True
    if isinstance(request, Publication):
        return bool(version_in(edit.as_typed, publishing.text_of(tx, request)))
    if not isinstance(request, RefundRequest) or len(request.terms.asked_in) > 1:
        return False
    terms, refund = request.terms, request.refund
    order_book, order = (
        OrderBook(tx, Customer(edit.writer, request.email).speaking_for(request.account)),
        book.get(tx, refund.order_id),
    )
    amount = (terms.original or refund).amount
    now = consent.of(order_book, [edit.as_typed], [order.order_id], order, amount, is_change=bool(terms.replaces))
    return get_args(Consent).index(now) > get_args(Consent).index(terms.consent)


def _withdraw(tx: Tx, config: Config, edit: Edit, request: Request) -> None:
    """Withdraw a request because of an edit or a deletion, and give the message's new text a turn."""
    thread, did = request.thread, "edited" if edit.text else "deleted"
    assert thread
    audit.record(tx, "withdrawn", edit.writer, request, cause=did)
    ended = lifecycle.close(tx, request, State.WITHDRAWN, f"The {request.role} {did} the message that asked for it.")
    say = conversations.wording(tx, config, thread)
    why = to_customer.line(say, "withdrawn_for_edit" if edit.text else "withdrawn_for_deletion")
    status, receipt = (
        to_customer.Records(say.language, [ended.status(say)]),
        receipts.of(tx, thread, edit.writer, [ended]),
    )
    outbox.tell_customer(tx, thread, edit.writer, status, why, is_outcome=True, receipt=receipt)
    if edit.text and edit.caused(request):
        inbox.add(tx, inbox.Incoming(thread, inbox.ts_of_edit(edit.ts, edit.made_at), edit.writer, edit.text))
