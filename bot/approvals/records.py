"""Reading and storing requests, their approvals (one for each stage reached) and their votes."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import lru_cache, partial
from typing import Any, Literal, TypeVar

from sqlalchemy import Text, and_, bindparam, cast, insert, or_, select, text, type_coerce, update

from bot.approvals.request import Request
from bot.approvals.states import State
from bot.approvals.terms import Terms
from bot.base.thread import Thread
from bot.store.backend import Statement
from bot.store.database import Advance, Follow, Tx
from bot.store.tables import approvals, requests, votes

Kind = TypeVar("Kind", bound=Request)
Ending = Literal["approved", "rejected", "expired", "lowered", "edited", "withdrawn", "recovered"]


@dataclass(frozen=True)
class Approval:
    request_id: str
    stage: int
    label: str
    voters: tuple[str, ...]
    expires_at: datetime
    state: Literal["open"] | Ending = "open"
    card_channel: str | None = None
    card_ts: str | None = None
    rungs_climbed: int = 0
    reminded: bool = False
    shown: bool = False
    asked_at: datetime | None = None
    running_since: datetime | None = None
    time_used: timedelta = timedelta(0)
    """Before `running_since`."""
    time_stopped: timedelta = timedelta(0)
    """Before `asked_at`."""
    due_at: datetime | None = None
    ended_at: datetime | None = None


@dataclass(frozen=True)
class Vote:
    voter: str
    cast_by: str
    stage: int
    approved: bool
    cast_at: datetime


REQUESTS = select(*(cast(c, Text).label("terms") if c.name == "terms" else c for c in requests.c))
_REQUEST = REQUESTS.where(requests.c.id == bindparam("id"))
IS_THEIRS = or_(
    requests.c.account == bindparam("party"),
    and_(requests.c.requester == bindparam("party"), requests.c.account.is_(None), requests.c.thread.is_not(None)),
)
"""What someone asked for an account is that account's, and nothing to them outside its channels."""
_NEWEST_FIRST = REQUESTS.order_by(requests.c.created_at.desc()).limit(bindparam("most"))
_LATEST = _NEWEST_FIRST.where(IS_THEIRS)
_LATEST_IN_THREAD = _NEWEST_FIRST.where(requests.c.thread == bindparam("thread"))
_PUT_TO_APPROVERS = _LATEST_IN_THREAD.where(requests.c.kind == bindparam("kind"), ~requests.c.automatic)
_PAYING_CALLS = _LATEST_IN_THREAD.where(requests.c.amount.is_not(None), requests.c.order_id.is_(None))
# Spelt out, so that the planner sees that the partial indexes apply.
_WAITING = REQUESTS.where(text("state = 'waiting'")).order_by(requests.c.created_at)
_WAITING_FOR = _WAITING.where(IS_THEIRS)
_WAITING_IN_THREAD = _WAITING.where(requests.c.thread == bindparam("thread"))
_WAITING_BY_COMMAND = _WAITING.where(requests.c.thread.is_(None))
_WAITING_IN_CHANNEL = _WAITING.where(type_coerce(requests.c.thread, Text).startswith(bindparam("prefix")))
_ASKED = REQUESTS.where(text("answers_due > 0"))
_ASKED_OF, _ASKED_IN = (_ASKED.where(requests.c[name] == bindparam(name)) for name in ("requester", "thread"))
_ANSWERING = REQUESTS.where(requests.c.interrupt == bindparam("interrupt"))
_UNKNOWN = REQUESTS.where(requests.c.remind_at.is_not(None)).order_by(requests.c.remind_at).limit(bindparam("most"))
_UNKNOWN_IN = REQUESTS.where(requests.c.remind_at.is_not(None), requests.c.thread == bindparam("thread"))
_UNKNOWN_DUE = _UNKNOWN.with_only_columns(requests.c.id).where(requests.c.remind_at <= bindparam("now"))
_CHANGE_REQUEST = update(requests).where(requests.c.id == bindparam("request"))
_READY = select(requests.c.id.label("request_id")).where(requests.c.ready_since.is_not(None))
_TO_FOLLOW = (
    select(requests.c.id.label("request_id"))
    .where(requests.c.follow_at <= bindparam("now"))
    .order_by(requests.c.follow_at)
    .limit(bindparam("most"))
)
_APPROVALS = select(approvals).where(approvals.c.request_id == bindparam("id")).order_by(approvals.c.stage)
_CHANGE_APPROVAL = update(approvals).where(
    approvals.c.request_id == bindparam("request"), approvals.c.stage == bindparam("at_stage")
)
_OPEN = select(approvals.c.request_id).where(approvals.c.due_at.is_not(None))
_OPEN_APPROVALS = _OPEN.with_only_columns(approvals)
_DUE = _OPEN.where(approvals.c.due_at <= bindparam("now")).order_by(approvals.c.due_at).limit(bindparam("most"))
_ADD_APPROVAL, _ADD_VOTE = insert(approvals), insert(votes)
_VOTES = (
    select(*votes.c["voter", "cast_by", "stage", "approved", "cast_at"])
    .where(votes.c.request_id == bindparam("id"))
    .order_by(votes.c.cast_at)
)


@lru_cache(256)
def _terms_from(terms_type: type[Terms], stored: str) -> Terms:
    """Parse stored terms. They are cached: they never change, and a request is read a dozen times on its way."""
    return terms_type.model_validate_json(stored)


def from_row(tx: Tx, /, kind: str, terms: str, **columns: Any) -> Request:
    request: Request = tx.kinds[kind].from_row(columns | {"terms": _terms_from(tx.kinds[kind].terms_type, terms)})
    return request


def _select(tx: Tx, statement: Statement, /, **values: Any) -> list[Request]:
    return tx.all(partial(from_row, tx), statement, **values)


def find(tx: Tx, request_id: str) -> Request | None:
    return next(iter(_select(tx, _REQUEST, id=request_id)), None)


def get(tx: Tx, request_id: str) -> Request:
    return _select(tx, _REQUEST, id=request_id)[0]


def get_as(tx: Tx, kind: type[Kind], request_id: str) -> Kind:
    """Return a request whose kind the caller knows."""
    request = get(tx, request_id)
    assert isinstance(request, kind)
    return request


def put_to_approvers(tx: Tx, kind: type[Request], thread: Thread) -> list[Request]:
    """Return a thread's latest requests of one kind that needed approval, the newest first."""
    return _select(tx, _PUT_TO_APPROVERS, kind=kind.kind, thread=thread, most=5)


def paying_calls(tx: Tx, thread: Thread) -> list[Request]:
    """Return a thread's latest requests for money other than refunds, the oldest first."""
    return _select(tx, _PAYING_CALLS, thread=thread, most=6)[::-1]


def latest_in(tx: Tx, thread: Thread) -> list[Request]:
    """Return a thread's latest requests of any kind, the newest first."""
    return _select(tx, _LATEST_IN_THREAD, thread=thread, most=100)


def replaced_by(tx: Tx, request: Request, most: int) -> list[Request]:
    """Return the requests whose place this one has taken, the latest first."""
    earlier = list[Request]()
    while len(earlier) < most and request.terms.replaces:
        earlier.append(request := get(tx, request.terms.replaces))
    return earlier


def current_id(tx: Tx, party: str, request_id: str) -> str:
    """Return the id of the customer's waiting request that this one was changed into, or else this id."""
    for waiting in waiting_for(tx, party):
        request = waiting
        # A change ends one request as it makes the next. One that was asked for afresh is made later.
        while request.terms.replaces and (old := get(tx, request.terms.replaces)).ended_at == request.created_at:
            if (request := old).id == request_id:
                return waiting.id
    return request_id


def latest_of(tx: Tx, party: str, most: int) -> list[Request]:
    """Return a customer's or an account's latest requests in any thread, the newest first."""
    return _select(tx, _LATEST, party=party, most=most)


def waiting_for(tx: Tx, party: str) -> list[Request]:
    return _select(tx, _WAITING_FOR, party=party)


def waiting_in_channel(tx: Tx, channel: str) -> list[Request]:
    return _select(tx, _WAITING_IN_CHANNEL, prefix=f"{channel}:")


def undecided_in(tx: Tx, thread: Thread) -> list[Request]:
    """Return a thread's requests that can still be withdrawn."""
    return [request for request in _select(tx, _WAITING_IN_THREAD, thread=thread) if is_undecided(tx, request)]


def holding_up(tx: Tx, thread: Thread) -> list[Request]:
    """Return the requests of a workflow's thread that wait for a person to decide or settle them."""
    return undecided_in(tx, thread) + _select(tx, _UNKNOWN_IN, thread=thread)


def answering(tx: Tx, interrupt: str) -> Request | None:
    return next(iter(_select(tx, _ANSWERING, interrupt=interrupt)), None)


def unknown(tx: Tx, most: int) -> list[Request]:
    return _select(tx, _UNKNOWN, most=most)


def unknown_and_due(tx: Tx, most: int) -> list[str]:
    return tx.column(_UNKNOWN_DUE, most=most, now=tx.now)


def waiting_by_command(tx: Tx) -> list[Request]:
    return _select(tx, _WAITING_BY_COMMAND)


def asked_of(tx: Tx, customer: str) -> list[Request]:
    """Return the requests on which an approver has put a question to this customer."""
    return _select(tx, _ASKED_OF, requester=customer)


def asked_in(tx: Tx, thread: Thread) -> list[Request]:
    return _select(tx, _ASKED_IN, thread=thread)


def is_undecided(tx: Tx, request: Request) -> bool:
    """Tell whether a request is still to be decided. It stays `waiting` until its graph acts on the last vote."""
    states = [approval.state for approval in approvals_of(tx, request.id)]
    passed = states.count("approved")
    return request.state == State.WAITING and passed < len(request.terms.stages) and states[passed:] in ([], ["open"])


def mark_decided(tx: Tx, request: Request, is_approved: bool) -> None:
    since = (request.terms.original or request).created_at
    decided_in = request.terms.hours.between(since, tx.now)
    change_request(tx, request.id, decided_in=decided_in, cleared_at=tx.now if is_approved else None)


def change_request(tx: Tx, /, request_id: str, **columns: Any) -> None:
    assert "state" not in columns, "only the lifecycle changes that"
    tx.run(_CHANGE_REQUEST, request=request_id, **columns)


def make_ready(tx: Tx, request_id: str) -> None:
    """Note that a request's action graph has something to do."""
    change_request(tx, request_id, ready_since=tx.now)
    tx.work.append(Advance(request_id))


def unfinished(tx: Tx) -> list[Advance]:
    return tx.all(Advance, _READY)


def to_follow(tx: Tx, most: int) -> list[Follow]:
    return tx.all(Follow, _TO_FOLLOW, now=tx.now, most=most)


def require_approval(tx: Tx, request: Request) -> None:
    """Raise unless every stage is approved. The stored decisions count, not the path that a graph took here."""
    if [approval.state for approval in approvals_of(tx, request.id)] != ["approved"] * len(request.terms.stages):
        raise RuntimeError(f"{request.id} was about to run without its approvals")


def approvals_of(tx: Tx, request_id: str) -> list[Approval]:
    """Return a request's approvals in order, so that a stage's number is its place in the list."""
    return tx.all(Approval, _APPROVALS, id=request_id)


def add_approval(tx: Tx, approval: Approval) -> None:
    tx.run(_ADD_APPROVAL, **vars(approval))


def change_approval(tx: Tx, approval: Approval, **columns: Any) -> None:
    tx.run(_CHANGE_APPROVAL, request=approval.request_id, at_stage=approval.stage, **columns)


def end_approval(tx: Tx, approval: Approval, ending: Ending) -> None:
    """Store a stage's decision, for the action graph to resume with."""
    change_approval(tx, approval, state=ending, due_at=None, ended_at=tx.now)
    make_ready(tx, approval.request_id)


def pass_stage(tx: Tx, request: Request, approval: Approval) -> None:
    end_approval(tx, approval, "approved")
    if approval.stage + 1 == len(request.terms.stages):
        mark_decided(tx, request, is_approved=True)


def with_open_stage(tx: Tx) -> list[str]:
    return tx.column(_OPEN)


def open_approvals(tx: Tx) -> list[Approval]:
    return tx.all(Approval, _OPEN_APPROVALS)


def due(tx: Tx, most: int) -> list[str]:
    return tx.column(_DUE, most=most, now=tx.now)


def votes_on(tx: Tx, request_id: str) -> list[Vote]:
    return tx.all(Vote, _VOTES, id=request_id)


def add_vote(tx: Tx, request: Request, vote: Vote) -> None:
    tx.run(_ADD_VOTE, request_id=request.id, **vars(vote))
