"""Reading the history for messages that never came as events. Slack gives up on one after a few minutes."""

import asyncio
from collections.abc import Awaitable, Callable
from datetime import datetime, timedelta
from typing import Any, NamedTuple

import structlog
from slack_sdk.web.async_client import AsyncWebClient
from slack_sdk.web.async_slack_response import AsyncSlackResponse
from sqlalchemy import select, union

from bot.config.live import LiveConfig
from bot.slack import arrivals
from bot.slack.directory import Directory
from bot.slack.failures import BAD_TOKEN, FAILED_CALL, refusal, retry_after
from bot.store import bookmarks, inbox
from bot.store.bookmarks import DIRECT
from bot.store.columns import Thread
from bot.store.database import Database, Tx
from bot.store.tables import approvals, conversations, requests

log = structlog.get_logger()
Json = dict[str, Any]

ACTIVE_FOR = timedelta(days=7)
BUSY_THREADS = 10
"""While this many have messages waiting, the next from the history waits too, so that live traffic goes first."""
PAUSE_SECONDS, MOST_PAUSES = 0.05, 100
CHANNELS_AT_A_TIME = 50
TRIES = 5


class Missed(NamedTuple):
    """What may be new in one conversation."""

    latest: float
    channel: str
    messages: list[Json]
    threads: list[str]


class History:
    def __init__(self, db: Database, live: LiveConfig, client: AsyncWebClient, directory: Directory) -> None:
        self._db, self._live, self._client, self._directory = db, live, client, directory

    async def catch_up(self, source: str) -> None:
        if (bookmark := await self._db.read(bookmarks.get, source)) is None or bookmark.behind_since is None:
            return
        since = bookmark.read_up_to
        followed = await self._db.read(_followed, since - ACTIVE_FOR)
        channels = await self._direct_channels(followed) if source == DIRECT else [source]
        for start in range(0, len(channels), CHANNELS_AT_A_TIME):
            found = [
                missed
                for channel in channels[start : start + CHANNELS_AT_A_TIME]
                for missed in await self._look_through(channel, since, followed)
            ]
            for missed in sorted(found, key=lambda missed: -missed.latest):
                await self._take_in(missed, since.timestamp())
        await self._db.run(bookmarks.move_on, bookmark)

    async def _direct_channels(self, followed: list[Thread]) -> list[str]:
        listed = await _all_pages(self._client.users_conversations, "channels", types="im")
        channels = [*sorted(thread.channel for thread in followed), *(channel["id"] for channel in listed)]
        return [channel for channel in dict.fromkeys(channels) if channel.startswith("D")]

    async def _look_through(self, channel: str, since: datetime, followed: list[Thread]) -> list[Missed]:
        """The history lists first messages, each with the time of its latest reply. Older threads are asked singly."""
        oldest, read = (since - ACTIVE_FOR).timestamp(), since.timestamp()
        listed = await _all_pages(self._client.conversations_history, "messages", channel=channel, oldest=f"{oldest:f}")
        found = [Missed(0, channel, [], [t.ts]) for t in followed if t.channel == channel and float(t.ts) <= oldest]
        for first in listed:
            replied = float(first.get("latest_reply", 0))
            if (latest := max(replied, float(first["ts"]))) > read:
                found.append(Missed(latest, channel, [first], [first["ts"]] if replied > read else []))
        if found and channel.startswith("D"):  # where one message follows on from another
            messages, threads = [m for f in found for m in f.messages], [ts for f in found for ts in f.threads]
            return [Missed(max(missed.latest for missed in found), channel, messages, threads)]
        return found

    async def _take_in(self, missed: Missed, read: float) -> None:
        messages, replies = list(missed.messages), self._client.conversations_replies
        for ts in missed.threads:
            messages += await _all_pages(replies, "messages", channel=missed.channel, ts=ts, oldest=f"{read:f}")
        theirs = {m["ts"]: m for m in messages if float(m["ts"]) > read and await self._directory.is_from_a_person(m)}
        if not (new := sorted(theirs.keys() - await self._db.read(inbox.known_among, missed.channel, list(theirs)))):
            return
        for _ in range(MOST_PAUSES):
            if len(await self._db.read(inbox.unfinished)) < BUSY_THREADS:
                break
            await asyncio.sleep(PAUSE_SECONDS)

        def commit(tx: Tx) -> None:
            for ts in new:
                arrivals.take_in(tx, self._live.current, missed.channel, theirs[ts])

        await self._db.run(commit)
        log.info("caught_up", channel=missed.channel, messages=len(new))


def _followed(tx: Tx, active_since: datetime) -> list[Thread]:
    active = select(conversations.c.thread).where(conversations.c.active_at > active_since)
    waiting = select(requests.c.thread).join(approvals).where(approvals.c.due_at.is_not(None))
    return [thread for thread in tx.column(union(active, waiting)) if thread]


async def _all_pages(call: Callable[..., Awaitable[AsyncSlackResponse]], field: str, **query: Any) -> list[Json]:
    """A rate limit or a hiccup is waited out in place. To start again would only run into the next."""
    items, failures = list[Json](), 0
    while True:
        try:
            page = await call(limit=200, **query)
        except FAILED_CALL as error:
            code, wait = refusal(error), retry_after(error)
            if code and code not in BAD_TOKEN:
                log.warning("history_unreadable", channel=query.get("channel"), error=code)
                return items
            failures += wait is None
            if code or failures == TRIES:
                raise
            await asyncio.sleep(wait.total_seconds() if wait else 2**failures / 8)
            continue
        failures = 0
        items += page[field]
        query["cursor"] = page.get("response_metadata", Json()).get("next_cursor")
        if not query["cursor"]:
            return items
