"""Handling a thread's inbox: one turn of the desk graph for whatever has piled up."""

from dataclasses import dataclass

import structlog
from langchain_core.language_models import BaseChatModel
from langchain_core.runnables import RunnableConfig
from sqlalchemy import bindparam, select

from bot.config.schema import Config
from bot.desk.records import CustomerRecords
from bot.desk.results import call_a_person, commit_turn
from bot.desk.screening import Screen, Screened
from bot.orders.book import Customer
from bot.slack.blocks import message
from bot.slack.directory import Directory
from bot.slack.text import as_typed
from bot.store import inbox, outbox
from bot.store.checkpoints import Checkpoints
from bot.store.columns import Thread
from bot.store.database import Database, Drain, Tx, upsert
from bot.store.inbox import Handled, Incoming
from bot.store.tables import conversations
from graphs.desk.graph import MAX_STEPS, build_desk
from graphs.desk.turn import Turn

log = structlog.get_logger()

TRIES = 4

_CONVERSATION = select(*conversations.c["owner", "checkpoint_id"]).where(conversations.c.thread == bindparam("thread"))
_NEW = upsert(conversations)
_SAVE = _NEW.on_conflict_do_update(index_elements=["thread"], set_={"checkpoint_id": _NEW.excluded.checkpoint_id})


@dataclass(frozen=True)
class Conversation:
    owner: str | None = None
    checkpoint_id: str | None = None
    """Where the last committed turn ended. Any later checkpoint is from a turn that was cut short."""


class Desk:
    def __init__(
        self,
        db: Database,
        checkpoints: Checkpoints,
        config: Config,
        directory: Directory,
        model: BaseChatModel,
    ) -> None:
        self._db, self._checkpoints, self._config, self._directory = db, checkpoints, config, directory
        self._screen = Screen(config, directory)
        self._graph = build_desk(model, checkpoints)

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
        turn = Turn(CustomerRecords(self._db, customer, thread))
        if any(incoming.files for incoming in batch.accepted):
            turn.facts.append("The customer has just attached a file. You can't open it, but staff can.")
        state = await self._graph.ainvoke(
            {"messages": [{"role": "user", "content": said}]}, config, context=turn, durability="exit"
        )
        checkpoint_id = self._checkpoints.last_saved(str(thread))

        def commit(tx: Tx) -> None:
            commit_turn(tx, self._config, thread, customer, said, turn, state["orders"])
            _mark_handled(tx, thread, batch, "answered", checkpoint_id)

        await self._db.run(commit)
        log.info("turn_taken", agent=state["agent"], model_calls=turn.model_calls)
        return checkpoint_id

    def _give_up(self, tx: Tx, thread: Thread, conversation: Conversation, batch: Screened, cause: str) -> None:
        why = f"the desk failed {TRIES} times ({cause})"
        blocks = call_a_person(tx, thread, batch.accepted[0].writer, self._said(batch), why)
        outbox.post(tx, thread, message(*blocks))
        _mark_handled(tx, thread, batch, "failed", conversation.checkpoint_id)

    def _said(self, batch: Screened) -> str:
        """One user message for the whole batch: some chat templates refuse two in a row."""
        texts = (as_typed(m.text, self._directory.bot_user) or ", ".join(m.files or []) for m in batch.accepted)
        return "\n\n".join(texts)


def _load(tx: Tx, thread: Thread) -> tuple[Conversation, list[tuple[Incoming, int]]]:
    conversation = tx.first(Conversation, _CONVERSATION, thread=thread) or Conversation()
    return conversation, [(incoming, inbox.place_in_minute(tx, incoming)) for incoming in inbox.waiting(tx, thread)]


def _mark_handled(tx: Tx, thread: Thread, batch: Screened, handled: Handled, checkpoint_id: str | None) -> None:
    inbox.mark(tx, batch.accepted, handled)
    tx.run(_SAVE, thread=thread, owner=batch.owner, checkpoint_id=checkpoint_id)
    _close_batch(tx, thread, batch)


def _close_batch(tx: Tx, thread: Thread, batch: Screened) -> None:
    batch.commit_skipped(tx)
    if inbox.waiting(tx, thread):
        tx.work.append(Drain(thread))
