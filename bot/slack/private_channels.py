"""Keeping cards out of an approvers' or staff channel that has become public, or shared with another organisation."""

from typing import Any

import structlog
from async_lru import alru_cache
from slack_sdk.web.async_client import AsyncWebClient

from bot.config.schema import Config
from bot.slack import staff_messages
from bot.slack.directory import Directory
from bot.slack.failures import refusal
from bot.store import outbox
from bot.store.database import Database, Tx

log = structlog.get_logger()

WATCH_SECONDS = 30


class Exposed(Exception):
    """The channel isn't private to this organisation, so nothing may be written there."""


def exposure_of(channel: dict[str, Any]) -> str | None:
    """How people other than its members, or from outside, can read a channel, and the fix."""
    if not channel.get("is_private"):
        return "is public, and cards show orders and amounts. Make it private"
    if channel.get("is_ext_shared") or channel.get("is_pending_ext_shared"):
        return "is shared with another organisation. Stop sharing it, or use another"
    return None


class PrivateChannels:
    def __init__(self, db: Database, config: Config, client: AsyncWebClient, directory: Directory) -> None:
        self._db, self._config, self._client, self._directory = db, config, client, directory
        self._exposure: dict[str, str | None] = dict.fromkeys(
            config.private_channels
        )  # the bot doesn't start otherwise
        # Nothing is cached: callers share only a question that is still on its way.
        self._look = alru_cache(None, ttl=0)(self._ask_slack)

    async def require_private(self, channel: str, for_new_post: bool) -> None:
        """Before a new post Slack is asked afresh. A card that is there already is redrawn on its last word."""
        if channel in self._exposure and (for_new_post or self._exposure[channel]) and await self._look(channel):
            raise Exposed

    async def watch(self) -> None:
        """Old cards can be read too, so the admins must hear of it even when there is nothing to post."""
        for channel in self._exposure:
            try:
                await self._look(channel)
            except Exception as error:
                log.warning("channel_unchecked", channel=channel, error=refusal(error) or type(error).__name__)

    async def _ask_slack(self, channel: str) -> str | None:
        exposure = exposure_of((await self._client.conversations_info(channel=channel))["channel"])
        if exposure != self._exposure[channel]:
            log.warning("channel_changed", channel=channel, problem=exposure)
            admins = await self._directory.users_in(self._config.admins)
            await self._db.run(_announce, channel, exposure, admins)
            self._exposure[channel] = exposure
        return exposure


def _announce(tx: Tx, channel: str, exposure: str | None, admins: set[str]) -> None:
    news = staff_messages.cards_held(channel, exposure) if exposure else staff_messages.cards_released(channel)
    for admin in admins:
        outbox.post(tx, admin, news)
    if exposure is None:
        outbox.release_held(tx)
