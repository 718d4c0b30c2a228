"""The one place where the parts are put together, for production and the tests alike."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from dataclasses import dataclass
from datetime import UTC
from pathlib import Path

import aiohttp
import openai
from apscheduler.schedulers.asyncio import AsyncIOScheduler
from filelock import FileLock, Timeout
from langchain_openai import ChatOpenAI
from pydantic import SecretStr
from slack_bolt.adapter.socket_mode.aiohttp import AsyncSocketModeHandler
from slack_sdk.web.async_client import AsyncWebClient

from bot.approvals.effects import RefundEffects
from bot.approvals.runner import ActionRunner
from bot.config.environment import Settings
from bot.config.schema import Config
from bot.desk.drain import Desk
from bot.errors import SignoffError
from bot.orders.payouts import Payer, RecordForFinance
from bot.runtime.lanes import Lanes
from bot.runtime.sweep import sweep, tidy
from bot.slack import startup
from bot.slack.directory import Directory
from bot.slack.listeners import build_bolt_app
from bot.slack.sender import Sender
from bot.store.checkpoints import Checkpoints
from bot.store.database import Advance, Clock, Database, Drain, Send, Work, system_clock

SLACK_TIMEOUT_SECONDS = 15
SHUTDOWN_SECONDS = 7.5


@dataclass(frozen=True)
class Bot:
    db: Database
    lanes: Lanes

    async def sweep(self) -> None:
        await sweep(self.db, self.lanes)


@asynccontextmanager
async def running(
    settings: Settings, config: Config, clock: Clock = system_clock, payer: Payer | None = None
) -> AsyncIterator[Bot]:
    """The bot, connected to Slack. On the way out it stops listening, and finishes what it has begun."""
    async with AsyncExitStack() as stack:
        path = settings.database_path
        db = Database(path, clock)
        stack.callback(db.close)
        stack.callback(_lock(path).release)
        checkpoints = Checkpoints(path.with_suffix(".checkpoints.db"))
        stack.callback(checkpoints.close)

        session = aiohttp.ClientSession(timeout=aiohttp.ClientTimeout(total=SLACK_TIMEOUT_SECONDS))
        client = AsyncWebClient(
            settings.slack_bot_token.get_secret_value(),
            settings.slack_api_url,
            session=await stack.enter_async_context(session),
            retry_handlers=[],  # the default one can post twice; the sender owns the retries
        )
        identity = await startup.identify(client)
        await startup.check_approvers_channel(client, config.approvals.channel)
        directory = Directory(client, identity)

        model = _model(settings, config, await stack.enter_async_context(openai.DefaultAioHttpClient()))
        desk = Desk(db, checkpoints, config, directory, model)
        actions = ActionRunner(db, checkpoints, RefundEffects(db, payer or RecordForFinance(db)))
        sender = Sender(db, config, client, directory)
        await sender.recover()

        async def do(work: Work, failures: int) -> None:
            match work:
                case Drain(thread):
                    await desk.drain(thread, failures)
                case Advance(request_id):
                    await actions.advance(request_id)
                case Send(lane):
                    await sender.send(lane)

        bot = Bot(db, Lanes(do, clock))
        db.on_work = bot.lanes.wake
        stack.push_async_callback(bot.lanes.finish, SHUTDOWN_SECONDS)

        app_token = settings.slack_app_token.get_secret_value()
        socket = AsyncSocketModeHandler(build_bolt_app(db, config, client, directory, identity), app_token)
        stack.push_async_callback(_hang_up, socket)
        socket.client.wss_uri = await startup.socket_url(client, app_token)
        await socket.connect_async()  # type: ignore[no-untyped-call]

        await bot.sweep()
        scheduler = AsyncIOScheduler(timezone=UTC, job_defaults={"misfire_grace_time": None, "coalesce": True})
        scheduler.add_job(bot.sweep, "interval", seconds=1)
        scheduler.add_job(db.run, "interval", [tidy], hours=1)
        scheduler.start()
        stack.callback(scheduler.shutdown, wait=False)
        yield bot


async def _hang_up(socket: AsyncSocketModeHandler) -> None:
    """A dead connection would take ten seconds to say goodbye."""
    with suppress(TimeoutError):
        await asyncio.wait_for(socket.close_async(), 1)  # type: ignore[no-untyped-call]


def _lock(database: Path) -> FileLock:
    """One run per thread at a time holds only within a process, so a second one is refused."""
    lock = FileLock(database.with_suffix(".lock"), mode=0o600)
    try:
        lock.acquire(blocking=False)
    except Timeout:
        raise SignoffError(f"Another `signoff run` is using {database}. Stop it first.") from None
    return lock


def _model(settings: Settings, config: Config, http_client: openai.DefaultAioHttpClient) -> ChatOpenAI:
    return ChatOpenAI(
        model=settings.openai_model,
        base_url=settings.openai_base_url,
        api_key=settings.openai_api_key or SecretStr("none"),  # the client wants one even if the server doesn't
        timeout=config.limits.model_timeout.total_seconds(),  # by default it has none
        max_retries=1,
        use_responses_api=False,  # or some model names would switch it to an API that only OpenAI has
        http_async_client=http_client,
    )
