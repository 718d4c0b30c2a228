"""Running a team's code on an event loop and threads of its own, where it can block without holding up the bot.

There is one such loop for the process, as there is one copy of each module. An async client that a module keeps is
bound to a loop, and graphs, tools and the shop may all share it.
"""

import asyncio
import threading
from collections.abc import Awaitable, Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from contextvars import Context
from functools import cache
from typing import Any, TypeVar

import structlog

T = TypeVar("T")

THREADS = 1000
"""In each pool. They are started as they are needed, and one that hangs is never given back."""


class NeverStarted(TimeoutError):
    """The time ran out while the call waited for its turn, and it will not be made."""


class Aborted(Exception):
    """The code raised something like `SystemExit`, which must not reach the bot's tasks. The text is its name."""


async def run(job: Callable[[], Awaitable[T]], timeout: float | None = None) -> T:
    """Await `job` on the team's loop. A timeout or a cancellation takes effect at once, even if that is blocked."""
    result: Future[T] = Future()

    async def call() -> None:
        if result.set_running_or_notify_cancel():  # a task that is cancelled this way would still take its first step
            try:
                result.set_result(await job())
            except BaseException as error:
                result.set_exception(_contained(error))

    task = _new_context().run(asyncio.run_coroutine_threadsafe, call(), _loop())
    try:
        return await _wait(result, timeout)
    finally:
        task.cancel()


async def run_in_thread(function: Callable[..., T], arguments: dict[str, Any], timeout: float) -> T:
    """Call a sync function in a pool of its own, so that its hung calls take no other function's threads."""
    context = _new_context()

    def call() -> T:
        try:
            return context.run(function, **arguments)
        except BaseException as error:
            raise _contained(error)  # noqa: B904

    return await _wait(_pool_of(function).submit(call), timeout)


def is_started() -> bool:
    return bool(_loop.cache_info().currsize)


async def _wait(result: Future[T], timeout: float | None) -> T:
    try:
        async with asyncio.timeout(timeout):
            return await asyncio.wrap_future(result)
    except TimeoutError:
        if result.cancel():  # which works only until the call starts
            raise NeverStarted from None
        raise


def _contained(error: BaseException) -> Exception:
    if isinstance(error, Exception):
        return error
    aborted = Aborted(type(error).__name__)
    aborted.__cause__ = error
    return aborted


def _new_context() -> Context:
    """Make a context with only the log's fields. The caller's may hold the desk's checkpointer and callbacks."""
    context = Context()
    context.run(structlog.contextvars.bind_contextvars, **structlog.contextvars.get_contextvars())
    return context


@cache
def _pool_of(function: Callable[..., Any]) -> ThreadPoolExecutor:
    return ThreadPoolExecutor(THREADS, "user_tool")


@cache
def _loop() -> asyncio.AbstractEventLoop:
    # Not uvloop's, whose loops all look up host names on the same four threads.
    loop = asyncio.SelectorEventLoop()
    loop.set_default_executor(ThreadPoolExecutor(THREADS, "user_node"))

    def keep_running() -> None:
        while True:
            with suppress(SystemExit, KeyboardInterrupt):  # asyncio lets these out of any task that raises them
                loop.run_forever()

    threading.Thread(target=keep_running, name="user_loop", daemon=True).start()
    return loop
