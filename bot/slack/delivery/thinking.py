"""Slack's "is thinking" under a thread, while an answer is slow. It is best effort, and never holds one up."""

import asyncio
import time
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import structlog
from slack_sdk.web.async_client import AsyncWebClient

from bot.base.thread import Thread
from bot.slack.failures import FAILED_CALL, refusal

log = structlog.get_logger()

AFTER_SECONDS = 0.7
"""A quicker answer needs none, and so costs no call."""
RENEWED_SECONDS = 100
"""Slack lets it lapse after two minutes."""
REST_SECONDS = 60
"""After a failure, such as Slack's rate limit."""
MOST_AT_ONCE = 20


class Thinking:
    def __init__(self, client: AsyncWebClient) -> None:
        # The SDK asks for its successor, which needs an app that is declared as an agent. Guests can't use such an app.
        warnings.filterwarnings("ignore", "assistant.threads.setStatus is deprecated")
        self._client = client
        self._showing: set[asyncio.Task[None]] = set()
        self._rests_until = 0.0

    @contextmanager
    def shown_in(self, thread: Thread, status: str) -> Iterator[None]:
        is_over = asyncio.Event()
        timer = asyncio.get_running_loop().call_later(AFTER_SECONDS, self._begin, thread, status, is_over)
        try:
            yield
        finally:
            timer.cancel()
            is_over.set()

    async def aclose(self) -> None:
        for task in self._showing:
            task.cancel()
        await asyncio.gather(*self._showing, return_exceptions=True)

    def _begin(self, thread: Thread, status: str, is_over: asyncio.Event) -> None:
        if len(self._showing) < MOST_AT_ONCE and self._rests_until <= time.monotonic():
            self._showing.add(task := asyncio.create_task(self._show(thread, status, is_over)))
            task.add_done_callback(self._showing.discard)

    async def _show(self, thread: Thread, status: str, is_over: asyncio.Event) -> None:
        try:
            while not is_over.is_set():
                await self._set(thread, status)
                with suppress(TimeoutError):
                    await asyncio.wait_for(is_over.wait(), RENEWED_SECONDS)
            await self._set(thread, "")  # a reply would clear it, but there may be none, or only a private one
        except FAILED_CALL as error:
            self._rests_until = time.monotonic() + REST_SECONDS
            log.info("status_not_shown", error=refusal(error) or type(error).__name__)

    async def _set(self, thread: Thread, status: str) -> None:
        await self._client.assistant_threads_setStatus(channel_id=thread.channel, thread_ts=thread.ts, status=status)
