"""/healthz, /readyz and /metrics."""

import asyncio
from contextlib import suppress
from datetime import timedelta

from aiohttp import web
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from sqlalchemy import func, select

from bot.jobs import metrics
from bot.slack.client import Connection
from bot.store.backend import Unavailable
from bot.store.database import Database, Tx
from bot.store.tables import approvals, inbox, outbox, requests

SWEEP_OVERDUE = timedelta(seconds=60)
PATIENCE_SECONDS = 2
BACKLOGS = {
    "unanswered_messages": inbox.c.handled.is_(None),
    "unsent_messages": outbox.c.held_until.is_(None),
    "undeliverable_messages": outbox.c.held_until.is_not(None),
    "waiting_requests": approvals.c.due_at.is_not(None),
    "unknown_outcomes": requests.c.remind_at.is_not(None),
}


class Health:
    def __init__(self, db: Database, connection: Connection) -> None:
        self._db, self._connection = db, connection
        self.swept_at = db.clock()

    def app(self) -> web.Application:
        app = web.Application()
        for path, handler in (("/healthz", self._alive), ("/readyz", self._ready), ("/metrics", self._metrics)):
            app.router.add_get(path, handler)
        return app

    async def _alive(self, request: web.Request) -> web.Response:
        """Report only that the process answers, since a restart wouldn't bring Slack or the database back."""
        return web.json_response({"alive": True})

    async def _ready(self, request: web.Request) -> web.Response:
        checks = await self._checks()
        age = {"sweep_age_seconds": round(self._sweep_age.total_seconds(), 1)}
        return web.json_response(checks | age, status=200 if all(checks.values()) else 503)

    async def _metrics(self, request: web.Request) -> web.Response:
        for check, passed in (await self._checks()).items():
            metrics.READY.labels(check).set(passed)
        metrics.SWEEP_AGE.set(self._sweep_age.total_seconds())
        metrics.BACKLOG.clear()
        with suppress(Unavailable, TimeoutError):
            for name, count in (await asyncio.wait_for(self._db.read(_backlogs), PATIENCE_SECONDS)).items():
                metrics.BACKLOG.labels(name).set(count)
        return web.Response(body=generate_latest(), headers={"Content-Type": CONTENT_TYPE_LATEST})

    @property
    def _sweep_age(self) -> timedelta:
        return self._db.clock() - self.swept_at

    async def _checks(self) -> dict[str, bool]:
        checks = {"slack": bool(await self._connection()), "database": False, "sweep": self._sweep_age < SWEEP_OVERDUE}
        with suppress(Unavailable, TimeoutError):
            checks["database"] = await asyncio.wait_for(self._db.run(lambda tx: True), PATIENCE_SECONDS)
        return checks


def _backlogs(tx: Tx) -> dict[str, int]:
    return {name: tx.value(select(func.count()).where(which)) for name, which in BACKLOGS.items()}
