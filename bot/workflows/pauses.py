"""A paused run's requests: making those that are missing, and reading the answers off those that have ended."""

import hashlib
import json
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, cast

from pydantic import BaseModel, Field, ValidationError

from bot.actions import call, publishing
from bot.actions.call import Call
from bot.actions.interrupts import GraphCall, PlainInterrupt
from bot.actions.publishing import Publication
from bot.actions.source import Source
from bot.actions.tool_call import ToolCall
from bot.approvals import lifecycle, receipts, records, submitting
from bot.approvals.request import Request
from bot.approvals.states import DECLINED, State
from bot.base.catalogue.wording import ENGLISH
from bot.base.json_schema import Schema
from bot.base.notifications import Notification, to_customer
from bot.base.people import Customer
from bot.base.thread import Thread
from bot.config.approvals import PUBLISH
from bot.config.schema import Config
from bot.conversations import conversations
from bot.orders.book import OrderBook
from bot.store import inbox, outbox, runs, texts
from bot.store.database import Tx
from bot.store.runs import Run
from bot.tools.own_tool import OwnTool
from bot.workflows import forms
from bot.workflows.interrupts import Answer, Ask, CantGoOn, Question
from graphs.desk.tools import problems_in
from graphs.refusal import Refusal
from graphs.review import version_in
from graphs.sign_off import Outcome

MOST_REQUESTS = 100
"""In one run, which a loop over a tool that needs nobody would otherwise never leave."""
KIND_OF_PAUSE: dict[str, type[Call]] = {"value": PlainInterrupt, "action": GraphCall, "tool": ToolCall}
EDITED_SINCE = "The requester has edited or deleted their message since the workflow read it."
SHOWN_CHARACTERS = 100_000
ENDED = (State.DONE, State.FAILED, *DECLINED)


class Post(BaseModel, extra="forbid"):
    text: str = Field(pattern=r"\S", max_length=40_000)


class Invalid(Exception):
    """A call that gets no card. The graph is told why, and may try again."""


class HeldBack(Exception):
    """The end of a run whose graph may not act on an approval. Its text is the reply."""


@dataclass
class Paused:
    tx: Tx
    config: Config
    tools: Mapping[str, OwnTool]
    in_graph: Mapping[str, Schema]
    """The schemas of the tools that the graph calls itself."""
    run: Run
    order_book: OrderBook
    owner: str | None
    """As in a `Source`."""
    made: list[Request] = field(default_factory=list)
    invalid: int = 0

    def answers(self, questions: Sequence[Question], instead_of_acting: str | None) -> dict[str, Any]:
        """Make any missing requests, and return what to resume with, by interrupt id.

        If there is nothing, the run rests until a request ends.
        """
        tx, thread = self.tx, self.run.thread
        ready, keys = {}, set[str]()
        for question in questions:
            asked = {self._key(question, place): ask for place, ask in enumerate(question.asks)}
            answers = [answer for key, ask in asked.items() if (answer := self._answer(key, ask))]
            keys |= asked.keys()
            if len(answers) == len(asked):
                if instead_of_acting and question.lets_the_graph_act(answers):
                    raise HeldBack(instead_of_acting)
                ready[question.id] = question.resume_with(answers)
        withdraw(tx, thread, self.order_book.customer.id, "The workflow no longer asks this.", but_for=keys)
        if any(isinstance(request, Publication) for request in self.made):
            withdraw_corrected_drafts(tx, thread, self.order_book.customer.id)
        made = [records.get(tx, request.id) for request in self.made if not request.automatic]
        if waiting := [request for request in made if request.state == State.WAITING]:
            tell_of(tx, self.config, thread, waiting)
        ready_since = tx.now if ready or len(waiting) < len(made) else None
        runs.change(tx, thread, is_moving=bool(ready), ready_since=ready_since, requests_made=self._count)
        return ready

    @property
    def _count(self) -> int:
        return self.run.requests_made + len(self.made) + self.invalid

    def _key(self, question: Question, place: int) -> str:
        """Make a key from an interrupt's id and what it asks: a rerun node may ask something else under that id."""
        ask = question.asks[place]
        asked = json.dumps([str(self.run.thread), question.id, place, ask.tool, ask.arguments], sort_keys=True)
        return hashlib.sha256(asked.encode()).hexdigest()[:32]

    def _answer(self, key: str, ask: Ask) -> Answer | None:
        if request := records.answering(self.tx, key):
            return _answer_from(self.tx, request) if request.state in ENDED else None
        if self._count >= MOST_REQUESTS:
            raise CantGoOn(f"it asked for approval more than {MOST_REQUESTS} times")
        try:
            self.made.append(self._submit(key, ask, self._read(ask)))
        except Invalid as problem:
            if ask.pause.kind != "tool" and "reject" not in ask.decisions:  # so the graph has no way to hear why
                raise CantGoOn(str(problem).rstrip(".")) from None
            self.invalid += 1
            why = str(problem)
            return Answer(
                Outcome(state="invalid", arguments=ask.arguments, result=why, reviewer=None, reason=why, stage="")
            )
        return None

    def _read(self, ask: Ask) -> call.Asked:
        """Return a call with its money, or raise `Invalid`."""
        arguments, schema = ask.arguments, self.in_graph.get(ask.tool, {})
        if ask.pause.kind == "tool":
            arguments, schema = self._checked(ask), self.tools[ask.tool].schema if ask.tool in self.tools else {}
        if isinstance(asked := call.read(self.config, ask.tool, arguments, schema, ask.pause), Refusal):
            raise Invalid(ENGLISH.refusal(asked))
        return asked

    def _checked(self, ask: Ask) -> dict[str, Any]:
        """Return a call's arguments as the tool will get them, or raise `Invalid`."""
        given = {
            name: self.tools[name].arguments for name in self.config.tools_of(ask.pause.workflow) if name in self.tools
        }
        models: dict[str, type[BaseModel]] = {**given, **({PUBLISH: Post} if self.config.review else {})}
        if ask.tool not in models:
            raise Invalid(f"This workflow hasn't been given a tool named {ask.tool}.")
        try:
            return models[ask.tool].model_validate(ask.arguments).model_dump(mode="json")
        except ValidationError as error:
            raise Invalid(f"That can't be sent for approval. {problems_in(error)}.") from None

    def _submit(self, key: str, ask: Ask, asked: call.Asked) -> Request:
        notes = {heading[:100]: text for heading, text in ask.notes.items() if text.strip()}
        shown = {
            "requested": json.dumps(asked.arguments, ensure_ascii=False),
            "notes": json.dumps(notes, ensure_ascii=False),
        }
        if max(map(len, shown.values())) > SHOWN_CHARACTERS:
            raise CantGoOn("it asked for approval on more text than approvers can be shown")
        review = self.config.review if (ask.pause.kind, ask.tool) == ("tool", PUBLISH) else None
        kind = Publication if review else KIND_OF_PAUSE[ask.pause.kind]
        edited = [EDITED_SINCE] if runs.is_edited(self.tx, self.run) else []
        source = Source(self.order_book, self.run.thread, (self.run.ts,), self.run.said, self.owner)
        particulars = {"version": ask.version, **({"publish_to": review.publish_to} if review else {})}
        terms = call.terms_for(self.tx, self.config, kind, source, asked, edited, **particulars)
        is_shown_already = forms.started(self.run) or (review and not edited)
        said = {} if is_shown_already else {"said": self.run.said[-submitting.CLAIM_CHARACTERS :]}
        request_id = submitting.id_for(self.tx, source.thread, self.run.ts, self._count, ask.tool, shown["requested"])
        columns = {"interrupt": key, **asked.columns, **source.columns}
        return submitting.submit(self.tx, kind, request_id, terms, shown | said, None, **columns)


def tell_of(tx: Tx, config: Config, thread: Thread, waiting: list[Request]) -> None:
    say = conversations.wording(tx, config, thread)
    parts: list[Notification] = [to_customer.Records(say.language, [request.status(say) for request in waiting])]
    parts += lifecycle.expectation(tx, say, [request for request in waiting if request.state == State.WAITING])
    parts += [to_customer.line(say, "message_waits")] if inbox.first_held(tx, thread) else []
    if undecided := [request for request in waiting if request.state == State.WAITING]:
        parts.append(to_customer.Buttons(say.language, thread, undecided[0].id, (to_customer.WITHDRAW,)))
    receipt = receipts.of(tx, thread, waiting[0].requester, waiting)
    outbox.tell_customer(tx, thread, waiting[0].requester, *parts, receipt=receipt)


def withdraw(tx: Tx, thread: Thread, owner: str, why: str, but_for: Collection[str] = ()) -> None:
    for request in records.undecided_in(tx, thread):
        if request.interrupt not in but_for:
            lifecycle.withdraw(tx, Customer(owner), request.id, why)


def drafts_replaced_by(tx: Tx, thread: Thread, messages: Collection[str]) -> list[Request]:
    """Return the drafts that wait in a thread, if one of these messages is a new version."""
    drafts = (request for request in records.undecided_in(tx, thread) if isinstance(request, Publication))
    return [draft for draft in drafts if any(version_in(text, publishing.text_of(tx, draft)) for text in messages)]


def withdraw_corrected_drafts(tx: Tx, thread: Thread, owner: str) -> None:
    for draft in drafts_replaced_by(tx, thread, [held.text for held in inbox.held(tx, thread)]):
        lifecycle.withdraw(tx, Customer(owner), draft.id, "The writer has sent a new version.")


def _answer_from(tx: Tx, request: Request) -> Answer:
    written, votes, reached = (
        texts.about(tx, request.id),
        records.votes_on(tx, request.id),
        records.approvals_of(tx, request.id),
    )
    decided = votes and request.state not in (State.EXPIRED, State.WITHDRAWN)
    reviewer = votes[-1].cast_by if decided else None
    outcome = Outcome(
        state=cast(Any, str(request.state)),
        arguments=json.loads(written["requested"]),
        result=written.get("result", ""),
        reviewer=reviewer,
        reason=written.get("rejected", ""),
        stage=(request.terms.stages[len(reached) - 1].name or f"stage {len(reached)}") if reached else "",
    )
    edited = outcome["arguments"] if request.terms.original else None
    return Answer(outcome, edited, json.loads(written.get("answer", "null")))
