"""The sweep: act on the deadlines that have passed, and pick up whatever was left unfinished."""

import asyncio

import structlog

from bot.approvals import deadlines, records
from bot.runtime.lanes import Lanes
from bot.store import inbox, notices, outbox
from bot.store.database import Database, Tx, Work

log = structlog.get_logger()

DEADLINES_PER_SWEEP = 200
"""After an outage, the rest wait a second, so that clicks get their turn at the database."""


async def sweep(db: Database, lanes: Lanes) -> None:
    due, unfinished = await db.read(_look)
    for work in unfinished:
        lanes.offer(work)
    results = await asyncio.gather(
        *(db.run(deadlines.enforce, request_id) for request_id in due), return_exceptions=True
    )
    for request_id, result in zip(due, results, strict=True):
        if isinstance(result, Exception):
            log.error("deadline_failed", request_id=request_id, exc_info=result)


def _look(tx: Tx) -> tuple[list[str], list[Work]]:
    due = [approval.request_id for approval in records.due_approvals(tx, DEADLINES_PER_SWEEP)]
    return due, [*outbox.unfinished(tx), *records.unfinished(tx), *inbox.unfinished(tx)]


def tidy(tx: Tx) -> None:
    inbox.forget_old(tx)
    notices.forget_old(tx)
