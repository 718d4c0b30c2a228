"""A request, its approvals (one for each stage that it has reached) and their votes."""

from dataclasses import dataclass
from datetime import datetime
from decimal import Decimal
from typing import Any, Literal

from sqlalchemy import bindparam, func, select, update

from bot.approvals.terms import Terms
from bot.catalogue.wording import Wording
from bot.orders.ledger import Refund, State
from bot.slack.customer_messages import refund_status
from bot.store.columns import Thread
from bot.store.database import Advance, Tx
from bot.store.tables import approvals, requests, votes

Ending = Literal["approved", "rejected", "expired"]


@dataclass(frozen=True)
class Request:
    id: str
    tool: str
    refund: Refund | None
    """None if it is for one of the team's own tools, whose arguments are kept with people's words."""
    thread: Thread
    requester: str
    email: str | None
    terms: Terms
    automatic: bool
    state: State
    result: str | None
    created_at: datetime
    ended_at: datetime | None
    ready_since: datetime | None

    @property
    def subject(self) -> str:
        return f"{self.refund.shown_amount} on order {self.refund.order_id}" if self.refund else self.tool

    @property
    def title(self) -> str:
        return f"{'Refund' if self.refund else 'Run'} {self.subject}"

    def status(self, say: Wording) -> str:
        """For the customer."""
        if self.refund:
            return refund_status(say, self.refund)
        state = State.WAITING if self.state in (State.CLEARED, State.RUNNING) else self.state
        return say(f"call_{state}", action=self.tool.replace("_", " "), id=self.id)


@dataclass(frozen=True)
class Approval:
    request_id: str
    stage: int
    state: Literal["open"] | Ending
    card_channel: str | None
    card_ts: str | None
    rungs_climbed: int
    clock_running: bool
    due_at: datetime | None


@dataclass(frozen=True)
class Vote:
    voter: str
    stage: int
    approved: bool
    cast_at: datetime


_REQUEST = select(requests).where(requests.c.id == bindparam("id"))
_CALLS = (
    select(requests)
    .where(requests.c.requester == bindparam("requester"), requests.c.thread == bindparam("thread"))
    .where(requests.c.order_id.is_(None), ~requests.c.automatic)
    .order_by(requests.c.created_at.desc())
    .limit(5)
)
_CHANGE_REQUEST = update(requests).where(requests.c.id == bindparam("request"))
_READY = select(requests.c.id.label("request_id")).where(requests.c.ready_since.is_not(None))
_APPROVALS = select(approvals).where(approvals.c.request_id == bindparam("id")).order_by(approvals.c.stage)
_CHANGE_APPROVAL = update(approvals).where(
    approvals.c.request_id == bindparam("request"), approvals.c.stage == bindparam("at_stage")
)
_OPEN = select(approvals).where(approvals.c.due_at.is_not(None)).order_by(approvals.c.due_at).limit(bindparam("most"))
_DUE = _OPEN.where(approvals.c.due_at <= bindparam("now"))
_VOTES = (
    select(*votes.c["voter", "stage", "approved", "cast_at"])
    .where(votes.c.request_id == bindparam("id"))
    .order_by(votes.c.cast_at)
)


def _request(terms: dict[str, Any], order_id: str | None, amount: Decimal, currency: str, **columns: Any) -> Request:
    shared = {name: columns[name] for name in ("id", "state", "created_at", "ended_at")}
    refund = Refund(order_id=order_id, amount=amount, currency=currency, **shared) if order_id else None
    return Request(refund=refund, terms=Terms.model_validate(terms), **columns)


def find(tx: Tx, request_id: str) -> Request | None:
    return tx.first(_request, _REQUEST, id=request_id)


def get(tx: Tx, request_id: str) -> Request:
    return tx.all(_request, _REQUEST, id=request_id)[0]


def calls_in(tx: Tx, thread: Thread, requester: str) -> list[Request]:
    """The latest calls of the team's own tools that needed sign-off."""
    return tx.all(_request, _CALLS, thread=thread, requester=requester)


def change_request(tx: Tx, /, request_id: str, **columns: Any) -> None:
    tx.run(_CHANGE_REQUEST, request=request_id, **columns)


def unfinished(tx: Tx) -> list[Advance]:
    return tx.all(Advance, _READY)


def approvals_of(tx: Tx, request_id: str) -> list[Approval]:
    """In the order of the stages, so that a stage's number is its place in the list."""
    return tx.all(Approval, _APPROVALS, id=request_id)


def change_approval(tx: Tx, approval: Approval, **columns: Any) -> None:
    tx.run(_CHANGE_APPROVAL, request=approval.request_id, at_stage=approval.stage, **columns)


def end_approval(tx: Tx, approval: Approval, ending: Ending) -> None:
    """Store a stage's decision, for the action graph to resume with."""
    change_approval(tx, approval, state=ending, due_at=None)
    change_request(tx, approval.request_id, ready_since=tx.now)
    tx.work.append(Advance(approval.request_id))


def open_approvals(tx: Tx, most: int) -> list[Approval]:
    """Those with the nearest deadline first."""
    return tx.all(Approval, _OPEN, most=most)


def count_open(tx: Tx) -> int:
    return int(tx.run(select(func.count()).where(approvals.c.due_at.is_not(None))).scalar_one())


def due_approvals(tx: Tx, most: int) -> list[Approval]:
    return tx.all(Approval, _DUE, most=most, now=tx.now)


def votes_on(tx: Tx, request_id: str) -> list[Vote]:
    return tx.all(Vote, _VOTES, id=request_id)


def voters_for(request: Request, approval: Approval) -> list[str]:
    """The users and groups who may decide now. Escalation adds to them and takes nobody away."""
    escalated = (name for rung in request.terms.ladder[: approval.rungs_climbed] for name in rung.to)
    return list(dict.fromkeys([*request.terms.stages[approval.stage].approvers, *escalated]))
