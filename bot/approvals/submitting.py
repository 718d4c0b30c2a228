"""Making a request of any kind: its id, its frozen terms and its row."""

import hashlib
from collections.abc import Iterator, Mapping
from itertools import count, takewhile
from typing import Any

from sqlalchemy import insert

from bot.approvals import policies, records, terms
from bot.approvals.request import Request
from bot.approvals.states import DECLINED, State
from bot.base.thread import Thread
from bot.config.schema import Config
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


def replaced_call(tx: Tx, kind: type[Request], thread: Thread, requester: str, tool: str) -> Request | None:
    latest = next((call for call in records.put_to_approvers(tx, kind, thread, requester) if call.tool == tool), None)
    return latest if latest and latest.state in DECLINED else None


def submit(
    tx: Tx,
    kind: type[Request],
    request_id: str,
    frozen: terms.Terms,
    written: Mapping[str, str],
    by: str | None = None,
    **columns: Any,
) -> Request:
    """Store, audit and queue a new request. `by` is the approver who made it by amending another, if one did."""
    tx.run(
        _ADD,
        id=request_id,
        kind=kind.kind,
        terms=frozen.model_dump(mode="json", exclude_defaults=True),
        automatic=not frozen.stages,
        state=State.WAITING if frozen.stages else State.CLEARED,
        created_at=tx.now,
        ready_since=tx.now,
        tries=0,
        **{"admins_at": [], "answers_due": 0} | columns,
    )
    tx.work.append(Advance(request_id))

    request = records.get(tx, request_id)
    for name, text in written.items():
        texts.keep(tx, request_id, name, request.requester, text)
    detail: dict[str, Any] = {"tool": request.tool, "rules": frozen.reasons}
    detail |= {"thread": str(request.thread), "words": request_id} if request.thread else {"changes": frozen.changes}
    detail |= {"in_place_of": frozen.original.id} if frozen.original else {}
    detail |= frozen.audited
    audit.record(tx, "requested", by or request.requester, request, None, **detail)
    return request


def freeze(config: Config, ruling: policies.Ruling, **particulars: Any) -> terms.Terms:
    if not ruling.stages:
        return terms.Terms(reasons=ruling.reasons, **particulars)
    policy, timing = ruling.policy, config.timing(ruling.policy)
    return terms.Terms(
        policy=policy and (policy.name or f"{policy.tool} if {policy.when[:60]}".removesuffix(" if true")),
        stages=tuple(terms.Stage(**stage.model_dump()) for stage in ruling.stages),
        reasons=ruling.reasons,
        remind_after=timing.remind_after,
        ladder=tuple(terms.Rung(after=rung.after, to=rung.to) for rung in timing.ladder),
        expire_after=timing.expire_after,
        hours=config.hours,
        **particulars,
    )
