"""A running bot, and what its scheduler has it do."""

import asyncio
from dataclasses import dataclass
from datetime import timedelta

import structlog

from bot.actions import digest, unknown
from bot.approvals import deadlines, records
from bot.approvals.team import Teams
from bot.config.live import LiveConfig
from bot.config.schema import Config
from bot.conversations import alerts, gaps, sla, tickets, waits
from bot.jobs.queue import JobQueue
from bot.runtime.health import Health
from bot.runtime.reload import Reloader
from bot.runtime.resources import Resources
from bot.slack.audience import Audience
from bot.slack.client import Connection
from bot.store import bookmarks, erasing, flags, inbox, names, outbox, runs
from bot.store.backend import Unavailable
from bot.store.database import Database, Tx, Work

log = structlog.get_logger()


DEADLINES_PER_SWEEP = 200
"""After an outage, the rest wait a second, so that clicks get their turn at the database."""
CATCH_UP_EVERY = timedelta(minutes=55)
FOLLOWED_AT_ONCE = 5
"""Well within a payment service's rate limit."""


@dataclass
class Bot:
    db: Database
    live: LiveConfig
    teams: Teams
    jobs: JobQueue
    resources: Resources
    reloader: Reloader
    health: Health
    connection: Connection
    audience: Audience
    _caught_up_on: object = None

    async def sweep(self) -> None:
        """Act on the deadlines that have passed, and pick up whatever was left unfinished."""
        try:
            if (connection := await self.connection()) not in (None, self._caught_up_on):
                await self.audience.forget()
                await self.db.run(bookmarks.fall_behind)
                self._caught_up_on = connection
            if self.db.backend.is_shared:  # another replica may have taken a command that changes the config
                await self.db.read(self.live.refresh)
            await self._act_on_what_is_due(self.live.current)
            self.health.swept_at = self.db.clock()
        except Unavailable as error:
            log.warning("sweep_put_off", cause=repr(error))

    async def _act_on_what_is_due(self, config: Config) -> None:
        requests, due_alerts, due_waits, unsettled, digest_is_due, unfinished = await self.db.read(_look, config)
        await self.jobs.offer(unfinished)
        steps = {request_id: self.teams.run(deadlines.enforce, request_id) for request_id in requests}
        steps |= {f"alert {alert_id}": self.db.run(alerts.enforce, config, alert_id) for alert_id in due_alerts}
        steps |= {f"wait {wait_id}": self.db.run(sla.enforce, config, wait_id) for wait_id in due_waits}
        steps |= {f"unknown {request_id}": self.db.run(unknown.remind, config, request_id) for request_id in unsettled}
        if digest_is_due:
            steps["digest"] = self.db.run(digest.send_if_due, config)
        for subject, result in zip(steps, await asyncio.gather(*steps.values(), return_exceptions=True), strict=True):
            if isinstance(result, Exception):
                log.error("deadline_failed", of=subject, exc_info=result)

    async def tidy(self) -> None:
        await self.db.run(_forget_old)
        while await self.db.run(erasing.expire_some, self.live.current.retention.conversations):
            pass


def _look(tx: Tx, config: Config) -> tuple[list[str], list[int], list[int], list[str], bool, list[Work]]:
    return (
        records.due(tx, DEADLINES_PER_SWEEP),
        alerts.due(tx, DEADLINES_PER_SWEEP),
        waits.due(tx, DEADLINES_PER_SWEEP),
        records.unknown_and_due(tx, DEADLINES_PER_SWEEP),
        digest.is_due(tx, config),
        [
            *outbox.unfinished(tx),
            *records.to_follow(tx, FOLLOWED_AT_ONCE),
            *records.unfinished(tx),
            *runs.unfinished(tx),
            *inbox.unfinished(tx),
            *bookmarks.unfinished(tx),
            *names.unfinished(tx),
            *tickets.unfinished(tx),
        ],
    )


def _forget_old(tx: Tx) -> None:
    inbox.forget_old(tx)
    flags.forget_old(tx)
    gaps.forget_old(tx)
    # Events can be lost with no break in the connection, and over HTTP there is no connection to break.
    if flags.first_in(tx, CATCH_UP_EVERY, "catch up"):
        bookmarks.fall_behind(tx)
