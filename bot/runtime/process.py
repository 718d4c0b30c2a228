"""`signoff run` as a process: its start and its signals."""

import asyncio
import gc
import os
import signal
import threading
from collections.abc import Coroutine
from contextlib import suppress

import structlog
import uvloop

from bot.config.environment import Settings
from bot.config.schema import Config
from bot.runtime.logs import configure_logs
from bot.runtime.wiring import Ports, running

log = structlog.get_logger()


def run(settings: Settings, config: Config, ports: Ports, debug: bool) -> None:
    configure_logs(debug=debug)
    for policy in (None, *config.policies):
        for rung in (policy or config.approvals).escalate:
            if rung not in config.timing(policy).ladder:
                log.warning("escalation_never_reached", to=rung.to, fix="set its `after` below `expire_after`")
    if not settings.model:
        log.warning("guided_mode", why="no model is set, so customers get buttons", fix="set SIGNOFF_MODEL in .env")

    async def bot() -> None:
        async with running(settings, config, ports=ports):
            gc.freeze()  # the libraries' objects stay for good, so collections needn't walk them
            gc.set_threshold(20_000)  # by then most of a turn's objects are gone, and cost a collection nothing
            log.info("connected", channels=len(config.channels), model=settings.model)
            await asyncio.Event().wait()

    with asyncio.Runner(loop_factory=uvloop.new_event_loop) as runner:
        runner.get_loop().run_until_complete(until_signalled(bot()))
        # A team's sync node or tool can't be cancelled, and Python would wait for it for ever.
        last_resort = threading.Timer(1, os._exit, [0])
        last_resort.daemon = True
        last_resort.start()


async def until_signalled(work: Coroutine[None, None, None]) -> None:
    """Cancel the work on SIGTERM or Ctrl-C, and return once it has cleaned up."""

    def stop() -> None:
        if not task.cancelling():  # a second signal must not cut the clean-up short
            log.info("stopping")
            task.cancel()

    task, loop = asyncio.create_task(work), asyncio.get_running_loop()
    for number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(number, lambda *_: loop.call_soon_threadsafe(stop))
    with suppress(asyncio.CancelledError):
        await task
