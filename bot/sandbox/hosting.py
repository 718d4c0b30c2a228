"""The bot and the stand-in for Slack, running together on loopback with data of their own."""

import os
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import AsyncExitStack, asynccontextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from aiohttp import web
from pydantic import SecretStr

from bot.config.environment import SQLITE, Settings
from bot.config.schema import Config
from bot.errors import SignoffError
from bot.runtime.bot import Bot
from bot.runtime.wiring import running
from bot.sandbox import guard, sample
from bot.sandbox.slack.stand_in import StandIn


@asynccontextmanager
async def hosted(
    slack: StandIn,
    visitors: Settings,
    config_in: Callable[[Path], Config],
    customers: Sequence[sample.Persona],
    port: int = 0,
    also_serve: Callable[[web.Application], None] = lambda app: None,
) -> AsyncIterator[tuple[str, Bot]]:
    """Gives the address and the bot. Of the visitor's own settings it takes the model's, and no other."""
    app = web.Application(middlewares=[guard.only_this_page])
    app.on_response_prepare.append(guard.add_headers)
    slack.serve(app)
    also_serve(app)

    async with AsyncExitStack() as stack:
        address = await stack.enter_async_context(_on_loopback(app, port))
        folder = Path(stack.enter_context(TemporaryDirectory(prefix="signoff-demo-")))
        database = folder / "data" / "signoff.db"
        # Unlike the constructor, this reads neither the environment nor .env: all else keeps its default.
        settings = Settings.model_construct(
            slack_bot_token=SecretStr(slack.workspace.bot_token),
            slack_app_token=SecretStr(slack.workspace.app_token),
            slack_api_url=f"{address}api/",
            database_url=f"{SQLITE}{database}",
            openai_model=visitors.openai_model,
            openai_api_key=visitors.openai_api_key,
            openai_base_url=visitors.openai_base_url,
        )
        sample.import_orders(database, customers)
        yield address, await stack.enter_async_context(running(settings, config_in(folder), slack.workspace.clock))


@asynccontextmanager
async def _on_loopback(app: web.Application, port: int) -> AsyncIterator[str]:
    server = web.AppRunner(app, shutdown_timeout=0.1, access_log=None)
    await server.setup()
    try:
        try:
            await web.TCPSite(server, "127.0.0.1", port).start()
        except OSError as error:
            cause = os.strerror(error.errno or 0)
            raise SignoffError(f"Can't listen on port {port}: {cause}. Leave out --port for a free one.") from None
        yield f"http://127.0.0.1:{server.addresses[0][1]}/"
    finally:
        await server.cleanup()
