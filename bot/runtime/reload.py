"""Following `signoff.toml` while the bot runs. An edit applies whole or not at all."""

import asyncio
from collections.abc import Awaitable, Callable
from datetime import datetime, timedelta

import structlog
from slack_sdk.web.async_client import AsyncWebClient

from bot.actions import changes
from bot.approvals import records, stages
from bot.approvals.team import Teams
from bot.base.errors import SignoffError
from bot.config.file import parse_config
from bot.config.live import LiveConfig
from bot.runtime.resources import Resources
from bot.slack import startup
from bot.store import outbox
from bot.store.database import Database, Review

log = structlog.get_logger()

LOOK_SECONDS = 0.5
RETRY_AFTER = timedelta(seconds=30)
"""The cause may be outside the file, such as a channel that the bot hasn't been invited to yet."""
REVIEWED_AT_ONCE = 50


class Reloader:
    def __init__(
        self,
        db: Database,
        live: LiveConfig,
        client: AsyncWebClient,
        resources: Resources,
        tell_admins: Callable[[str], Awaitable[None]],
    ) -> None:
        self._db, self._live, self._client = db, live, client
        self._resources, self._tell_admins = resources, tell_admins
        self._seen: bytes | str = live.file.source
        self._retry_at: datetime | None = None
        self._one_at_a_time = asyncio.Lock()

    async def look(self) -> None:
        async with self._one_at_a_time:
            # A file that is half saved can be valid, and lack its policies. So it must be the same twice.
            if (found := self._read()) != self._seen:
                self._seen, self._retry_at = found, None
            elif found != self._live.file.source and not (self._retry_at and self._retry_at > self._db.clock()):
                try:
                    await self._apply(found)
                except Exception as error:
                    if self._retry_at is None:
                        log.warning("config_kept", error=str(error), exc_info=not isinstance(error, SignoffError))
                        await self._tell_admins(f"I can't use the edited config, so the old one stays. {error}")
                    self._retry_at = self._db.clock() + RETRY_AFTER

    def _read(self) -> bytes | str:
        """Return the config file's bytes, or a string that says why it can't be read."""
        try:
            return self._live.file.file.read_bytes()
        except OSError as error:
            return f"{self._live.file.file.name} can't be read: {error.strerror}."

    async def _apply(self, found: bytes | str) -> None:
        if isinstance(found, str):
            raise SignoffError(found)
        old = self._live.file
        config = self._resources.overrides.config(parse_config(found, old.file))
        await startup.check_channels(self._client, config, old)
        parts = await self._resources.prepare(config, self._resources.parts)
        await self._db.run(changes.take_in_file, config)
        self._live.file = config
        await self._db.read(self._live.refresh)
        await self._db.run(outbox.release_held)  # the edit may have mended the cause
        self._db.on_work(Review())
        await self._resources.use(parts)
        log.info("config_reloaded")


async def review(db: Database, live: LiveConfig, teams: Teams) -> None:
    """Bring the waiting requests into line with the config, a few at a time, so that clicks get their turn."""
    await db.read(live.refresh)
    waiting = await db.read(records.with_open_stage)
    for start in range(0, len(waiting), REVIEWED_AT_ONCE):
        await teams.run(stages.review, waiting[start : start + REVIEWED_AT_ONCE])
        await db.read(live.refresh)
