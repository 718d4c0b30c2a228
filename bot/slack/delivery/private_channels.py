"""Keeping cards out of an approvers' or staff channel that has become public, or shared with another organisation."""

from collections import defaultdict
from typing import Any

import structlog
from aiolimiter import AsyncLimiter
from async_lru import alru_cache
from slack_sdk.web.async_client import AsyncWebClient

from bot.base.notifications import to_staff
from bot.config.live import LiveConfig
from bot.slack.failures import refusal
from bot.store import outbox
from bot.store.database import Database, Tx

log = structlog.get_logger()

WATCH_SECONDS = 30
LOOKS, IN_SECONDS = 10, 40
"""For each channel. Slack allows 50 a minute in all, and a busy desk posts more cards than that."""


class Exposed(Exception):
    """The error for a channel that isn't private to this organisation, so that nothing may be written there."""


def exposure_of(channel: dict[str, Any]) -> str | None:
    """Say how non-members or other organisations can read a channel, and the fix. Return None if they can't."""
    if not channel.get("is_private"):
        return "is public, and cards show orders and amounts. Make it private"
    if channel.get("is_ext_shared") or channel.get("is_pending_ext_shared"):
        return "is shared with another organisation. Stop sharing it, or use another"
    return None


class PrivateChannels:
    def __init__(self, db: Database, live: LiveConfig, client: AsyncWebClient) -> None:
        self._db, self._live, self._client = db, live, client
        self._known: dict[str, str | None] = {}
        # Nothing is cached: callers share only a question that is still on its way.
        self._look = alru_cache(None, ttl=0)(self._ask_slack)
        self._pace = defaultdict[str, AsyncLimiter](lambda: AsyncLimiter(LOOKS, IN_SECONDS))

    @property
    def _exposure(self) -> dict[str, str | None]:
        """The last known exposure of each channel that must be private.

        A channel was private when the config that names it was taken. One that it named before still has cards.
        """
        self._known = dict.fromkeys(self._live.current.private_channels) | self._known
        return self._known

    async def require_private(self, channel: str, for_new_post: bool) -> None:
        """Raise `Exposed` if a channel that must be private isn't.

        Slack is asked afresh before a new post, or in a rush every few seconds. To redraw a card, its last answer will
        do, if that was "private".
        """
        if (
            channel in self._exposure
            and (for_new_post or self._exposure[channel])
            and self._pace[channel].has_capacity()
        ):
            await self._pace[channel].acquire()
            await self._look(channel)
        if self._exposure.get(channel):
            raise Exposed

    async def watch(self) -> None:
        """Check each private channel. Old cards can be read too, so admins must be told even with nothing to post."""
        for channel in self._live.current.private_channels:
            try:
                await self._look(channel)
            except Exception as error:
                log.warning("channel_unchecked", channel=channel, error=refusal(error) or type(error).__name__)

    async def _ask_slack(self, channel: str) -> str | None:
        exposure = exposure_of((await self._client.conversations_info(channel=channel))["channel"])
        if exposure != self._exposure[channel]:
            log.warning("channel_changed", channel=channel, problem=exposure)
            await self._db.run(_announce, channel, exposure)
            self._exposure[channel] = exposure
        return exposure


def _announce(tx: Tx, channel: str, exposure: str | None) -> None:
    news = to_staff.ChannelExposed(channel, exposure) if exposure else to_staff.ChannelPrivate(channel)
    outbox.tell_admins(tx, news)
    if exposure is None:
        outbox.release_held(tx)
