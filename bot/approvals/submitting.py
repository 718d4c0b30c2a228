"""Making a request of any kind: its id, its frozen terms and its row."""

import hashlib
from collections.abc import Iterator, Mapping
from itertools import count, takewhile
from typing import Any

from sqlalchemy import insert

from bot.approvals import records
from bot.approvals.records import Kind
from bot.approvals.request import Request
from bot.approvals.states import DECLINED, State
from bot.approvals.terms import Terms
from bot.base.thread import Thread
from bot.store import audit, texts
from bot.store.database import Advance, Tx
from bot.store.tables import requests

# Ids are typed, so they avoid look-alikes. They are scattered, so that a typo is never another request.
ID_ALPHABET = "ABCDEFGHJKMNPQRSTVWXYZ23456789"
CLAIM_CHARACTERS = 1000

_ADD = insert(requests)


def id_for(tx: Tx, *cause: object) -> str:
    """Make a request's id from what caused it. A restored database that handles a message again gets the same one."""
    return next(id for id in _ids_for(cause) if not records.find(tx, id))


def made_before(tx: Tx, thread: Thread, *cause: object) -> Request | None:
    """Find the request already made for this cause. After a restore, it may have been recovered from Slack."""
    taken = takewhile(bool, (records.find(tx, id) for id in _ids_for((thread, *cause))))
    return next((request for request in taken if request and request.thread == thread), None)


def _ids_for(cause: tuple[object, ...]) -> Iterator[str]:
    """Yield the ids that a cause can have, since the first may by chance be another request's."""
    for attempt in count():
        digest = hashlib.sha256(" ".join(map(str, (attempt, *cause))).encode()).digest()
        yield "R-" + "".join(ID_ALPHABET[byte % len(ID_ALPHABET)] for byte in digest[:8])


def in_place_of(earlier: Request | None) -> dict[str, Any]:
    """Return the terms by which a request shows the comments and votes of the one that it replaces."""
    return {"replaces": earlier.id, "first_id": earlier.first_id} if earlier else {}


def replaced_call(tx: Tx, kind: type[Request], thread: Thread, tool: str) -> Request | None:
    latest = next((call for call in records.put_to_approvers(tx, kind, thread) if call.tool == tool), None)
    return latest if latest and latest.state in DECLINED else None


def submit(
    tx: Tx,
    kind: type[Kind],
    request_id: str,
    terms: Terms,
    written: Mapping[str, str],
    by: str | None = None,
    **columns: Any,
) -> Kind:
    """Store, audit and queue a new request. `by` is the approver who made it by amending another, if one did."""
    if "requested" in written:
        terms = terms.model_copy(update={"arguments_hash": hashlib.sha256(written["requested"].encode()).hexdigest()})
    tx.run(
        _ADD,
        id=request_id,
        kind=kind.kind,
        terms=terms.model_dump(mode="json", exclude_defaults=True),
        automatic=not terms.stages,
        state=State.WAITING if terms.stages else State.CLEARED,
        created_at=tx.now,
        cleared_at=None if terms.stages else tx.now,
        ready_since=tx.now,
        tries=0,
        **{"admins_at": [], "answers_due": 0} | columns,
    )
    tx.work.append(Advance(request_id))

    request = records.get_as(tx, kind, request_id)
    for name, text in written.items():
        texts.keep(tx, request_id, name, request.requester, text)
    detail: dict[str, Any] = {"tool": request.tool, "rules": terms.reasons}
    detail |= {"thread": str(request.thread), "words": request_id} if request.thread else request.logged
    detail |= {"in_place_of": terms.original.id} if terms.original else {}
    detail |= terms.audited | ({"account": request.account} if request.account else {})
    audit.record(tx, "requested", by or request.requester, request, None, **detail)
    return request
