"""Reading the history for messages that never came as events. Slack gives up on one after a few minutes."""

import asyncio
from datetime import datetime, timedelta
from email.utils import parsedate_to_datetime
from typing import Any, NamedTuple

import structlog
from aiolimiter import AsyncLimiter
from slack_sdk.web.async_client import AsyncWebClient
from sqlalchemy import Column, ColumnElement, Text, select, type_coerce, union

from bot.accounts import accounts
from bot.approvals import records
from bot.base.thread import Thread
from bot.config.live import LiveConfig
from bot.jobs.attempts import RetryLater
from bot.slack import arrivals
from bot.slack.directory import Directory
from bot.slack.history import paging
from bot.slack.history.paging import Json
from bot.slack.history.recall import Recall
from bot.store import bookmarks, inbox
from bot.store.bookmarks import DIRECT, OVERLAP
from bot.store.database import Database, Tx
from bot.store.tables import approvals, conversations, requests

log = structlog.get_logger()

ACTIVE_FOR = timedelta(days=7)
BUSY_THREADS = 10
"""While this many have messages waiting, the next from the history waits too, so that live traffic goes first."""
PAUSE_SECONDS, MOST_PAUSES = 0.05, 100
CHANNELS_AT_A_TIME = 50
ACCOUNTS_AT_ONCE, IN_SECONDS = 15, 30
"""The pace for the accounts' channels, which leaves room in Slack's 50 calls a minute for the history."""


class Missed(NamedTuple):
    """The messages and threads that may be new in one conversation."""

    latest: float
    channel: str
    messages: list[Json]
    threads: list[str]


class History:
    def __init__(
        self, db: Database, live: LiveConfig, client: AsyncWebClient, directory: Directory, recall: Recall
    ) -> None:
        self._db, self._live, self._client, self._directory, self._recall = db, live, client, directory, recall
        self._pace = AsyncLimiter(ACCOUNTS_AT_ONCE, IN_SECONDS)

    async def catch_up(self, source: str) -> None:
        if (bookmark := await self._db.read(bookmarks.get, source)) is None or bookmark.behind_since is None:
            return
        if is_an_accounts := await self._db.read(accounts.has_channel, source):
            if not self._pace.has_capacity():
                raise RetryLater(timedelta(seconds=IN_SECONDS / ACCOUNTS_AT_ONCE))
            await self._pace.acquire()
        began_at = parsedate_to_datetime((await self._client.auth_test()).headers["Date"])
        # A bookmark is in the future only if it was made while our clock was wrong.
        since = bookmark.read_up_to if bookmark.read_up_to < began_at + OVERLAP else began_at - OVERLAP
        followed = await self._db.read(_followed, "D" if source == DIRECT else f"{source}:", since - ACTIVE_FOR)
        channels = await self._direct_channels(followed) if source == DIRECT else [source]
        for start in range(0, len(channels), CHANNELS_AT_A_TIME):
            found = [
                missed
                for channel in channels[start : start + CHANNELS_AT_A_TIME]
                for missed in await self._look_through(channel, since, followed, source == DIRECT or is_an_accounts)
            ]
            for missed in sorted(found, key=lambda missed: -missed.latest):
                await self._take_in(missed, since.timestamp())
        if source == DIRECT:  # the one source that there always is
            await self._recall.read_approvers_channel(since.timestamp())
        await self._db.run(bookmarks.move_on, bookmark, began_at)

    async def _direct_channels(self, followed: list[Thread]) -> list[str]:
        listed = await paging.all_pages(self._client.users_conversations, "channels", types="im")
        channels = [*sorted(thread.channel for thread in followed), *(channel["id"] for channel in listed)]
        return [channel for channel in dict.fromkeys(channels) if channel.startswith("D")]

    async def _look_through(
        self, channel: str, since: datetime, followed: list[Thread], joins_lines: bool
    ) -> list[Missed]:
        """Find what may have been missed in a channel, and take in the edits that bear on its waiting requests.

        The history lists first messages, each with the time of its latest reply. Older threads are read one by one.
        """
        oldest, read = (since - ACTIVE_FOR).timestamp(), since.timestamp()
        listed = await paging.messages(self._client.conversations_history, oldest, channel=channel)
        await self._look_for_edits(channel, listed, read)
        found = [Missed(0, channel, [], [t.ts]) for t in followed if t.channel == channel and float(t.ts) <= oldest]
        for first in listed:
            replied = float(first.get("latest_reply", 0))
            if (latest := max(replied, float(first["ts"]))) > read:
                found.append(Missed(latest, channel, [first], [first["ts"]] if replied > read else []))
        if found and joins_lines:  # where one message follows on from another
            messages, threads = [m for f in found for m in f.messages], [ts for f in found for ts in f.threads]
            return [Missed(max(missed.latest for missed in found), channel, messages, threads)]
        return found

    async def _look_for_edits(self, channel: str, listed: list[Json], read: float) -> None:
        """Take in any missed edit or deletion of the messages behind a channel's waiting requests."""
        known = {message["ts"]: message for message in listed}
        for thread, writer, ts in await self._db.read(_awaiting_decision, channel):
            if ts not in known:
                replies = await paging.messages(self._client.conversations_replies, 0, channel=channel, ts=thread.ts)
                if not replies:  # so Slack wouldn't say
                    continue
                known |= {message["ts"]: message for message in replies}
            is_gone = ts not in known or known[ts].get("subtype") == "tombstone"
            if is_gone or float(known[ts].get("edited", {}).get("ts", 0)) > read:
                message = known.get(ts, {}) | {"ts": ts, "thread_ts": thread.ts, "user": writer}
                await self._db.run(arrivals.take_in_edit, self._live.current, channel, message, is_gone)

    async def _take_in(self, missed: Missed, read: float) -> None:
        messages, replies = list(missed.messages), self._client.conversations_replies
        for ts in missed.threads:
            messages += await paging.messages(replies, read, channel=missed.channel, ts=ts)
        messages = [message for message in messages if float(message["ts"]) > read]
        firsts = {*missed.threads, *(message["ts"] for message in missed.messages)}
        await self._recall.take_in(messages, *(Thread(missed.channel, ts) for ts in firsts))
        theirs = {message["ts"]: message for message in messages if await self._directory.is_from_a_person(message)}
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


def _awaiting_decision(tx: Tx, channel: str) -> list[tuple[Thread, str, str]]:
    """Return the thread, writer and `ts` of each message in a channel that a waiting request was made for."""
    return [
        (request.thread, request.requester, ts)
        for request in records.waiting_in_channel(tx, channel)
        for stamp in request.terms.asked_in
        if request.thread and (ts := inbox.message_behind(stamp))
    ]


def _followed(tx: Tx, prefix: str, active_since: datetime) -> list[Thread]:
    """Return the threads in which more may be written, of those whose keys begin like this."""

    def among(thread: Column[Any]) -> ColumnElement[bool]:
        return type_coerce(thread, Text).startswith(prefix)

    active = select(conversations.c.thread).where(
        conversations.c.active_at > active_since, among(conversations.c.thread)
    )
    waiting = select(requests.c.thread).join(approvals).where(approvals.c.due_at.is_not(None), among(requests.c.thread))
    return tx.column(union(active, waiting))
