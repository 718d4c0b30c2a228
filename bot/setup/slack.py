"""Asking Slack from a command, which has someone at the terminal to wait and to read what went wrong."""

import asyncio
from collections.abc import Awaitable, Callable
from typing import Concatenate, ParamSpec, TypeVar

from slack_sdk.http_retry.builtin_async_handlers import AsyncRateLimitErrorRetryHandler
from slack_sdk.web.async_client import AsyncWebClient

from bot.config.environment import Settings
from bot.slack import startup
from bot.slack.client import open_client

P = ParamSpec("P")
T = TypeVar("T")


def ask_slack(
    settings: Settings,
    question: Callable[Concatenate[AsyncWebClient, P], Awaitable[T]],
    *args: P.args,
    **kwargs: P.kwargs,
) -> T:
    async def ask() -> T:
        async with open_client(settings) as client:
            client.retry_handlers.append(AsyncRateLimitErrorRetryHandler(max_retry_count=3))
            fix = "Check SLACK_BOT_TOKEN, and that the app has the scopes in `signoff manifest`"
            return await startup.ask(question(client, *args, **kwargs), "a look-up", fix)

    return asyncio.run(ask())
