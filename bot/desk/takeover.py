"""Committing messages that the desk only listens to, because a person has the thread.

A customer can still withdraw a request then, and whatever else they write is shown to its approvers.
"""

from dataclasses import replace
from itertools import groupby

from bot.approvals import comments, lifecycle, receipts, records
from bot.approvals.request import Request
from bot.base.catalogue.wording import Wording
from bot.base.notifications import Text, to_customer
from bot.base.people import Customer
from bot.base.thread import Thread
from bot.config.schema import Config
from bot.conversations import alerts, conversations, drafts, transcript, waits
from bot.conversations.conversations import Conversation
from bot.conversations.screening import Screened
from bot.conversations.transcript import TranscriptLine
from bot.store import inbox, outbox, texts
from bot.store.database import Tx
from bot.store.inbox import Incoming
from graphs.desk.keywords import only_withdraws
from graphs.desk.state import Message, from_desk

DESK = "desk"


def listen(tx: Tx, config: Config, thread: Thread, conversation: Conversation, batch: Screened) -> None:
    owner, say = batch.owner, config.wording(conversation.language)
    assert owner
    # The desk's later answers may repeat what a tool gave, or what was typed in a form.
    is_private = conversation.is_private or any(not incoming.is_message for incoming, *_ in batch.during_takeover)
    conversations.save(tx, thread, replace(conversation, is_private=is_private, offer=None))
    for incoming, text, needs_answer in batch.during_takeover:
        if incoming.result_of:
            result = texts.about(tx, incoming.result_of).get("result", "")
            transcript.keep(tx, thread, incoming.ts, DESK, f"{incoming.result_of} gave: {result}")
            continue
        transcript.keep(tx, thread, incoming.ts, incoming.writer, text)
        drafts.overtake(tx, config, thread)
        if incoming.writer not in batch.customers:
            alerts.take_over(tx, config, thread, owner, incoming.writer, answered=True)
            waits.end(tx, config, thread, replied_at=incoming.written_at)
            continue
        if _withdraws(tx, say, thread, Customer(incoming.writer, account=batch.account), incoming, text):
            continue
        if needs_answer and not batch.asked:
            _copy_to_cards(tx, thread, incoming, text)
        is_timed = needs_answer and waits.start(
            tx, config, thread, incoming.writer, incoming.written_at, batch.is_addressed
        )
        if alert := alerts.going_on(tx, thread):
            if needs_answer and not is_timed:
                alerts.customer_waits(tx, config, alert)
            if thread.is_direct or incoming.choice:  # which the staff can't see
                outbox.reply_to_alert(tx, alert.id, Text(f"The customer wrote: {text}"))
        if incoming.choice:
            outbox.whisper(tx, thread, incoming.writer, to_customer.line(say, "person_has_thread"))
    inbox.mark(tx, [incoming for incoming, *_ in batch.during_takeover], "overheard")


def _withdraws(tx: Tx, say: Wording, thread: Thread, customer: Customer, incoming: Incoming, text: str) -> bool:
    """Withdraw a request if the customer presses its button, or says only that and has just the one."""
    if incoming.choice and incoming.choice["tool"] == "withdraw_request":
        meant = [records.current_id(tx, customer.party, incoming.choice["args"]["request_id"])]
    else:
        meant = [request.id for request in records.undecided_in(tx, thread) if only_withdraws(text)]
    if len(meant) != 1:
        return False
    ended = lifecycle.withdraw(tx, customer, meant[0])
    line, told = (ended.status(say), [ended]) if isinstance(ended, Request) else (say.refusal(ended), [])
    receipt = receipts.of(tx, thread, incoming.writer, told)
    outbox.tell_customer(tx, thread, incoming.writer, to_customer.Records(say.language, [line]), receipt=receipt)
    return True


def _copy_to_cards(tx: Tx, thread: Thread, incoming: Incoming, text: str) -> None:
    amount = incoming.choice["args"].get("amount") if incoming.choice else None
    for request in records.undecided_in(tx, thread):
        if comments.has_room(tx, request):
            comments.add(tx, request, "wrote", incoming.writer, f"Amount: {amount}. {text}" if amount else text)


COLLEAGUE = "(A person on our team had this conversation, and wrote:)"


def with_transcript(lines: list[TranscriptLine], customers: list[str], said: str | None) -> list[Message]:
    """Make one message of each run of lines by one side."""
    lines = lines if said is None else [*lines, TranscriptLine(customers[0], said)]
    runs = groupby(lines, key=lambda line: line.writer in customers)
    texts = ((is_customer, "\n\n".join(line.text for line in run)) for is_customer, run in runs)
    return [
        {"role": "user", "content": text} if is_customer else from_desk(f"{COLLEAGUE} {text}")
        for is_customer, text in texts
    ]
