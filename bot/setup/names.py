"""Channels and people by the names that an admin knows them by."""

from dataclasses import dataclass
from typing import Any

from slack_sdk.errors import SlackApiError
from slack_sdk.web.async_client import AsyncWebClient

from bot.base.errors import SignoffError
from bot.base.terminal import printable


@dataclass(frozen=True)
class Named:
    id: str
    label: str
    names: tuple[str, ...]
    info: dict[str, Any]
    """All that Slack said of it."""


def find(typed: str, candidates: list[Named], if_missing: str) -> Named:
    """Return the only candidate with this name or id, or with all these words in a name. Raise for none or several."""
    wanted = typed.strip().lstrip("#@").casefold()
    found = [
        candidate
        for candidate in candidates
        if any(set(wanted.split()) <= set(name.casefold().split()) for name in (candidate.id, *candidate.names))
    ]
    if not (wanted and found):
        raise SignoffError(f"I can't find “{printable(typed.strip())}”. {if_missing}")
    if len(found) > 1:
        choices = "; ".join(f"{candidate.label} is {candidate.id}" for candidate in found)
        raise SignoffError(f"That could be more than one. Type an email or an id: {choices}.")
    return found[0]


def person(user: dict[str, Any]) -> Named:
    profile = user.get("profile", {})
    full_name, email = profile.get("real_name") or user["name"], profile.get("email")
    names = filter(None, (full_name, profile.get("display_name"), user["name"], email))
    return Named(user["id"], printable(f"{full_name} ({email})" if email else full_name), tuple(names), user)


async def channels_joined(client: AsyncWebClient) -> list[Named]:
    pages = await client.users_conversations(types="public_channel,private_channel", exclude_archived=True, limit=200)
    return [
        Named(c["id"], printable(f"#{c['name']}"), (c["name"],), c) async for page in pages for c in page["channels"]
    ]


async def members_of(client: AsyncWebClient, channel: str) -> list[str]:
    return [user async for page in await client.conversations_members(channel=channel) for user in page["members"]]


async def people_in(client: AsyncWebClient, channel: str) -> list[Named]:
    """List the people in a channel, and the workspace's user groups."""
    users = [(await client.users_info(user=user))["user"] for user in await members_of(client, channel)]
    people = [person(user) for user in users if not (user.get("is_bot") or user.get("deleted"))]
    try:
        groups = (await client.usergroups_list())["usergroups"]
    except SlackApiError:  # only paid plans have them
        groups = []
    return people + [
        Named(group["id"], printable(f"@{group['handle']}"), (group["handle"],), group) for group in groups
    ]
