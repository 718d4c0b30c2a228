"""The tools, the router, the graphs and the articles. They follow the config as it changes."""

import asyncio
import threading
from collections.abc import AsyncIterator, Awaitable, Callable
from concurrent.futures import Future
from contextlib import aclosing, asynccontextmanager
from dataclasses import dataclass
from functools import lru_cache
from operator import attrgetter
from typing import TYPE_CHECKING

import structlog

from bot.base.errors import SignoffError
from bot.config.schema import Config
from bot.desk.agents import build_agents
from bot.desk.routing.router import Router
from bot.knowledge.embeddings import Embedder
from bot.knowledge.library import Library, cache_folder
from bot.models.providers import Models
from bot.runtime import user_loop_watch
from bot.runtime.overrides import Overrides
from bot.runtime.preloading import preload
from bot.shops.shops import Shops, load_own
from bot.store.checkpoints import Checkpoints
from bot.store.database import Database
from bot.tools.own_tool import OwnTool
from bot.tools.toolbox import Toolbox
from bot.workflows import loading
from bot.workflows.loading import Workflow
from graphs.desk.graph import DeskGraph, build_desk

if TYPE_CHECKING:  # it needs an extra
    from bot.shops.stripe_billing import StripeBilling

log = structlog.get_logger()

LOOK_SECONDS = 2
STOP_SECONDS = 5
WARM_UP_SECONDS = 8
"""How long after the start a turn waits for the embedding model. A first download takes longer, and is done without."""

# Embedding examples or articles again takes seconds or minutes, so a part is kept unless these have changed.
OF_THE_ROUTER = attrgetter("agents", "models", "routing.model", "limits.model_timeout", "embeddings")
OF_THE_LIBRARY = attrgetter("knowledge", "embeddings")


@dataclass(frozen=True)
class Parts:
    config: Config
    tools: dict[str, OwnTool]
    shops: Shops
    router: Router
    graph: DeskGraph
    workflows: dict[str, Workflow | None]
    library: Library | None


class Resources:
    parts: Parts

    def __init__(
        self,
        db: Database,
        models: Models,
        stripe: "StripeBilling | None",
        checkpoints: Checkpoints,
        tell_admins: Callable[[str], Awaitable[None]],
        overrides: Overrides,
    ) -> None:
        self.overrides = overrides
        self._models, self._checkpoints, self._tell_admins = models, checkpoints, tell_admins
        self._db, self._stripe, self._toolbox = db, stripe, Toolbox(db)
        self.warm = asyncio.Event()
        self._load_embedder = lru_cache(1)(Embedder)
        self.embedder: Embedder | None = None
        self._router_taught: Router | None = None
        self._worker: threading.Thread | None = None

    @asynccontextmanager
    async def kept_fresh(self, config: Config) -> AsyncIterator[None]:
        async with aclosing(self._toolbox):
            self.parts = await self.prepare(config, None)
            async with self._refreshing():
                yield

    @asynccontextmanager
    async def _refreshing(self) -> AsyncIterator[None]:
        asyncio.get_running_loop().call_later(WARM_UP_SECONDS, self.warm.set)
        tasks = [asyncio.create_task(self._keep()), asyncio.create_task(user_loop_watch.watch(self._tell_admins))]
        try:
            yield
        finally:
            for task in tasks:
                task.cancel()
            if self.parts.library is not None:
                self.parts.library.stop()
            if self._worker:  # to exit while it is inside the model would abort the process
                await asyncio.to_thread(self._worker.join, STOP_SECONDS)

    async def prepare(self, config: Config, old: Parts | None) -> Parts:
        """Build the parts for a config, or raise if a tool, a graph or the articles won't load. `use` applies them."""
        await preload(config, old.config if old else None)
        tools = {name: self.overrides.tool(name, tool) for name, tool in (await self._toolbox.load(config)).items()}
        shops = Shops(self._db, self._stripe, load_own(config, tools))
        loaded = loading.load(config, self._models, tools, self._toolbox.listed(config))
        saver = self._checkpoints.for_workflow(loading.own_classes(config))
        workflows = {name: one and self.overrides.workflow(one.saving_to(saver)) for name, one in loaded.items()}

        is_same = old and OF_THE_ROUTER(old.config) == OF_THE_ROUTER(config)
        router = (
            old.router if old and is_same else Router(config, self._models.get(config.models, config.routing.model))
        )
        patience = config.limits.model_timeout.total_seconds()
        graph = build_desk(build_agents(config, tools, self._models), router, self._checkpoints, patience)
        if old and OF_THE_LIBRARY(old.config) == OF_THE_LIBRARY(config):
            return Parts(config, tools, shops, router, graph, workflows, old.library)
        library = Library.of(config, cache_folder(self._db.place))
        if library is not None:
            await asyncio.to_thread(library.refresh)
        return Parts(config, tools, shops, router, graph, workflows, library)

    async def use(self, parts: Parts) -> None:
        if self.parts.library is not None and self.parts.library is not parts.library:
            self.parts.library.stop()
        parts.router.use_rules(parts.config.routing.rules)
        self.parts = parts
        await self._toolbox.aclose(but_for=parts.config)

    async def refresh(self) -> None:
        """Give the embedding model to a new router, and read any articles that have changed."""
        parts = self.parts

        def teach_router(model: str) -> None:
            self.embedder = self._load_embedder(model)
            parts.router.use_embedder(self.embedder)

        if parts.router is not self._router_taught:
            self._router_taught, self.embedder = parts.router, None
            if model := parts.config.embeddings.model:
                await self._try(lambda: teach_router(model), "I'm routing and searching without the embedding model")
        if (library := parts.library) is not None:
            if library.site:
                library.site.fetch_if_due()
            for notice in library.notices.take():
                await self._tell_admins(notice)
            await self._try(lambda: library.refresh(self.embedder), "The articles stay as they were")

    async def _keep(self) -> None:
        while True:
            try:
                await self.refresh()
            except Exception:
                log.exception("refresh_failed")
            self.warm.set()
            await asyncio.sleep(LOOK_SECONDS)

    async def _try(self, job: Callable[[], object], consequence: str) -> None:
        try:
            await self._in_background(job)
        except SignoffError as error:
            log.warning("not_loaded", consequence=consequence, error=str(error))
            await self._tell_admins(f"{consequence}. {error}")

    async def _in_background(self, job: Callable[[], object]) -> None:
        """Run a job in a daemon thread. Unlike `asyncio.to_thread`, a download of minutes won't hold up the exit."""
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
