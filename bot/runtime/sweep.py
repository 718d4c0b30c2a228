"""The sweep: act on the deadlines that have passed, and pick up whatever was left unfinished."""

import asyncio
from datetime import timedelta

import structlog

from bot.actions import digest, unknown
from bot.approvals import deadlines, records
from bot.approvals.team import Teams
from bot.config.schema import Config
from bot.conversations import alerts, gaps
from bot.jobs.queue import JobQueue
from bot.store import bookmarks, flags, inbox, outbox, runs
from bot.store.database import Database, Tx, Work

log = structlog.get_logger()

DEADLINES_PER_SWEEP = 200
"""After an outage, the rest wait a second, so that clicks get their turn at the database."""
CATCH_UP_EVERY = timedelta(minutes=55)
FOLLOWED_AT_ONCE = 5
"""Well within a payment service's rate limit."""


async def sweep(db: Database, config: Config, teams: Teams, jobs: JobQueue) -> None:
    requests, due_alerts, unsettled, digest_is_due, unfinished = await db.read(_look, config)
    await jobs.offer(unfinished)
    steps = {request_id: teams.run(deadlines.enforce, request_id) for request_id in requests}
    steps |= {f"alert {alert_id}": db.run(alerts.enforce, config, alert_id) for alert_id in due_alerts}
    steps |= {f"unknown {request_id}": db.run(unknown.remind, config, request_id) for request_id in unsettled}
    if digest_is_due:
        steps["digest"] = db.run(digest.send_if_due, config)
    results = await asyncio.gather(*steps.values(), return_exceptions=True)
    for subject, result in zip(steps, results, strict=True):
        if isinstance(result, Exception):
            log.error("deadline_failed", of=subject, exc_info=result)


def _look(tx: Tx, config: Config) -> tuple[list[str], list[int], list[str], bool, list[Work]]:
    return (
        records.due(tx, DEADLINES_PER_SWEEP),
        alerts.due(tx, DEADLINES_PER_SWEEP),
        records.unknown_and_due(tx, DEADLINES_PER_SWEEP),
        digest.is_due(tx, config),
        [
            *outbox.unfinished(tx),
            *records.to_follow(tx, FOLLOWED_AT_ONCE),
            *records.unfinished(tx),
            *runs.unfinished(tx),
            *inbox.unfinished(tx),
            *bookmarks.unfinished(tx),
        ],
    )


def tidy(tx: Tx) -> None:
    inbox.forget_old(tx)
    flags.forget_old(tx)
    gaps.forget_old(tx)
    # Events can be lost with no break in the connection, and over HTTP there is no connection to break.
    if flags.first_in(tx, CATCH_UP_EVERY, "catch up"):
        bookmarks.fall_behind(tx)
