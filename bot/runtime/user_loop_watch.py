"""Telling the admins when the team's loop stays blocked. The bot goes on, so no health check would show it."""

import asyncio
from collections.abc import Awaitable, Callable

import structlog

from bot.tools import user_loop

log = structlog.get_logger()

LOOK_SECONDS = 5
BLOCKED_AFTER_SECONDS = 60
BLOCKED = (
    "An async node, tool or shop of yours has been blocking for a minute, and your other graphs and async code are "
    "waiting for it. If it never returns, restart me. Put blocking calls in a plain `def`, or in `asyncio.to_thread`."
)


async def watch(tell_admins: Callable[[str], Awaitable[None]]) -> None:
    """Watch the team's loop, and tell the admins once for each time that it stays blocked."""
    has_told = False
    while True:
        await asyncio.sleep(LOOK_SECONDS)
        if await _is_answering():
            has_told = False
        elif not has_told:
            log.error("user_loop_blocked")
            try:
                await tell_admins(BLOCKED)
                has_told = True
            except Exception:
                log.exception("admins_not_told")


async def _is_answering() -> bool:
    try:
        if user_loop.is_started():
            await user_loop.run(lambda: asyncio.sleep(0), BLOCKED_AFTER_SECONDS)
    except TimeoutError:
        return False
    return True
