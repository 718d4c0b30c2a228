"""Handling a thread's inbox: one turn of the desk graph for whatever has piled up."""

import json
from collections.abc import Callable, Mapping
from contextlib import nullcontext
from dataclasses import replace
from datetime import timedelta
from typing import Protocol, cast

import structlog
from langchain_core.runnables import RunnableConfig

from bot.accounts import accounts
from bot.accounts.accounts import AccountChannel
from bot.actions.source import Source, owner_behind_link
from bot.approvals import comments, questions, records
from bot.base import causes
from bot.base.catalogue.language import language_of
from bot.base.notifications import to_customer, to_staff
from bot.base.people import Customer, People
from bot.base.thread import Thread
from bot.config.live import LiveConfig
from bot.config.schema import Config
from bot.conversations import alerts, conversations, transcript, waits
from bot.conversations.conversations import Conversation, ShowsThinking
from bot.conversations.screening import Backlog, Screen, Screened
from bot.desk import choices, results, takeover
from bot.desk.records import CustomerRecords
from bot.desk.reply import Reply
from bot.jobs import metrics
from bot.jobs.load import TIMEOUT, Breaker, TurnThrottle
from bot.knowledge.library import Library
from bot.orders.book import OrderBook
from bot.shops.shops import Shops
from bot.store import flags, inbox, outbox, texts
from bot.store.backend import Unavailable
from bot.store.checkpoints import Checkpoints
from bot.store.database import Database, Drain, Tx
from bot.tools.own_tool import OwnTool
from graphs.desk.graph import MAX_STEPS, DeskGraph
from graphs.desk.state import DeskState, Message
from graphs.desk.turn import CallProposal, Choice, ToolResult, Turn
from graphs.sign_off import abridged

log = structlog.get_logger()

TRIES = 4
ADMINS_TOLD_EVERY = timedelta(hours=6)


class DeskParts(Protocol):
    """What a turn needs of the config in force."""

    @property
    def graph(self) -> DeskGraph: ...
    @property
    def library(self) -> Library | None: ...
    @property
    def shops(self) -> Shops: ...
    @property
    def tools(self) -> Mapping[str, OwnTool]: ...


class Desk:
    def __init__(
        self,
        db: Database,
        checkpoints: Checkpoints,
        live: LiveConfig,
        directory: People,
        parts: Callable[[], DeskParts],
        throttle: TurnThrottle,
        thinking: ShowsThinking,
    ) -> None:
        self._db, self._checkpoints, self._live, self._directory = db, checkpoints, live, directory
        self._parts, self._throttle, self._thinking, self._breaker = parts, throttle, thinking, Breaker(db.clock)

    @property
    def _config(self) -> Config:
        return self._live.current

    @property
    def _screen(self) -> Screen:
        return Screen(self._config, self._directory)

    async def handle(self, thread: Thread, waiting: Backlog, failures: int) -> None:
        batch = await self._screen.sort(thread, waiting)
        language = language_of(batch.said) or waiting.conversation.language
        conversation = replace(waiting.conversation, owner=batch.owner, account=batch.account, language=language)
        if batch.owner and batch.by_owner:
            asked = await self._db.read(questions.open_to, batch.owner, thread)
            batch.asked = [request.id for request in asked]
            batch.first_answer_to = [request.id for request in asked if request.answers_due == questions.ANSWERS_COPIED]
        if self._throttle.running >= self._config.limits.runs_at_once:
            batch.turn_all_away("too_busy")
        if batch.accepted:
            with self._throttle.one_more():
                await self._answer(thread, replace(waiting, conversation=conversation), batch, failures)
        else:
            await self._db.run(self._close_batch, thread, conversation, batch)

    async def _answer(self, thread: Thread, backlog: Backlog, batch: Screened, failures: int) -> None:
        customer = (await self._directory.customer(batch.accepted[0].writer)).speaking_for(batch.account)
        try:
            checkpoint_id = await self._take_turn(thread, backlog, customer, batch)
        except Exception as error:
            if failures + 1 < TRIES or isinstance(error, Unavailable):
                raise
            log.exception("turn_given_up")
            await self._db.run(self._give_up, thread, backlog.conversation, batch, type(error).__name__)
        else:
            if checkpoint_id:
                await self._checkpoints.keep_only(str(thread), checkpoint_id)

    async def _take_turn(self, thread: Thread, backlog: Backlog, customer: Customer, batch: Screened) -> str | None:
        """Run and commit a turn, and return its checkpoint's id, or None if a takeover or an edit came meanwhile."""
        first, parts, conversation, heard = (
            batch.accepted[0],
            self._parts(),
            backlog.conversation,
            backlog.during_takeover,
        )
        turn = await self._prepare(parts, thread, backlog, customer, batch)
        customers = [customer.id, *backlog.participants]
        turn.during_takeover = [line.text for line in heard if line.writer in customers]
        messages = takeover.with_transcript(heard, customers, None if turn.result else batch.said)
        turn.found.model_failure = "" if self._breaker.allows_a_try() else TIMEOUT
        status = self._config.wording(conversation.language)("is_thinking")
        with nullcontext() if _is_drafted(backlog.channel) else self._thinking(thread, status):
            state = await self._run_graph(parts.graph, thread, conversation, turn, messages)
        await self._throttle.before_ending()
        if turn.found.usage.model_calls:
            self._breaker.record(turn.found.model_failure)
        is_private = conversation.is_private or bool(state["orders"]) or turn.has_private_matter
        after = replace(conversation, checkpoint_id=self._checkpoints.last_saved(str(thread)), is_private=is_private)
        after = replace(after, offer=None, tier=turn.found.tier)
        has_requests = turn.proposed.refunds or turn.proposed.calls
        owner = await owner_behind_link(self._db, self._directory, customer) if has_requests else None
        since = await self._db.read(inbox.waiting, thread)
        staff_wrote = await self._screen.staff_among(since, customer.id, backlog.channel)

        def commit(tx: Tx) -> str | None:
            if staff_wrote or alerts.is_taken_over(tx, thread) or batch.has_changed(tx, thread):
                tx.work.append(Drain(thread))
                return None
            if turn.found.model_failure and flags.first_in(tx, ADMINS_TOLD_EVERY, "model down"):
                outbox.tell_admins(tx, to_staff.ModelDown(turn.found.model_failure))
            say = self._config.wording(after.language)
            # A call that needed nobody has no outcome but the agent's answer. If there is none, this stands in.
            request = records.get(tx, first.result_of) if first.result_of else None
            if request and not request.is_news and not (turn.proposed.answer or turn.proposed.calls):
                status = to_customer.Records(say.language, [request.status(say)])
                outbox.tell_customer(tx, thread, customer.id, status)
            inbox.mark(tx, batch.accepted, "answered")
            conversations.save(tx, thread, after, first.ts, turn.found.usage)
            self._close_batch(tx, thread, after, batch)  # first: an answer restarts a clock that the reply tells of
            config = self._live.read(tx) if has_requests else self._config
            asked_in = tuple(message.ts for message in batch.accepted)
            is_drafted = _is_drafted(backlog.channel and accounts.channel(tx, thread.channel))  # as it is by now
            source = Source(OrderBook(tx, customer), thread, asked_in, turn.said, owner, is_drafted)
            reply = Reply(tx, config, say, source, turn, state)
            results.commit(reply, [request] if request else [], parts.tools, is_private)
            if (
                conversation.offer and turn.offered and turn.choice is turn.offered
            ):  # so that its button no longer counts
                inbox.add_as_answered(tx, thread, inbox.ts_now(tx), customer.id, conversation.offer["once"])
            if heard:
                transcript.forget(tx, thread)
            if reply.offer:
                conversations.set_offer(tx, thread, reply.offer)
            return after.checkpoint_id

        committed = await self._db.run(commit)
        if turn.found.model_failure:
            log.warning("model_failed", error=turn.found.model_failure)
            metrics.MODEL_FAILURES.inc()
        agent = "guide" if turn.proposed.guidance or turn.choice else state.get("agent")
        log.info("turn_taken" if committed else "turn_dropped", agent=agent, **vars(turn.found.usage))
        return committed

    async def _prepare(
        self, parts: DeskParts, thread: Thread, backlog: Backlog, customer: Customer, batch: Screened
    ) -> Turn:
        first, offer = batch.accepted[0], backlog.conversation.offer
        stripe_customer = backlog.channel.account.stripe_customer if backlog.channel and customer.account else None
        # After an approver's question, a yes may be for them.
        offered = offer["choice"] if offer and first.is_message and not batch.asked else None
        choice, offered = [await self._as_of_now(customer, one) for one in (first.choice, offered)]
        known = CustomerRecords(
            self._db,
            parts.library,
            parts.shops,
            customer,
            thread,
            parts.tools,
            self._config,
            bool(choice),
            stripe_customer,
        )
        result = await self._db.read(_result_of, first.result_of) if first.result_of else None
        turn = Turn(known, batch.said, choice, result, is_passed_on=bool(batch.asked), offered=offered)
        if any(incoming.files for incoming in batch.accepted):
            turn.found.facts.append("The customer has just attached a file. You can't open it, but staff can.")
        if backlog.has_draft:
            turn.found.facts.append("Your last answer was never sent. Answer all that they have asked since.")
        for request_id in batch.first_answer_to:
            turn.is_answer, question = True, await self._db.read(comments.last_question, request_id)
            turn.found.facts.append(
                f"On {request_id} our team asked: “{question}” They will be shown the latest message."
            )
        return turn

    async def _as_of_now(self, customer: Customer, choice: Choice | None) -> Choice | None:
        is_about_request = choice and "request_id" in choice["args"]
        return await self._db.read(choices.as_of_now, customer.party, choice) if choice and is_about_request else choice

    async def _run_graph(
        self, graph: DeskGraph, thread: Thread, conversation: Conversation, turn: Turn, messages: list[Message]
    ) -> DeskState:
        config: RunnableConfig = {"configurable": {"thread_id": str(thread)}, "recursion_limit": MAX_STEPS}
        if conversation.checkpoint_id:
            config["configurable"]["checkpoint_id"] = conversation.checkpoint_id
        elif await self._checkpoints.latest(str(thread)):  # from a first turn that was cut short
            await self._checkpoints.adelete_thread(str(thread))
        return cast(DeskState, await graph.ainvoke({"messages": messages}, config, context=turn, durability="exit"))

    def _give_up(self, tx: Tx, thread: Thread, conversation: Conversation, batch: Screened, cause: str) -> None:
        why = f"the desk failed {TRIES} times ({causes.in_words(cause)})"
        conversations.save(tx, thread, replace(conversation, offer=None))
        results.call_a_person(tx, self._config, thread, batch.accepted[0].writer, why, batch.said)
        outbox.post(tx, thread, to_customer.line(self._config.wording(conversation.language), "could_not_answer"))
        inbox.mark(tx, batch.accepted, "failed")
        self._close_batch(tx, thread, conversation, batch)

    def _close_batch(self, tx: Tx, thread: Thread, conversation: Conversation, batch: Screened) -> None:
        for request_id in batch.asked:
            questions.hear(tx, request_id, batch.last_writer, "\n".join(batch.by_owner))
        if batch.during_takeover:
            takeover.listen(tx, self._config, thread, conversation, batch)
        elif batch.for_a_person:
            conversations.save(tx, thread, conversation)
            waits.start(tx, self._config, thread, batch.for_a_person[0].writer, batch.for_a_person[0].written_at)
        if batch.account and (batch.accepted or batch.during_takeover):
            conversations.add_participants(tx, thread, batch.customers)
        batch.commit_skipped(tx, self._config, conversation.language)
        if inbox.waiting(tx, thread):
            tx.work.append(Drain(thread))


def _is_drafted(channel: AccountChannel | None) -> bool:
    return channel is not None and channel.account.mode == "draft"


def _result_of(tx: Tx, request_id: str) -> ToolResult:
    request, written = records.get(tx, request_id), texts.about(tx, request_id)
    first = texts.about(tx, request.terms.original.id) if request.terms.original else written
    call, asked = (CallProposal(request.tool, json.loads(each.get("requested", "{}"))) for each in (written, first))
    lowered = f"Our team lowered the amount to {request.shown_amount}. " if request.lowered_from else ""
    return ToolResult(call, lowered + abridged(written.get("result", "")), asked, moved_money=bool(request.money))
