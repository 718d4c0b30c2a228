"""Handling a thread's inbox: one turn of the desk graph for whatever has piled up."""

from datetime import timedelta

import structlog
from langchain_core.language_models import BaseChatModel
from langchain_core.runnables import RunnableConfig

from bot.config.schema import Config
from bot.desk import conversations
from bot.desk.conversations import Conversation
from bot.desk.records import CustomerRecords
from bot.desk.results import call_a_person, commit_turn
from bot.desk.screening import Screen, Screened
from bot.orders.book import Customer
from bot.slack import customer_messages, staff_messages
from bot.slack.blocks import message
from bot.slack.directory import Directory
from bot.slack.text import as_typed
from bot.store import inbox, notices, outbox
from bot.store.checkpoints import Checkpoints
from bot.store.columns import Thread
from bot.store.database import Database, Drain, Tx
from bot.store.inbox import Handled, Incoming
from graphs.desk.graph import MAX_STEPS, build_desk
from graphs.desk.turn import Turn

log = structlog.get_logger()

TRIES = 4
ADMINS_TOLD_EVERY = timedelta(hours=6)


class Desk:
    def __init__(
        self,
        db: Database,
        checkpoints: Checkpoints,
        config: Config,
        directory: Directory,
        model: BaseChatModel | None,
    ) -> None:
        self._db, self._checkpoints, self._config, self._directory = db, checkpoints, config, directory
        self._screen = Screen(config, directory)
        self._graph = build_desk(model, checkpoints, config.limits.model_timeout.total_seconds())

    async def drain(self, thread: Thread, failures: int) -> None:
        conversation, messages = await self._db.read(_load, thread)
        if not messages:
            return
        batch = await self._screen.sort(thread, conversation.owner, messages)
        if not batch.accepted:
            await self._db.run(_close_batch, thread, batch)
            return

        customer = await self._directory.customer(batch.accepted[0].writer)
        try:
            checkpoint_id = await self._take_turn(thread, conversation, customer, batch)
        except Exception as error:
            if failures + 1 < TRIES:
                raise
            log.exception("turn_given_up")
            await self._db.run(self._give_up, thread, conversation, batch, type(error).__name__)
        else:
            await self._checkpoints.keep_only(str(thread), checkpoint_id)

    async def _take_turn(self, thread: Thread, conversation: Conversation, customer: Customer, batch: Screened) -> str:
        config: RunnableConfig = {"configurable": {"thread_id": str(thread)}, "recursion_limit": MAX_STEPS}
        if conversation.checkpoint_id:
            config["configurable"]["checkpoint_id"] = conversation.checkpoint_id
        elif await self._checkpoints.aget_tuple(config):  # from a first turn that was cut short
            await self._checkpoints.adelete_thread(str(thread))

        said = self._said(batch)
        turn = Turn(CustomerRecords(self._db, customer, thread), batch.accepted[0].choice)
        if any(incoming.files for incoming in batch.accepted):
            turn.facts.append("The customer has just attached a file. You can't open it, but staff can.")
        state = await self._graph.ainvoke(
            {"messages": [{"role": "user", "content": said}]}, config, context=turn, durability="exit"
        )
        checkpoint_id = self._checkpoints.last_saved(str(thread))
        admins = await self._directory.users_in(self._config.admins) if turn.model_failure else ()

        def commit(tx: Tx) -> None:
            if admins and notices.first_in(tx, ADMINS_TOLD_EVERY, "model down"):
                for admin in admins:
                    outbox.post(tx, admin, staff_messages.model_down(turn.model_failure))
            commit_turn(tx, self._config, thread, customer, said, turn, state["orders"])
            _mark_handled(tx, thread, batch, "answered", checkpoint_id)

        await self._db.run(commit)
        if turn.model_failure:
            log.warning("model_failed", error=turn.model_failure)
        agent = "guide" if turn.guidance or turn.choice else state["agent"]
        log.info(
            "turn_taken",
            agent=agent,
            model_calls=turn.model_calls,
        )
        return checkpoint_id

    def _give_up(self, tx: Tx, thread: Thread, conversation: Conversation, batch: Screened, cause: str) -> None:
        why = f"the desk failed {TRIES} times ({cause})"
        call_a_person(tx, thread, batch.accepted[0].writer, self._said(batch), why)
        outbox.post(tx, thread, message(*customer_messages.person_called(asked=False)))
        _mark_handled(tx, thread, batch, "failed", conversation.checkpoint_id)

    def _said(self, batch: Screened) -> str:
        """One user message for the whole batch: some chat templates refuse two in a row."""
        if batch.accepted[0].choice:  # what is typed in a form comes without Slack's markup
            return batch.accepted[0].text
        texts = (as_typed(m.text, self._directory.bot_user) or ", ".join(m.files or []) for m in batch.accepted)
        return "\n\n".join(texts)


def _load(tx: Tx, thread: Thread) -> tuple[Conversation, list[tuple[Incoming, int]]]:
    messages = [(incoming, inbox.place_in_minute(tx, incoming)) for incoming in inbox.waiting(tx, thread)]
    return conversations.get(tx, thread), messages


def _mark_handled(tx: Tx, thread: Thread, batch: Screened, handled: Handled, checkpoint_id: str | None) -> None:
    inbox.mark(tx, batch.accepted, handled)
    conversations.save(tx, thread, batch.owner, checkpoint_id)
    _close_batch(tx, thread, batch)


def _close_batch(tx: Tx, thread: Thread, batch: Screened) -> None:
    batch.commit_skipped(tx)
    if inbox.waiting(tx, thread):
        tx.work.append(Drain(thread))
