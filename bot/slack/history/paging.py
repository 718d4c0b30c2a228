"""Reading all the pages of one of Slack's lists."""

import asyncio
from collections.abc import Awaitable, Callable
from typing import Any

import structlog
from slack_sdk.web.async_slack_response import AsyncSlackResponse

from bot.slack.failures import BAD_TOKEN, FAILED_CALL, refusal, retry_after

log = structlog.get_logger()
Json = dict[str, Any]

TRIES = 5


async def messages(call: Callable[..., Awaitable[AsyncSlackResponse]], since: float, **query: Any) -> list[Json]:
    return await all_pages(call, "messages", oldest=f"{since:f}", include_all_metadata=True, **query)


async def all_pages(call: Callable[..., Awaitable[AsyncSlackResponse]], field: str, **query: Any) -> list[Json]:
    """Read all of a list's pages. Wait out a rate limit or hiccup in place: starting again would run into the next."""
    items, failures = list[Json](), 0
    while True:
        try:
            page = await call(**{"limit": 200} | query)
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
