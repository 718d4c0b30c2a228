"""Reading a thread's receipts before old work in it goes on, in case the database has been restored.

Catching up reads all of them. This is for the time from a start until that is done.
"""

import re
from collections.abc import Iterable
from contextlib import suppress
from decimal import Decimal

from pydantic import ValidationError
from slack_sdk.web.async_client import AsyncWebClient

from bot.actions import recovery
from bot.approvals import records
from bot.approvals.receipts import Receipt
from bot.base.thread import Thread
from bot.config.live import LiveConfig
from bot.conversations import conversations
from bot.slack.audience import Audience
from bot.slack.delivery.poster import payload_of
from bot.slack.directory import Directory
from bot.slack.history import paging
from bot.slack.history.paging import Json
from bot.store import bookmarks, inbox, runs
from bot.store.database import Advance, Database, Drain, Proceed, Tx, Work

CARD_ID = re.compile(r"(R-\w+)/(\d)")


class Recall:
    def __init__(
        self, db: Database, live: LiveConfig, client: AsyncWebClient, directory: Directory, audience: Audience
    ) -> None:
        self._audience = audience
        self._db, self._live, self._client, self._directory = db, live, client, directory
        self._started_at, self._is_caught_up = Decimal(db.clock().timestamp()), False
        self._read: set[Thread | str] = set()
        """Threads, and the users whose direct messages have been read."""

    async def before(self, work: Work) -> None:
        if self._is_caught_up or not isinstance(work, (Drain, Proceed, Advance)):
            return
        behind, since, old = await self._db.read(
            lambda tx: (bookmarks.are_any_behind(tx), bookmarks.oldest(tx).timestamp(), self._old(tx, work))
        )
        if not behind:
            self._is_caught_up, self._read = True, set()
        elif old:
            thread, user = old
            if thread not in self._read:
                replies = self._client.conversations_replies
                await self.take_in(await paging.messages(replies, since, channel=thread.channel, ts=thread.ts), thread)
            # An outcome goes there if other organisations read the thread, or it has been deleted.
            if user not in self._read and not thread.is_direct and await self._may_be_private(work, thread):
                direct = (await self._client.conversations_open(users=user))["channel"]["id"]
                await self.take_in(
                    await paging.messages(self._client.conversations_history, since, channel=direct), user
                )

    async def take_in(self, messages: Iterable[Json], *all_of: Thread | str) -> None:
        """Recover what the bot's posts among these messages show to be lost."""
        found = []
        for post in sorted(messages, key=lambda message: message["ts"]):
            if post.get("user") == self._directory.bot_user and (receipt := payload_of(post).get("receipt")):
                with suppress(ValidationError):  # a later release wrote it
                    found.append(Receipt.model_validate_json(receipt))
        if found and await self._db.read(recovery.lost_among, found):
            await self._db.run(recovery.take_in, self._live.current, found)
        if not self._is_caught_up:
            self._read.update(all_of)

    async def read_approvers_channel(self, since: float) -> None:
        """Take in exports' receipts from the approvers' channel, and retire cards that a restore orphaned."""
        config = self._live.current
        posts = await paging.messages(self._client.conversations_history, since, channel=config.approvals.channel)
        await self.take_in(posts)
        cards = {
            post["ts"]: (card[1], int(card[2]))
            for post in posts
            if post.get("user") == self._directory.bot_user
            and (card := CARD_ID.fullmatch(payload_of(post).get("id", "")))
            and any(block["type"] == "actions" for block in post.get("blocks", ()))
        }
        if cards:
            await self._db.run(recovery.retire_unknown_cards, config, cards)

    async def _may_be_private(self, work: Work, thread: Thread) -> bool:
        return isinstance(work, Advance) or await self._audience.is_crowded(thread)

    def _old(self, tx: Tx, work: Drain | Proceed | Advance) -> tuple[Thread, str] | None:
        """Return the work's thread and whose that is, if the work is from before the start."""
        if isinstance(work, Advance):
            request = records.get(tx, work.request_id)
            is_old = request.created_at.timestamp() < self._started_at
            return (request.thread, request.requester) if request.thread and is_old else None
        if isinstance(work, Proceed):
            run, owner = runs.going_on(tx, work.thread), conversations.get(tx, work.thread).owner
            return (work.thread, owner) if run and owner and Decimal(run.ts) < self._started_at else None
        first = next(iter(inbox.waiting(tx, work.thread)), None)
        return (work.thread, first.writer) if first and Decimal(first.ts) < self._started_at else None
