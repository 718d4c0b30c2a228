"""Bringing a restored database up to date from the receipts on the bot's own posts."""

from collections.abc import Collection, Iterable, Mapping
from datetime import timedelta
from decimal import Decimal
from itertools import groupby

from bot.accounts import accounts
from bot.actions import unknown
from bot.approvals import lifecycle, records, stages, submitting
from bot.approvals.receipts import Entry, Receipt
from bot.approvals.request import Request
from bot.approvals.states import MAY_HAVE_GONE_OUT, UNENDED, State
from bot.base import money
from bot.base.notifications import to_staff
from bot.base.thread import Thread
from bot.config.approvals import REFUND
from bot.config.schema import Config
from bot.orders import book
from bot.orders.ledger import FINANCE
from bot.store import audit, bookmarks, flags, inbox, names, outbox, restores, runs
from bot.store.database import Tx
from graphs.desk.turn import Choice

ANNOUNCED_EVERY = timedelta(hours=1)
WORDS_LOST = "(Their words were lost when the database was restored.)"


def look_for_backup(tx: Tx, config: Config) -> None:
    """If the bot is starting on a backup, have the history read from when that was made."""
    if made_at := restores.backup_made_at(tx):
        bookmarks.keep_for(tx, config.channels, made_at)
        _found_out(tx, config)


def lost_among(tx: Tx, receipts: Iterable[Receipt]) -> list[Receipt]:
    """Return the receipts of which this database knows nothing. Unless it has been restored, there are none."""
    oldest = Decimal(bookmarks.oldest(tx).timestamp())

    def is_unanswered(thread: Thread, ts: str) -> bool:
        stored = inbox.get(tx, thread.channel, ts)
        return stored.awaits_turn if stored else Decimal(ts) > oldest  # the inbox forgets what is older

    def is_lost(receipt: Receipt) -> bool:
        if not (audit.has(tx, receipt.mark) or flags.has(tx, _key_of(receipt))):
            return True
        return any(is_unanswered(Thread.parse(receipt.thread), ts) for ts in receipt.answers)

    return list(filter(is_lost, receipts))


def take_in(tx: Tx, config: Config, receipts: Iterable[Receipt]) -> None:
    """Recover what these receipts tell of. They must be in the order in which they were posted."""
    if not (lost := lost_among(tx, receipts)):
        return
    for receipt in lost:
        flags.renew(tx, restores.REMEMBERED_FOR, _key_of(receipt))
    in_threads = sorted((receipt for receipt in lost if receipt.thread), key=lambda receipt: receipt.thread)
    for thread, its_receipts in groupby(in_threads, lambda receipt: receipt.thread):
        _recover_thread(tx, config, Thread.parse(thread), list(its_receipts))
    _found_out(tx, config)


def retire_unknown_cards(tx: Tx, config: Config, cards: Mapping[str, tuple[str, int]]) -> None:
    """Take the buttons off the cards that this database has lost. `cards` has each one's request and stage, by `ts`.

    If the request is made again, it gets its card back.
    """
    for ts, (request_id, stage) in cards.items():
        if stage >= len(records.approvals_of(tx, request_id)):
            outbox.replace_card(tx, request_id, stage, config.approvals.channel, ts, to_staff.CardLost(request_id))
            _found_out(tx, config)


def _found_out(tx: Tx, config: Config) -> None:
    restores.note(tx)
    if flags.first_in(tx, ANNOUNCED_EVERY, "restore announced"):
        audit.record(tx, "restored", None)
        outbox.post(tx, config.approvals.channel, to_staff.Restored())
        stages.redraw_open(tx)


def _recover_thread(tx: Tx, config: Config, thread: Thread, receipts: list[Receipt]) -> None:
    customer = receipts[0].customer
    # In an account's thread, a request is first told of to whoever asked for it.
    requesters = {entry.id: receipt.customer for receipt in reversed(receipts) for entry in receipt.requests}
    entries = {entry.id: entry for receipt in receipts for entry in receipt.requests}.values()
    ended = [entry for entry in entries if entry.state not in UNENDED]
    for entry in ended:
        _recover_ending(tx, config, thread, requesters[entry.id], entry)
    for request in records.latest_in(tx, thread):
        is_replaced = _is_replaced(request.terms.asked_in, request.order_id, ended)
        if request.can_be_stopped and not request.terms.pause and is_replaced:
            lifecycle.close(tx, request, State.WITHDRAWN, "Another took its place before the database was restored.")

    unended = (entry for entry in entries if entry.state in UNENDED and not records.find(tx, entry.id))
    to_ask_again = [entry for entry in unended if not _is_replaced(entry.asked_in, entry.order_id, ended)]
    answered = {ts for receipt in receipts for ts in receipt.answers}
    if (run := runs.going_on(tx, thread)) and run.ts in answered:
        runs.call_off(tx, run)
    for_the_agent = {ts for entry in to_ask_again if entry.needs_agent for ts in entry.asked_in}
    for ts in answered | ({ts for entry in ended for ts in entry.asked_in} - for_the_agent):
        inbox.add_as_answered(tx, thread, ts, customer)
    for place, entry in enumerate(entry for entry in to_ask_again if not entry.needs_agent):
        _ask_again(tx, thread, requesters[entry.id], entry, entry.asked_in[0] + "0" * place)


def _is_replaced(asked_in: tuple[str, ...], order_id: str | None, ended: Collection[Entry]) -> bool:
    return any(entry.order_id == order_id and set(entry.asked_in).intersection(asked_in) for entry in ended)


def _ask_again(tx: Tx, thread: Thread, customer: str, entry: Entry, ts: str) -> None:
    """Put a refund that was waiting in the inbox, as if by form. With its old `ts`, it gets its old id."""
    arguments = {"order_id": str(entry.order_id), "amount": str(entry.amount), "reason": WORDS_LOST}
    inbox.remove(tx, thread.channel, ts)
    inbox.add(tx, inbox.Incoming(thread, ts, customer, WORDS_LOST, choice=Choice(tool=REFUND, args=arguments)))


def _recover_ending(tx: Tx, config: Config, thread: Thread, customer: str, entry: Entry) -> None:
    if (request := records.find(tx, entry.id) or _add_payment(tx, config, thread, customer, entry)) is None:
        return
    paid = {"paid_via": entry.paid_via, "paid_at": tx.now if entry.is_paid else None}
    follow_at = tx.now if entry.state in (State.PENDING, State.DONE) and entry.paid_via not in (None, FINANCE) else None
    has_gone_out = entry.state in MAY_HAVE_GONE_OUT
    paid["cleared_at"] = entry.cleared_at or ((request.cleared_at or tx.now) if has_gone_out else None)
    records.change_request(tx, entry.id, follow_at=follow_at, maybe_exported=entry.paid_via == FINANCE, **paid)
    audit.record(tx, "recovered", None, request, state=entry.state)
    if entry.state == State.UNKNOWN:
        lifecycle.recover(tx, request, State.RUNNING)
        unknown.report(tx, config, records.get(tx, entry.id), "it was so before the database was restored")
    else:
        standing = (
            "paid" if entry.is_paid else "recorded" if request.order_id and entry.state == State.DONE else entry.state
        )
        result = f"Slack shows that it was {standing} before the database was restored."
        lifecycle.recover(tx, request, entry.state, result)


def _add_payment(tx: Tx, config: Config, thread: Thread, customer: str, entry: Entry) -> Request | None:
    if not (entry.amount and entry.currency):
        return None
    columns = {"thread": thread, "requester": customer, "amount": entry.amount, "currency": entry.currency}
    columns["account"] = entry.account
    if entry.order_id:
        if (order := book.find(tx, entry.order_id)) is None:
            restores.note_lost_refund(tx, book.key_of(entry.order_id))
            news = to_staff.NotRecovered(entry.id, money.show(entry.amount, entry.currency), entry.order_id)
            outbox.post(tx, config.approvals.channel, news)
            return None
        columns |= {"email": order.email, "order_id": order.order_id}
    kind: type[Request] = tx.kinds[entry.kind]
    terms = kind.terms_type(asked_in=entry.asked_in, account=accounts.name_of(tx, entry.account))
    request = submitting.submit(tx, kind, entry.id, terms, {}, None, tool=entry.tool, **columns)
    records.change_request(tx, entry.id, automatic=entry.automatic)
    names.look_up(tx, customer)
    return request


def _key_of(receipt: Receipt) -> str:
    return f"recovered {receipt.mark} {receipt.thread}"
