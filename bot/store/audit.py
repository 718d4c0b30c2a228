"""The audit log. Rows hold ids, amounts and decisions, and never anybody's words.

Each row's hash covers the row and the hash before it, so the latest hash stands for the whole log.
"""

import hashlib
import json
from collections.abc import Iterator, Sequence
from datetime import datetime
from typing import Any, NamedTuple, Protocol

from sqlalchemy import Text, case, cast, column, func, insert, or_, select, table

from bot.base import money
from bot.base.errors import SignoffError
from bot.base.money import Money
from bot.store.columns import stored_amount, stored_instant
from bot.store.database import Tx
from bot.store.tables import audit, audit_head, requests, texts

HASHED = ("id", "at", "event", "actor", "request_id", "order_id", "amount", "currency", "detail")
FIELDS = (*HASHED, "hash")

# With no column types, so that what is hashed is exactly what is stored.
_STORED = table("audit", *map(column, FIELDS))
_ADD = insert(_STORED)
_AS_STORED = select(*(cast(c, Text) if c.name == "detail" else c for c in _STORED.c)).order_by(_STORED.c.id)
_HEAD = select(audit_head)


class Head(NamedTuple):
    id: int
    hash: bytes


class Subject(Protocol):
    @property
    def id(self) -> str: ...
    @property
    def money(self) -> Money | None: ...
    @property
    def order_id(self) -> str | None: ...


def record(
    tx: Tx, /, event: str, actor: str | None, request: Subject | None = None, order_id: str | None = None, **detail: Any
) -> None:
    """Append an event. `actor` is a Slack user, or None for Signoff. `order_id` is for one with no request."""
    money, last = request.money if request else None, head(tx)
    row = (
        last.id + 1,
        stored_instant(tx.now),
        event,
        actor,
        request and request.id,
        request.order_id if request else order_id,
        stored_amount(money.amount) if money else None,
        money and money.currency,
        json.dumps(detail, separators=(",", ":")),
    )
    tx.run(_ADD, **dict(zip(HASHED, row, strict=True)), hash=_chain(last.hash, row))


def head(tx: Tx) -> Head:
    return tx.all(Head, _HEAD)[0]


def mark(tx: Tx) -> str:
    """Name the log's present end. A database that lacks this row is from before now."""
    last = head(tx)
    return f"{last.id}:{last.hash.hex()[:12]}"


def has(tx: Tx, marked: str) -> bool:
    row, _, start = marked.partition(":")
    return bool((tx.value(select(audit.c.hash).where(audit.c.id == int(row))) or b"").hex()[:12] == start)


def _chain(previous: bytes, row: Sequence[object]) -> bytes:
    return hashlib.sha256(previous + json.dumps(row, separators=(",", ":"), default=repr).encode()).digest()


def verify(tx: Tx, known: bytes | None = None) -> Head:
    """Return the log's head, or raise if the log has been changed. `known` is an earlier hash, from a digest."""
    last, has_known = Head(0, b""), known is None
    for *row, stored in tx.stream(_AS_STORED):
        if row[0] != last.id + 1:
            raise SignoffError(f"The audit log has been changed: row {last.id + 1} is missing.")
        last = Head(row[0], _chain(last.hash, row))
        if stored != last.hash:
            raise SignoffError(f"The audit log has been changed: row {last.id} doesn't match its hash.")
        has_known = has_known or last.hash == known
    if tx.all(Head, _HEAD) != [last]:
        raise SignoffError(f"The audit log has been changed: it didn't end at row {last.id}.")
    if not has_known:
        raise SignoffError("No row has that hash. If you copied it whole from a digest, the log has been rewritten.")
    return last


class Filter(NamedTuple):
    since: datetime | None = None
    before: datetime | None = None
    person: str | None = None
    order_id: str | None = None
    request_id: str | None = None


EVERYTHING = Filter()


def export(tx: Tx, with_words: bool = False, only: Filter = EVERYTHING) -> Iterator[dict[str, Any]]:
    """Yield the log's rows, oldest first.

    A row points to words by naming their subject in `words`. Their kind is its event, or a comment.
    """
    rows = select(audit).order_by(audit.c.id)
    if only.since:
        rows = rows.where(audit.c.at >= only.since)
    if only.before:
        rows = rows.where(audit.c.at < only.before)
    if only.person:  # what they did, what names them, and what came of their requests
        theirs = audit.c.request_id.in_(select(requests.c.id).where(requests.c.requester == only.person))
        named = cast(audit.c.detail, Text).regexp_match(rf"\W{only.person}\W")  # PostgreSQL's \b is a backspace
        rows = rows.where(or_(audit.c.actor == only.person, theirs, named))
    if only.order_id:
        rows = rows.where(func.lower(func.ltrim(audit.c.order_id, "# ")) == func.lower(only.order_id.lstrip("# ")))
    if only.request_id:
        rows = rows.where(audit.c.request_id == only.request_id)
    if with_words:
        kind = case((audit.c.event == "approved", "commented"), else_=audit.c.event)
        pointed_to = (texts.c.subject == audit.c.detail["words"].as_string()) & (texts.c.kind == kind)
        rows = rows.add_columns(texts.c.text).outerjoin(texts, pointed_to)
    for row in tx.stream(rows).mappings():
        yield {**row, "amount": row.amount and money.plain(row.amount, row.currency), "hash": row.hash.hex()}
