"""Who is who and who reads what, according to Slack. Answers are kept briefly, to stay within its rate limits."""

import asyncio
from collections.abc import Awaitable, Collection, Iterable
from dataclasses import dataclass
from typing import Any

import structlog
from async_lru import alru_cache
from slack_bolt.authorization import AuthorizeResult
from slack_sdk.errors import SlackApiError
from slack_sdk.web.async_client import AsyncWebClient
from slack_sdk.web.async_slack_response import AsyncSlackResponse

from bot.config.values import is_group
from bot.orders.book import Customer
from bot.runtime.lanes import RetryLater
from bot.slack.failures import refusal, retry_after
from bot.store.columns import Thread

log = structlog.get_logger()

PROFILE_SECONDS = 300
CHANNEL_SECONDS = 30
GROUP_SECONDS = 30
LOOKUP_SECONDS = 2
"""For a look-up that a click or a command waits on: Slack wants its answer within three."""


@dataclass(frozen=True)
class Person:
    id: str
    groups: frozenset[str]
    unchecked_groups: frozenset[str]
    """Groups that Slack wouldn't list. They count as not holding this person."""

    def is_among(self, users_and_groups: Collection[str]) -> bool:
        return self.id in users_and_groups or not self.groups.isdisjoint(users_and_groups)


class Directory:
    def __init__(self, client: AsyncWebClient, identity: AuthorizeResult) -> None:
        self._client, self._team = client, identity.team_id
        self.bot_user, self.workspace_url = str(identity.bot_user_id), str(identity.url)
        self.profile = alru_cache(10_000, ttl=PROFILE_SECONDS)(self._profile)
        self.is_crowded = alru_cache(10_000, ttl=CHANNEL_SECONDS)(self._is_crowded)
        self._members = alru_cache(None, ttl=GROUP_SECONDS)(self._list_members)

    async def customer(self, user: str) -> Customer:
        profile = await self.profile(user) or {}
        # Another organisation's admin can put any email in a profile, so only our own members' count.
        trusted = profile.get("team_id") == self._team and profile.get("is_email_confirmed", True)
        email = profile.get("profile", {}).get("email") if trusted else None
        return Customer(user, email.lower() if email else None)

    async def person(self, user: str, users_and_groups: Iterable[str]) -> Person:
        """The user, with which of these groups they are in."""
        members = await self._members_of(users_and_groups)
        return Person(
            user,
            groups=frozenset(group for group, users in members.items() if users and user in users),
            unchecked_groups=frozenset(group for group, users in members.items() if users is None),
        )

    async def users_in(self, users_and_groups: Collection[str]) -> set[str]:
        members = await self._members_of(users_and_groups)
        return set(users_and_groups).difference(members).union(*filter(None, members.values()))

    async def starter(self, thread: Thread) -> str | None:
        """The person who wrote a thread's first message, if a person did."""
        messages = await _ask(
            self._client.conversations_replies(channel=thread.channel, ts=thread.ts, limit=1), "messages"
        )
        first: dict[str, str] = next((message for message in messages or () if message["ts"] == thread.ts), {})
        return None if first.get("bot_id") or first.get("subtype") == "tombstone" else first.get("user")

    async def _members_of(self, users_and_groups: Iterable[str]) -> dict[str, frozenset[str] | None]:
        async def members(group: str) -> frozenset[str] | None:
            try:
                return await asyncio.wait_for(self._members(group), LOOKUP_SECONDS)
            except Exception as error:
                log.warning("group_unreadable", group=group, error=refusal(error) or type(error).__name__)
                return None

        groups = list(filter(is_group, users_and_groups))
        return dict(zip(groups, await asyncio.gather(*map(members, groups)), strict=True))

    async def _profile(self, user: str) -> dict[str, Any] | None:
        profile: dict[str, Any] | None = await _ask(self._client.users_info(user=user), "user")
        return profile

    async def _is_crowded(self, channel: str) -> bool:
        """Whether several outside organisations read the channel. If Slack doesn't name them, assume so."""
        info = (await self._client.conversations_info(channel=channel))["channel"]
        if not info.get("is_ext_shared"):
            return False
        teams = {*info.get("connected_team_ids", ()), *info.get("shared_team_ids", ())}
        return len(teams - {self._team, *info.get("internal_team_ids", ())}) != 1

    async def _list_members(self, group: str) -> frozenset[str]:
        return frozenset((await self._client.usergroups_users_list(usergroup=group))["users"])


async def _ask(call: Awaitable[AsyncSlackResponse], field: str) -> Any:
    """None if Slack won't say. If it can't say just now, this raises, and the work is tried again."""
    try:
        return (await call)[field]
    except SlackApiError as error:
        if wait := retry_after(error):
            raise RetryLater(wait) from error
        if not refusal(error):
            raise
        log.warning("lookup_refused", looked_for=field, error=refusal(error))
        return None
