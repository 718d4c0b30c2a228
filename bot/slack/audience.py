"""Who reads a channel. With many channels, Slack's allowance only stretches to lists, so events keep those fresh."""

import asyncio
from collections.abc import Collection
from contextlib import suppress
from datetime import timedelta
from typing import Any

import structlog
from async_lru import alru_cache
from slack_sdk.web.async_client import AsyncWebClient

from bot.accounts import accounts, linking, readers
from bot.accounts.accounts import AccountChannel
from bot.accounts.readers import Known, Outsiders
from bot.base.thread import Thread
from bot.conversations import conversations
from bot.slack.directory import Directory
from bot.slack.failures import FAILED_CALL, refusal
from bot.slack.history import paging
from bot.store.database import Database, Tx

log = structlog.get_logger()

SURVEY_SECONDS = 60
SURVEY_AWAITED_SECONDS = 5
AN_ACCOUNTS_FOR, ANOTHERS_FOR = timedelta(minutes=10), timedelta(seconds=30)
"""How long Slack's answer about a channel holds, if no event and no later list comes."""
PAGE = 1000


class Audience:
    def __init__(self, db: Database, client: AsyncWebClient, directory: Directory) -> None:
        self._db, self._client, self._directory = db, client, directory
        self._listing = alru_cache(1, ttl=SURVEY_SECONDS)(self._list)
        self._look_up = alru_cache(None, ttl=0)(self._ask_about)  # callers share only a question that is on its way

    async def is_crowded(self, thread: Thread, user: str | None = None) -> bool:
        """Tell whether an organisation reads a thread that has no business with what this user is told there."""
        if thread.is_direct:
            return False
        known, channel, account = await self._db.read(_load, thread)
        outsiders = known.outsiders if known else await self.outsiders(thread.channel)
        if outsiders is None or len(outsiders) > 1 or account not in (None, channel and channel.account.id):
            return True
        if channel is None or outsiders in ([], [channel.organisation]):
            return False
        # On Enterprise Grid, a channel may name the organisation where the account names one of its workspaces.
        theirs = (await self._directory.customer(user)).organisations if user else frozenset()
        return not theirs.issuperset([*outsiders, channel.organisation])

    async def outsiders(self, channel: str) -> Outsiders:
        known, is_an_accounts = await self._db.read(
            lambda tx: (readers.get(tx, channel), accounts.has_channel(tx, channel))
        )
        if known is None and is_an_accounts:
            with suppress(TimeoutError):
                await asyncio.wait_for(asyncio.shield(self._listing()), SURVEY_AWAITED_SECONDS)
            known = await self._db.read(readers.get, channel)
        return known.outsiders if known else await self._look_up(channel, is_an_accounts)

    async def before_turn(self, channel: AccountChannel, writers: Collection[str]) -> bool:
        """Learn what an account's channel and its writers show of who reads it. Return whether the link has changed."""
        if known := await self._db.read(readers.get, channel.id):
            theirs = [(await self._directory.customer(writer)).organisations for writer in writers]
            if known.outsiders is not None and any(ids and ids.isdisjoint(known.outsiders) for ids in theirs):
                await self._db.run(readers.note_change, channel.id)
        if channel.organisation is None:
            await self._db.run(linking.learn_organisations, {channel.id: await self.outsiders(channel.id) or ()})
        return channel.organisation is None

    async def survey(self) -> None:
        """List the channels afresh, if there are any accounts."""
        if await self._db.read(accounts.count):
            self._listing.cache_clear()
            await self._listing()

    async def forget(self) -> None:
        """Forget what is known, because events may have been missed."""
        await self._db.run(readers.forget_all)
        self._listing.cache_clear()

    async def _list(self) -> None:
        asked_at, query = self._db.clock(), {"types": "public_channel,private_channel", "exclude_archived": True}
        try:
            listed = await paging.all_pages(self._client.conversations_list, "channels", limit=PAGE, **query)
        except FAILED_CALL as error:
            log.warning("channels_not_listed", error=refusal(error) or type(error).__name__)
            return
        joined = ((info["id"], self._outsiders_in(info)) for info in listed if info.get("is_member"))
        named = {channel: outsiders for channel, outsiders in joined if outsiders is not None}

        def commit(tx: Tx) -> None:
            linked = accounts.all_channels(tx)
            found = {channel: outsiders for channel, outsiders in named.items() if channel in linked}
            readers.keep(tx, found, asked_at, AN_ACCOUNTS_FOR)
            linking.learn_organisations(tx, found)

        await self._db.run(commit)

    async def _ask_about(self, channel: str, is_an_accounts: bool) -> Outsiders:
        asked_at = self._db.clock()
        outsiders = self._outsiders_in((await self._client.conversations_info(channel=channel))["channel"])

        def commit(tx: Tx) -> Outsiders:
            readers.keep(tx, {channel: outsiders}, asked_at, AN_ACCOUNTS_FOR if is_an_accounts else ANOTHERS_FOR)
            return known.outsiders if (known := readers.get(tx, channel)) else None  # it has changed meanwhile

        return await self._db.run(commit)

    def _outsiders_in(self, info: dict[str, Any]) -> Outsiders:
        if not info.get("is_ext_shared"):
            return []
        kinds = ("connected_team_ids", "connected_limited_team_ids", "shared_team_ids")
        teams = {team for kind in kinds for team in info.get(kind, ())}
        return sorted(teams - {*self._directory.ours, *info.get("internal_team_ids", ())}) or None


def _load(tx: Tx, thread: Thread) -> tuple[Known | None, AccountChannel | None, str | None]:
    return readers.get(tx, thread.channel), accounts.channel(tx, thread.channel), conversations.get(tx, thread).account
