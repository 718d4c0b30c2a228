"""A running bot, and what its scheduler has it do."""

from dataclasses import dataclass

import structlog

from bot.approvals.team import Teams
from bot.config.live import LiveConfig
from bot.jobs.queue import JobQueue
from bot.runtime.health import Health
from bot.runtime.reload import Reloader
from bot.runtime.resources import Resources
from bot.runtime.sweep import sweep, tidy
from bot.slack.client import Connection
from bot.store import bookmarks, erasing
from bot.store.backend import Unavailable
from bot.store.database import Database

log = structlog.get_logger()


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
    _caught_up_on: object = None

    async def sweep(self) -> None:
        try:
            if (connection := await self.connection()) not in (None, self._caught_up_on):
                await self.db.run(bookmarks.fall_behind)
                self._caught_up_on = connection
            if self.db.backend.is_shared:  # another replica may have taken a command that changes the config
                await self.db.read(self.live.refresh)
            await sweep(self.db, self.live.current, self.teams, self.jobs)
            self.health.swept_at = self.db.clock()
        except Unavailable as error:
            log.warning("sweep_put_off", cause=repr(error))

    async def tidy(self) -> None:
        await self.db.run(tidy)
        while await self.db.run(erasing.expire_some, self.live.current.retention.conversations):
            pass
