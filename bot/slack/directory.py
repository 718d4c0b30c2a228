"""Who is who, according to Slack. Answers are kept briefly, to stay within its rate limits."""

import asyncio
import re
from collections.abc import Awaitable, Collection, Iterable, Mapping
from datetime import UTC, tzinfo
from time import monotonic
from typing import Any, NamedTuple

import structlog
from async_lru import alru_cache
from dateutil.tz import gettz
from slack_bolt.authorization import AuthorizeResult
from slack_sdk.errors import SlackApiError
from slack_sdk.web.async_client import AsyncWebClient
from slack_sdk.web.async_slack_response import AsyncSlackResponse

from bot.base.people import Customer, Person, Roster, is_group
from bot.jobs.attempts import RetryLater
from bot.slack.failures import BAD_TOKEN, refusal, retry_after
from bot.slack.render.text import escape

log = structlog.get_logger()

SLACK_ITSELF = ("USLACKBOT", "USLACK")
BY_PEOPLE = (None, "file_share", "thread_broadcast", "me_message", "bot_message")
"""Subtypes of message."""
NOT_FULL_MEMBERS = ("is_restricted", "is_ultra_restricted", "is_bot")
MENTION, MOST_NAMES = re.compile(r"<@(\w{1,30})>"), 100

PROFILE_SECONDS = 300
GROUP_SECONDS = 30
LAST_LIST_SECONDS = 15 * 60
"""How old a group's list may be, while Slack's rate limit keeps us from a newer one."""
RELIST_SECONDS = 120
"""How often the groups are listed unasked, so that there is such a list. Slack allows 20 calls a minute."""
LOOKUP_SECONDS = 2
"""For a look-up that a click or a command waits on: Slack wants its answer within three."""
HURRIED_SECONDS = 0.1
"""Once that has run out, until Slack lists the group again. A command may ask several times."""


class Listing(NamedTuple):
    members: frozenset[str]
    at: float


class RateLimited(Exception):
    """The error raised while Slack has asked us to wait before we list another group."""


class Directory:
    def __init__(self, client: AsyncWebClient, identity: AuthorizeResult) -> None:
        self._client = client
        self.ours = {identity.team_id, identity.enterprise_id} - {None}
        """The workspace, and on Enterprise Grid its organisation."""
        self.bot_user, self.workspace_url = str(identity.bot_user_id), str(identity.url)
        self.profile = alru_cache(10_000, ttl=PROFILE_SECONDS)(self._profile)
        self._members = alru_cache(None, ttl=GROUP_SECONDS)(self._list_members)
        self._hanging: set[str] = set()
        self._last_lists: dict[str, Listing] = {}
        self._no_listing_until = 0.0

    async def customer(self, user: str) -> Customer:
        profile = await self.profile(user) or {}
        # Another organisation's admin can put any email in a profile, so only our own members' count.
        trusted = self._is_member(profile) and profile.get("is_email_confirmed", True)
        email = profile.get("profile", {}).get("email") if trusted else None
        organisations = frozenset() if self._is_member(profile) else _organisations_of(profile)
        is_ours = self._is_member(profile) and not any(map(profile.get, NOT_FULL_MEMBERS))
        return Customer(user, email.lower() if email else None, await self.name(user), organisations, is_ours)

    async def name(self, user: str) -> str | None:
        profile = (await self.profile(user) or {}).get("profile", {})
        return profile.get("real_name") or profile.get("display_name") or None

    async def member_with(self, email: str) -> str | None:
        """Return the person in the workspace who has this email, if there is one."""
        return (await _ask(self._client.users_lookupByEmail(email=email), "user") or {}).get("id")

    async def with_names(self, text: str) -> str:
        """Label the people whom a message mentions. Slack gives only their ids."""
        for user in set(MENTION.findall(text)[:MOST_NAMES]) - {self.bot_user}:
            if name := await self.name(user):
                text = text.replace(f"<@{user}>", f"<@{user}|{escape(name)}>")
        return text

    async def time_zone(self, user: str) -> tzinfo:
        profile = await self.profile(user) or {}
        return (profile.get("tz") and gettz(profile["tz"])) or UTC

    async def is_colleague(self, user: str) -> bool:
        profile = await self.profile(user) or {}
        return self._is_member(profile) and not (profile.get("is_bot") or profile.get("deleted"))

    async def roster(self, users_and_groups: Iterable[str]) -> Roster:
        members: dict[str, frozenset[str]] = {}

        async def look_up(group: str) -> None:
            patience = HURRIED_SECONDS if group in self._hanging else LOOKUP_SECONDS
            try:
                members[group] = await asyncio.wait_for(asyncio.shield(self._best_list(group)), patience)
                self._hanging.discard(group)
            except Exception as error:
                if isinstance(error, TimeoutError):
                    self._hanging.add(group)
                log.warning("group_unreadable", group=group, error=refusal(error) or type(error).__name__)

        await asyncio.gather(*map(look_up, filter(is_group, users_and_groups)))
        return Roster(members)

    async def person(self, user: str, users_and_groups: Iterable[str]) -> Person:
        return Person(user, await self.roster(users_and_groups))

    async def users_in(self, users_and_groups: Collection[str]) -> set[str]:
        return (await self.roster(users_and_groups)).users_in(users_and_groups)

    async def starter(self, channel: str, ts: str) -> str | None:
        """Return the person who wrote a thread's first message, if a person did."""
        messages = await _ask(self._client.conversations_replies(channel=channel, ts=ts, limit=1), "messages")
        first: dict[str, str] = next((message for message in messages or () if message["ts"] == ts), {})
        return first["user"] if await self.is_from_a_person(first) else None

    async def is_from_a_person(self, message: Mapping[str, Any]) -> bool:
        """Return whether a person wrote a message.

        It goes by who the user is: a person who posts through an app has a `bot_id`, and a bot's upload may have none.
        """
        if message.get("user") in (None, self.bot_user, *SLACK_ITSELF) or message.get("subtype") not in BY_PEOPLE:
            return False
        if not (message.get("bot_id") or message.get("files")):
            return True
        profile = await self.profile(message["user"])
        return not (profile.get("is_bot") if profile else message.get("bot_id"))

    def _is_member(self, profile: Mapping[str, Any]) -> bool:
        """Return whether a user is ours. On Enterprise Grid, `team_id` may be a sibling workspace's, or absent."""
        return not self.ours.isdisjoint(_organisations_of(profile))

    async def _profile(self, user: str) -> dict[str, Any] | None:
        profile: dict[str, Any] | None = await _ask(self._client.users_info(user=user), "user")
        return profile

    async def _best_list(self, group: str) -> frozenset[str]:
        """Return the group's members, or under Slack's rate limit those that it listed last, if that was lately."""
        try:
            return await self._members(group)
        except RateLimited:
            if (last := self._last_lists.get(group)) and monotonic() - last.at < LAST_LIST_SECONDS:
                return last.members
            if (wait := self._no_listing_until - monotonic()) >= LOOKUP_SECONDS:
                raise
        await asyncio.sleep(wait + 0.01)  # a timer may fire a moment early
        return await self._members(group)

    async def _list_members(self, group: str) -> frozenset[str]:
        if monotonic() < self._no_listing_until:  # the limit is on the method, whatever the group
            raise RateLimited
        try:
            members = frozenset((await self._client.usergroups_users_list(usergroup=group))["users"])
        except SlackApiError as error:
            if wait := retry_after(error):
                self._no_listing_until = monotonic() + wait.total_seconds()
                raise RateLimited from error
            if refusal(error):  # the group may be gone, and a later 429 mustn't bring it back
                self._last_lists.pop(group, None)
            raise
        self._last_lists[group] = Listing(members, monotonic())
        return members


def _organisations_of(profile: Mapping[str, Any]) -> frozenset[str]:
    return frozenset(
        filter(None, [profile.get("team_id"), (profile.get("enterprise_user") or {}).get("enterprise_id")])
    )


async def _ask(call: Awaitable[AsyncSlackResponse], field: str) -> Any:
    """Return a field of Slack's answer, or None if it refuses. If it can't say now, raise, so the work is retried."""
    try:
        return (await call)[field]
    except SlackApiError as error:
        if wait := retry_after(error):
            raise RetryLater(wait) from error
        if refusal(error) in (None, *BAD_TOKEN):
            raise
        log.warning("lookup_refused", looked_for=field, error=refusal(error))
        return None
