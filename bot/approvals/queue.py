"""What is waiting, the nearest deadline first."""

from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from sqlalchemy import ColumnElement, Text, exists, func, or_, select, type_coerce

from bot.approvals import decisions, records
from bot.approvals.records import Approval
from bot.approvals.request import Request
from bot.approvals.team import Team
from bot.store.database import Tx
from bot.store.tables import approvals, requests, votes

MOST_CHECKED = 100

_IS_OPEN = approvals.c.due_at.is_not(None)
_BY_DEADLINE = select(approvals).where(_IS_OPEN).order_by(approvals.c.expires_at)


class Item(NamedTuple):
    request: Request
    approval: Approval


class Queue(NamedTuple):
    total: int
    first: list[Item]


def count(tx: Tx) -> int:
    return int(tx.value(select(func.count()).where(_IS_OPEN)))


def everything(tx: Tx, most: int) -> Queue:
    first = [Item(records.get(tx, a.request_id), a) for a in tx.all(Approval, _BY_DEADLINE.limit(most))]
    return Queue(count(tx), first)


def to_decide(tx: Tx, team: Team, user: str, most: int) -> Queue:
    """Return what this user may decide, also as a deputy. The query narrows it, and the usual check decides."""
    people = [person for person in (user, *team.stands_in_for(user)) if person not in team.config.approvals.barred]
    if not people:
        return Queue(0, [])
    voters, same_request = type_coerce(approvals.c.voters, Text), approvals.c.request_id

    def has_voted(person: str) -> ColumnElement[bool]:
        return exists().where(
            votes.c.request_id == same_request, (votes.c.voter == person) | (votes.c.cast_by == person)
        )

    def is_before(person: str) -> ColumnElement[bool]:
        is_named = or_(*(voters.contains(f" {name} ") for name in team.roster.names_of(person)))
        is_theirs = same_request.in_(select(requests.c.id).where(requests.c.requester.in_([person, user])))
        return is_named & ~is_theirs & ~has_voted(person)

    mine = or_(*map(is_before, people)) & ~has_voted(user)

    def checked() -> Iterator[Item]:
        for approval in tx.all(Approval, _BY_DEADLINE.where(mine).limit(MOST_CHECKED)):
            request = records.get(tx, approval.request_id)
            if isinstance(decisions.check(tx, team, user, request, approval, to_approve=False), decisions.Ballot):
                yield Item(request, approval)

    first = list(islice(checked(), most))
    total = tx.value(select(func.count()).where(_IS_OPEN, mine)) if len(first) == most else len(first)
    return Queue(total, first)
