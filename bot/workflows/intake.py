"""Taking in a workflow's messages. This is apart from its runs, so that a pause or a long run doesn't hold it up."""

from collections.abc import Mapping
from dataclasses import replace

from bot.approvals import comments, questions, records
from bot.approvals.request import Request
from bot.base.catalogue.language import language_of
from bot.base.notifications import to_customer
from bot.base.people import People
from bot.base.thread import Thread
from bot.config.live import LiveConfig
from bot.config.schema import Config
from bot.conversations import conversations
from bot.conversations.screening import FOR_EVER, Backlog, Screen, Screened
from bot.store import flags, inbox, outbox, runs
from bot.store.database import Database, Drain, Tx
from bot.store.inbox import Incoming
from bot.workflows import pauses
from graphs.desk.keywords import only_withdraws


class Intake:
    def __init__(self, db: Database, live: LiveConfig, directory: People) -> None:
        self._db, self._live, self._directory = db, live, directory

    async def handle(self, thread: Thread, waiting: Backlog, workflow: str) -> None:
        config = self._live.current
        screen = Screen(config, self._directory, staff_take_over=False)
        batch = await screen.sort(thread, replace(waiting, channel=None))  # a workflow has no accounts
        typed = {
            m.ts: m.text if m.choice else screen.text_of(replace(m, text=await self._directory.with_names(m.text)))
            for m in batch.accepted
        }
        await self._db.run(_commit, config, thread, workflow, batch, typed)


def _commit(tx: Tx, config: Config, thread: Thread, workflow: str, batch: Screened, typed: Mapping[str, str]) -> None:
    """Act on a screened batch of messages. `typed` has the text of each accepted one, by its `ts`."""
    known = conversations.get(tx, thread)
    language = (language_of(batch.said) if batch.by_owner else None) or known.language
    if not batch.has_changed(tx, thread):
        if batch.owner and (batch.by_owner or batch.accepted):
            conversations.save(tx, thread, replace(known, owner=batch.owner, language=language, workflow=workflow))
            _take(tx, config, thread, batch.owner, batch, typed)
        _hear_staff(tx, config, thread, batch)
        batch.commit_skipped(tx, config, language)
    if inbox.waiting(tx, thread):
        tx.work.append(Drain(thread))


def _take(tx: Tx, config: Config, thread: Thread, owner: str, batch: Screened, typed: Mapping[str, str]) -> None:
    say = conversations.wording(tx, config, thread)
    asked = questions.open_to(tx, owner, thread) if batch.by_owner else []  # a form answers no question
    for request in asked:
        questions.hear(tx, request.id, owner, "\n".join(batch.by_owner))
    # The first thing written after an approver's question is for the approver. The graph would take it for a new order.
    is_answer, is_held = any(request.answers_due == questions.ANSWERS_COPIED for request in asked), False
    inbox.mark(tx, batch.accepted, "answered")
    for incoming in batch.accepted:
        text = typed[incoming.ts].removeprefix("@Signoff").lstrip() or typed[incoming.ts]
        if incoming.files and flags.first_in(tx, FOR_EVER, f"files in {thread}"):
            outbox.post(tx, thread, to_customer.line(say, "cant_open_files"))
        is_withdraw_button = incoming.choice and incoming.choice["tool"] == "withdraw_request"
        if (is_withdraw_button or only_withdraws(text)) and (waiting := _to_withdraw(tx, thread, incoming)):
            pauses.withdraw(tx, thread, owner, "")
            pauses.tell_of(tx, config, thread, [records.get(tx, request.id) for request in waiting])
        elif is_withdraw_button:
            outbox.post(tx, thread, to_customer.line(say, "refused_not_waiting"))
        elif is_answer and not pauses.drafts_replaced_by(tx, thread, [text]):
            outbox.post(tx, thread, to_customer.line(say, "answer_passed_on"))
        elif incoming.text.strip():
            inbox.hold(tx, incoming, text)
            is_held = True

    if runs.going_on(tx, thread) is None:
        runs.start_next(tx, thread, waited=False)
    elif is_held:
        pauses.withdraw_corrected_drafts(tx, thread, owner)
        if waiting := records.holding_up(tx, thread):
            pauses.tell_of(tx, config, thread, waiting)


def _to_withdraw(tx: Tx, thread: Thread, incoming: Incoming) -> list[Request]:
    """Return all that the thread waits for, unless the withdrawal is by the button of a pause that is over."""
    waiting = records.undecided_in(tx, thread)
    if incoming.choice is None:
        return waiting
    meant = records.current_id(tx, incoming.writer, incoming.choice["args"].get("request_id", ""))
    return waiting if any(request.id == meant for request in waiting) else []


def _hear_staff(tx: Tx, config: Config, thread: Thread, batch: Screened) -> None:
    """Put what the staff write in the thread on the cards that it is waiting for. The graph never gets it."""
    for incoming, text, _ in batch.during_takeover:
        waiting = [r for r in records.undecided_in(tx, thread) if comments.has_room(tx, r)]
        for request in waiting:
            comments.add(tx, request, "wrote", incoming.writer, text)
        if waiting:
            say = conversations.wording(tx, config, thread)
            outbox.whisper(tx, thread, incoming.writer, to_customer.line(say, "comment_passed_on"))
    inbox.mark(tx, [incoming for incoming, *_ in batch.during_takeover], "overheard")
