"""The one place where the parts are put together, for production, the demo and the tests alike."""

from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass
from datetime import UTC
from pathlib import Path

from apscheduler.schedulers.asyncio import AsyncIOScheduler
from filelock import FileLock, Timeout

from bot.approvals.effects import RefundEffects
from bot.approvals.runner import ActionRunner
from bot.config.environment import Settings
from bot.config.schema import Config
from bot.desk.drain import Desk
from bot.errors import SignoffError
from bot.orders.payouts import Payer, RecordForFinance
from bot.runtime.lanes import Lanes
from bot.runtime.model import open_model
from bot.runtime.sweep import sweep, tidy
from bot.slack import startup
from bot.slack.approvers_channel import WATCH_SECONDS, ApproversChannel
from bot.slack.client import listening, open_client
from bot.slack.directory import Directory
from bot.slack.listeners.app import build_bolt_app
from bot.slack.sender import Sender
from bot.store.checkpoints import Checkpoints
from bot.store.database import Advance, Clock, Database, Drain, Send, Work, system_clock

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

        client = await stack.enter_async_context(open_client(settings))
        identity = await startup.identify(client)
        await startup.check_approvers_channel(client, config.approvals.channel)
        directory = Directory(client, identity)
        approvers_channel = ApproversChannel(db, config, client, directory)

        model = await stack.enter_async_context(open_model(settings)) if settings.openai_model else None
        desk = Desk(db, checkpoints, config, directory, model)
        actions = ActionRunner(db, checkpoints, RefundEffects(db, payer or RecordForFinance(db)))
        sender = Sender(db, config, client, directory, approvers_channel)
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

        app = build_bolt_app(db, config, client, directory, approvers_channel, identity)
        await stack.enter_async_context(listening(app, client, settings.slack_app_token.get_secret_value()))

        await bot.sweep()
        scheduler = AsyncIOScheduler(timezone=UTC, job_defaults={"misfire_grace_time": None, "coalesce": True})
        scheduler.add_job(bot.sweep, "interval", seconds=1)
        scheduler.add_job(approvers_channel.watch, "interval", seconds=WATCH_SECONDS)
        scheduler.add_job(db.run, "interval", [tidy], hours=1)
        scheduler.start()
        stack.callback(scheduler.shutdown, wait=False)
        yield bot


def _lock(database: Path) -> FileLock:
    """One run per thread at a time holds only within a process, so a second one is refused."""
    lock = FileLock(database.with_suffix(".lock"), mode=0o600)
    try:
        lock.acquire(blocking=False)
    except Timeout:
        raise SignoffError(f"Another `signoff run` is using {database}. Stop it first.") from None
    return lock
