"""What is loaded beside the running bot: the embedding model, and the rules and articles whenever they change."""

import asyncio
import threading
from collections.abc import AsyncIterator, Awaitable, Callable
from concurrent.futures import Future
from contextlib import asynccontextmanager, suppress

import structlog

from bot.config.desk import check_targets
from bot.config.file import load_config
from bot.config.schema import Config
from bot.embeddings import Embedder
from bot.errors import SignoffError
from bot.knowledge.library import Library
from bot.routing.router import Router

log = structlog.get_logger()

LOOK_SECONDS = 2
STOP_SECONDS = 5
WARM_UP_SECONDS = 8
"""How long after the start a turn waits for the embedding model. A first download takes longer, and is done without."""


class Resources:
    def __init__(self, config: Config, router: Router, tell_admins: Callable[[str], Awaitable[None]]) -> None:
        self._config, self._router, self._tell_admins = config, router, tell_admins
        self.library = Library(config.file.parent / config.knowledge.path) if config.knowledge.path else None
        self.warm = asyncio.Event()
        self._embedder: Embedder | None = None
        self._worker: threading.Thread | None = None
        self._config_seen = self._config_stamp()

    @asynccontextmanager
    async def kept_fresh(self) -> AsyncIterator[None]:
        if self.library is not None:
            await asyncio.to_thread(self.library.refresh)  # at the start, a bad file is an error
        asyncio.get_running_loop().call_later(WARM_UP_SECONDS, self.warm.set)
        tasks = [asyncio.create_task(self._keep(self.reload_rules)), asyncio.create_task(self._warm_up_and_keep())]
        try:
            yield
        finally:
            for task in tasks:
                task.cancel()
            if self.library is not None:
                self.library.stop()
            if self._worker:  # to exit while it is inside the model would abort the process
                await asyncio.to_thread(self._worker.join, STOP_SECONDS)

    async def reload_rules(self) -> None:
        if (stamp := self._config_stamp()) == self._config_seen:
            return
        self._config_seen = stamp
        try:
            rules = load_config(self._config.file).routing.rules
            check_targets(rules, self._config.agents)
        except (SignoffError, ValueError, OSError) as error:
            await self._report("The routing rules stay as they were", error)
        else:
            self._router.use_rules(rules)
            log.info("rules_reloaded", count=len(rules))

    async def reload_articles(self) -> None:
        if (library := self.library) is not None:
            try:
                await self._in_background(lambda: library.refresh(self._embedder))
            except SignoffError as error:
                await self._report("The articles stay as they were", error)

    async def _warm_up_and_keep(self) -> None:
        def load(model: str) -> None:
            self._embedder = Embedder(model)
            self._router.use_embedder(self._embedder)

        if model := self._config.embeddings.model:
            try:
                await self._in_background(lambda: load(model))
            except SignoffError as error:
                await self._report("I'm routing and searching without the embedding model", error)
            await self.reload_articles()
        self.warm.set()
        if self.library is not None:
            await self._keep(self.reload_articles)

    async def _keep(self, reload: Callable[[], Awaitable[None]]) -> None:
        while True:
            await asyncio.sleep(LOOK_SECONDS)
            try:
                await reload()
            except Exception:
                log.exception("reload_failed")

    async def _report(self, consequence: str, error: Exception) -> None:
        log.warning("not_loaded", consequence=consequence, error=str(error))
        await self._tell_admins(f"{consequence}. {error}")

    async def _in_background(self, job: Callable[[], object]) -> None:
        """Like `asyncio.to_thread`, but the process needn't wait for it to exit: a download can take minutes."""
        done: Future[object] = Future()

        def run() -> None:
            if done.set_running_or_notify_cancel():
                try:
                    done.set_result(job())
                except Exception as error:
                    done.set_exception(error)

        self._worker = threading.Thread(target=run, daemon=True)
        self._worker.start()
        await asyncio.wrap_future(done)

    def _config_stamp(self) -> tuple[int, int] | None:
        with suppress(OSError):
            status = self._config.file.stat()
            return status.st_mtime_ns, status.st_size
        return None
