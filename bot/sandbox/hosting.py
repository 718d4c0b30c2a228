"""The bot and the stand-in for Slack, running together on loopback with data of their own."""

from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import AsyncExitStack, asynccontextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from aiohttp import web
from pydantic import SecretStr

from bot.base.network import serving
from bot.config.environment import SQLITE, Settings
from bot.config.schema import Config
from bot.runtime.bot import Bot
from bot.runtime.overrides import NO_OVERRIDES, Overrides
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
    overrides: Overrides = NO_OVERRIDES,
) -> AsyncIterator[tuple[str, Bot]]:
    """Run the stand-in and the bot, and yield the address and the bot. Use only the visitor's model settings."""
    app = web.Application(middlewares=[guard.only_this_page])
    app.on_response_prepare.append(guard.add_headers)
    slack.serve(app)
    also_serve(app)

    async with AsyncExitStack() as stack:
        server = serving(app, "127.0.0.1", port, shutdown_seconds=0.1, fix=" Leave out --port for a free one.")
        address = f"http://127.0.0.1:{await stack.enter_async_context(server)}/"
        folder = Path(stack.enter_context(TemporaryDirectory(prefix="signoff-demo-")))
        database = folder / "data" / "signoff.db"
        # Unlike the constructor, this reads neither the environment nor .env: all else keeps its default.
        settings = Settings.model_construct(
            slack_bot_token=SecretStr(slack.workspace.bot_token),
            slack_app_token=SecretStr(slack.workspace.app_token),
            slack_api_url=f"{address}api/",
            database_url=f"{SQLITE}{database}",
            signoff_model=visitors.signoff_model,
            openai_model=visitors.openai_model,
            openai_api_key=visitors.openai_api_key,
            openai_base_url=visitors.openai_base_url,
        )
        sample.import_data(database, customers)
        bot = running(settings, config_in(folder), slack.workspace.clock, overrides=overrides)
        yield address, await stack.enter_async_context(bot)
