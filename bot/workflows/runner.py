"""Driving a workflow's run: give the graph its message once, resume it by interrupt id, and post its reply."""

import asyncio
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from datetime import timedelta
from functools import partial
from typing import Any, Protocol

import structlog
from langchain_core.messages import AIMessage, BaseMessage, HumanMessage, ToolMessage
from langchain_core.runnables import RunnableConfig
from langgraph.types import Command, StateSnapshot

from bot.actions.source import owner_behind_link
from bot.base import causes
from bot.base.notifications import to_customer, to_staff
from bot.base.people import Customer, People
from bot.base.thread import Thread
from bot.config.live import LiveConfig
from bot.conversations import conversations
from bot.conversations.conversations import Conversation, ShowsThinking
from bot.jobs.load import TurnThrottle
from bot.orders.book import OrderBook
from bot.store import audit, flags, outbox, runs
from bot.store.backend import Unavailable
from bot.store.checkpoints import Checkpoints
from bot.store.database import Database, Tx
from bot.store.runs import Run
from bot.tools.own_tool import OwnTool
from bot.tools.user_loop import Aborted
from bot.workflows import forms, interrupts, pauses, showing, stepping
from bot.workflows.interrupts import CantGoOn, Question
from bot.workflows.loading import Workflow
from bot.workflows.responses import Stopped
from graphs.travel import FROM_A_FORM
from graphs.turn_taking import NO_ANSWER

log = structlog.get_logger()

ADMINS_TOLD_EVERY = timedelta(hours=1)
MOST_TRIES = 5
"""Between two waits for a request. Each may repeat a node's effect, and the run may be what cuts itself short."""
UNFINISHED_CALL = "The run ended before this call had a result. Don't assume that it was done, or that it wasn't."


class GivenUp(CantGoOn):
    """The error for a run that has used up its tries."""


class WorkflowParts(Protocol):
    """What a run needs of the config in force."""

    @property
    def workflows(self) -> Mapping[str, Workflow | None]: ...
    @property
    def tools(self) -> Mapping[str, OwnTool]: ...


class WorkflowRunner:
    def __init__(
        self,
        db: Database,
        checkpoints: Checkpoints,
        live: LiveConfig,
        directory: People,
        parts: Callable[[], WorkflowParts],
        throttle: TurnThrottle,
        thinking: ShowsThinking,
    ) -> None:
        self._db, self._checkpoints, self._live, self._directory = db, checkpoints, live, directory
        self._parts, self._throttle, self._thinking = parts, throttle, thinking

    async def proceed(self, thread: Thread) -> None:
        """Run the graph until it needs a person or ends, from wherever it was left."""
        run, conversation = await self._db.read(lambda tx: (runs.going_on(tx, thread), conversations.get(tx, thread)))
        if run is None or run.ready_since is None:
            return
        if await self._db.read(runs.is_called_off, run):
            await self._end(run, conversation, lambda tx: None)
            return
        workflows = self._parts().workflows
        if (workflow := workflows.get(conversation.workflow)) is None:
            why = "needs_model" if conversation.workflow in workflows else "workflow_gone"
            await self._end(run, conversation, lambda tx: self._say(tx, run, why))
            return
        has_begun = await self._checkpoints.latest(str(thread)) not in (None, conversation.checkpoint_id)
        if not has_begun and self._throttle.running >= self._live.current.limits.runs_at_once:
            await self._end(run, conversation, lambda tx: self._say(tx, run, "too_busy"))
            return
        status = self._live.current.wording(conversation.language)("is_thinking")
        try:
            with self._throttle.one_more(), self._thinking(thread, status):
                reply = await self._drive(workflow, run, conversation, has_begun)
        except Stopped:
            await self._end(run, conversation, lambda tx: self._say(tx, run, "workflow_stopped"))
        except pauses.HeldBack as held:
            await self._end(run, conversation, partial(self._reply, workflow, run, conversation, str(held)))
        except CantGoOn as error:
            log.exception("workflow_failed", workflow=conversation.workflow)
            await self._end(run, conversation, partial(self._report, run, conversation.workflow, error))
        else:
            if reply is None:
                return
            await self._end(run, conversation, partial(self._reply, workflow, run, conversation, reply))
            if not workflow.needs_old_checkpoints:
                await self._checkpoints.keep_latest(str(thread))

    async def _drive(self, workflow: Workflow, run: Run, conversation: Conversation, has_begun: bool) -> str | None:
        """Run the graph as far as it can go, and return its reply, or None if it is paused."""
        customer = await self._directory.customer(str(conversation.owner))
        zone = await self._directory.time_zone(customer.id)
        known = {"slack_user": customer.id, "local_time": self._db.clock().astimezone(zone).isoformat()}
        config: RunnableConfig = {
            "configurable": {"thread_id": str(run.thread), **known},
            "recursion_limit": self._live.current.limits.steps_per_run,
        }
        with _blaming_the_graph():
            saved = await stepping.state_of(workflow, config)
            if not has_begun:
                await self._count_try(run)
                saved = await self._run_graph(workflow, config, run, _input(workflow, saved, run))
            elif run.is_moving:
                await self._count_try(run)
                # A crash cut it short. Even if it looks paused, a subgraph may be further on than its parent's
                # checkpoint says, and would take the last answer for its next question's.
                saved = await self._run_graph(workflow, config, run, None)
        while True:
            with _blaming_the_graph():
                if not saved.tasks:
                    return showing.reply_in(saved.values, run)
                questions = [interrupts.read(conversation.workflow, interrupt) for interrupt in saved.interrupts]
            if not questions:
                raise CantGoOn("it stopped at a breakpoint")
            owner = await owner_behind_link(self._db, self._directory, customer)
            if not (answers := await self._db.run(self._answers, workflow, run.thread, customer, owner, questions)):
                return None
            with _blaming_the_graph():
                saved = await self._run_graph(workflow, config, run, Command(resume=answers))

    async def _count_try(self, run: Run) -> None:
        """Count a try before it begins, since whatever cuts it short may leave no chance to."""
        if run.crashes >= MOST_TRIES:
            raise GivenUp(f"it was cut short {MOST_TRIES} times, and may have repeated a step each time")
        await self._db.run(lambda tx: runs.change(tx, run.thread, crashes=run.crashes + 1))
        if run.crashes:
            log.warning("run_repeated", earlier_tries=run.crashes)

    async def _run_graph(self, workflow: Workflow, config: RunnableConfig, run: Run, given: Any) -> StateSnapshot:
        async def show(progress: stepping.Progress) -> None:
            await self._db.run(showing.show_progress, run, progress)

        return await stepping.run(workflow, config, given, show)

    def _answers(
        self,
        tx: Tx,
        workflow: Workflow,
        thread: Thread,
        customer: Customer,
        owner: str | None,
        questions: list[Question],
    ) -> dict[str, Any]:
        run = runs.going_on(tx, thread)
        assert run
        paused = pauses.Paused(
            tx, self._live.read(tx), self._parts().tools, workflow.schemas, run, OrderBook(tx, customer), owner
        )
        answers = paused.answers(questions, workflow.instead_of_acting)
        # Only a wait clears the count. A node that was cut short after its approval comes back to the same pause.
        runs.change(tx, thread, crashes=max(run.crashes, 1) if answers else 0)
        return answers

    async def _end(self, run: Run, conversation: Conversation, last_words: Callable[[Tx], None]) -> None:
        """End a run. The checkpoint's id is kept, so the next run knows whether the graph has had its message."""
        checkpoint_id = await self._checkpoints.latest(str(run.thread))

        def commit(tx: Tx) -> None:
            pauses.withdraw(tx, run.thread, str(conversation.owner), "The workflow has ended.")
            last_words(tx)
            conversations.save(tx, run.thread, replace(conversations.get(tx, run.thread), checkpoint_id=checkpoint_id))
            runs.end(tx, run.thread)

        await self._db.run(commit)

    def _reply(self, workflow: Workflow, run: Run, conversation: Conversation, text: str, tx: Tx) -> None:
        if text:
            buttons = to_customer.Buttons(conversation.language, run.thread, "", workflow.buttons)
            showing.reply(
                tx, run, str(conversation.owner), text, workflow.is_own, *([buttons] if workflow.buttons else [])
            )
        else:
            self._say(tx, run, "no_reply")

    def _report(self, run: Run, workflow: str, error: CantGoOn, tx: Tx) -> None:
        cause = str(error)
        self._say(tx, run, "workflow_failed", cause=causes.in_words(cause))
        audit.record(tx, "workflow_failed", None, workflow=workflow, thread=str(run.thread), cause=cause)
        # They hear of every run that is given up, because each has effects for someone to check.
        if isinstance(error, GivenUp) or flags.first_in(tx, ADMINS_TOLD_EVERY, f"{workflow} failed: {cause}"):
            outbox.tell_admins(tx, to_staff.WorkflowFailed(workflow, run.thread, cause))

    def _say(self, tx: Tx, run: Run, key: str, **values: str) -> None:
        say = conversations.wording(tx, self._live.current, run.thread)
        outbox.post(tx, run.thread, to_customer.line(say, key, **values), receipt=showing.receipt(tx, run))


@contextmanager
def _blaming_the_graph() -> Iterator[None]:
    """Turn a graph's error into `CantGoOn`. Unlike other work it isn't retried, as its nodes may have effects."""
    try:
        yield
    except (CantGoOn, Unavailable):
        raise
    except BaseException as error:
        if (task := asyncio.current_task()) is None or task.cancelling():  # the bot is stopping
            raise
        raise CantGoOn(str(error) if isinstance(error, Aborted) else type(error).__name__) from error


def _input(workflow: Workflow, saved: StateSnapshot, run: Run) -> dict[str, list[BaseMessage]]:
    """Build the graph's input, first closing any tool calls that a failed run left open, as model servers require."""
    owed: dict[str | None, None] = {}
    for message in saved.values.get("messages", ()) if workflow.keeps_messages else ():
        if isinstance(message, ToolMessage):
            owed.pop(message.tool_call_id, None)
        else:
            owed = dict.fromkeys(call["id"] for call in message.tool_calls) if isinstance(message, AIMessage) else {}
    marks = {"waited": run.waited, FROM_A_FORM: forms.started(run)}
    said = HumanMessage(run.said, id=run.ts, response_metadata={mark: True for mark, holds in marks.items() if holds})
    closing = [*(ToolMessage(UNFINISHED_CALL, tool_call_id=call_id) for call_id in owed), AIMessage(NO_ANSWER)]
    return {"messages": [*closing, said] if owed else [said]}
