"""The one place where the parts are put together, for production, the demo and the tests alike."""

import asyncio
from collections.abc import AsyncIterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractAsyncContextManager, AsyncExitStack, aclosing, asynccontextmanager
from dataclasses import dataclass
from datetime import UTC
from functools import partial

from apscheduler.schedulers.asyncio import AsyncIOScheduler

from bot.actions import changes, earlier_calls, recovery
from bot.actions.action import Effects
from bot.actions.refund.paying import Refunds
from bot.actions.ticket_copy import Forwarder
from bot.approvals.runner import ActionRunner
from bot.approvals.team import Teams
from bot.base.json_schema import Schema
from bot.base.network import serving
from bot.base.notifications import Text
from bot.config.environment import Settings
from bot.config.live import LiveConfig
from bot.config.schema import Config
from bot.desk.desk import Desk
from bot.jobs.attempts import Attempts
from bot.jobs.load import TurnThrottle
from bot.jobs.queue import JobQueue, local_queue
from bot.models.providers import open_models
from bot.runtime import reload
from bot.runtime.bot import Bot
from bot.runtime.health import Health
from bot.runtime.inboxes import Inboxes
from bot.runtime.kinds import KINDS
from bot.runtime.overrides import NO_OVERRIDES, Overrides
from bot.runtime.reload import Reloader
from bot.runtime.resources import Resources
from bot.shops.shops import open_stripe
from bot.slack import startup
from bot.slack.audience import SURVEY_SECONDS, Audience
from bot.slack.client import listening, listening_on, open_client
from bot.slack.commands.dispatch import Commands
from bot.slack.delivery.private_channels import WATCH_SECONDS, PrivateChannels
from bot.slack.delivery.sender import Sender
from bot.slack.delivery.thinking import Thinking
from bot.slack.directory import RELIST_SECONDS, Directory
from bot.slack.history.catch_up import History
from bot.slack.history.recall import Recall
from bot.slack.listeners.app import build_bolt_app
from bot.slack.listeners.events import ChannelEvents
from bot.slack.render.text import address_of
from bot.store import bookmarks, names, outbox, restores
from bot.store.database import (
    Advance,
    CatchUp,
    Clock,
    Database,
    Drain,
    Follow,
    Forward,
    LookUp,
    Proceed,
    Review,
    Send,
    Tx,
    Work,
    system_clock,
)
from bot.workflows import loading
from bot.workflows.runner import WorkflowRunner


@dataclass(frozen=True)
class Ports:
    host: str = "127.0.0.1"
    http: int | None = None
    """For Slack's requests, instead of a socket."""
    health: int | None = None


NO_PORTS = Ports()


THREADS = 100
"""For search, and for models with a sync client. With the default handful, a few slow calls would hold up the rest."""


@asynccontextmanager
async def running(
    settings: Settings,
    config: Config,
    clock: Clock = system_clock,
    ports: Ports = NO_PORTS,
    overrides: Overrides = NO_OVERRIDES,
) -> AsyncIterator[Bot]:
    """Start the bot, connected to Slack, and yield it. On exit it stops listening, and finishes what it has begun."""
    asyncio.get_running_loop().set_default_executor(ThreadPoolExecutor(THREADS))
    config = overrides.config(config)
    async with AsyncExitStack() as stack:
        db = Database(settings.database, clock, KINDS)
        stack.callback(db.close)
        checkpoints = await stack.enter_async_context(db.backend.checkpoints())

        client = await stack.enter_async_context(open_client(settings))
        identity = await startup.identify(client)
        await startup.check_channels(client, config)
        directory = Directory(client, identity)
        live = LiveConfig(config)
        teams, private_channels = Teams(db, live, directory), PrivateChannels(db, live, client)

        async def tell_admins(text: str) -> None:
            await db.run(outbox.tell_admins, Text(text))

        async def list_groups() -> None:
            """Keep a recent list of each group, for a click that comes under Slack's rate limit."""
            await directory.roster(live.current.all_staff)

        models = await stack.enter_async_context(open_models(settings))
        stripe = await stack.enter_async_context(open_stripe(settings, db))
        resources = Resources(db, models, stripe, checkpoints, tell_admins, overrides)
        await stack.enter_async_context(resources.kept_fresh(config))
        await db.run(_begin, config, loading.schemas_of(resources.parts.workflows, resources.parts.tools))
        await db.read(live.refresh)
        await list_groups()

        thinking = await stack.enter_async_context(aclosing(Thinking(client)))
        audience = Audience(db, client, directory)
        throttle, recall = TurnThrottle(db), Recall(db, live, client, directory, audience)
        desk = Desk(db, checkpoints, live, directory, lambda: resources.parts, throttle, thinking.shown_in)
        inboxes = Inboxes(db, live, directory, audience, desk, throttle, resources.warm)
        history = History(db, live, client, directory, recall)
        workflows = WorkflowRunner(
            db, checkpoints, live, directory, lambda: resources.parts, throttle, thinking.shown_in
        )
        refunds = Refunds(db, live, lambda: resources.parts.shops)
        effects = Effects(db, live, refunds, lambda: resources.parts.tools, lambda: resources.parts.shops.billing)
        forwarder = Forwarder(
            db, directory, lambda: resources.parts.tools, partial(address_of, directory.workspace_url)
        )
        actions = ActionRunner(db, checkpoints, teams, effects)
        sender = Sender(db, live, client, directory, teams, private_channels, audience)
        await sender.recover()

        async def do(work: Work, failures: int) -> None:
            await recall.before(work)
            match work:
                case Drain(thread):
                    await inboxes.handle(thread, failures)
                case Proceed(thread):
                    await workflows.proceed(thread)
                case Advance(request_id):
                    await actions.advance(request_id)
                case Follow(request_id):
                    await refunds.follow(request_id)
                case Send(lane):
                    await sender.send(lane, failures)
                case CatchUp(source):
                    await history.catch_up(source)
                case LookUp(user):
                    await db.run(names.keep, user, await directory.name(user))
                case Forward(ticket):
                    await forwarder.forward(ticket)
                case Review():
                    await reload.review(db, live, teams)

        jobs = await stack.enter_async_context(_job_queue(db, Attempts(do, clock)))
        db.on_work = jobs.wake

        secret = settings.slack_signing_secret.get_secret_value() if ports.http else None
        events = ChannelEvents(db, live, directory, private_channels)
        commands = Commands(db, live, directory, teams, lambda: resources.embedder)
        app = build_bolt_app(
            db,
            live,
            client,
            directory,
            teams,
            audience,
            events,
            commands,
            identity,
            secret,
            lambda: resources.parts.tools,
        )
        connection = await stack.enter_async_context(
            listening_on(app, ports.host, ports.http)
            if ports.http
            else listening(app, directory.bot_user, client, settings.slack_app_token.get_secret_value())
        )
        health, reloader = Health(db, connection), Reloader(db, live, client, resources, tell_admins)
        if ports.health:
            await stack.enter_async_context(serving(health.app(), ports.host, ports.health))

        bot = Bot(db, live, teams, jobs, resources, reloader, health, connection, audience)
        bot.jobs.wake(Review())
        await bot.sweep()
        scheduler = AsyncIOScheduler(timezone=UTC, job_defaults={"misfire_grace_time": None, "coalesce": True})
        scheduler.add_job(bot.sweep, "interval", seconds=1)
        scheduler.add_job(bot.reloader.look, "interval", seconds=reload.LOOK_SECONDS)
        scheduler.add_job(private_channels.watch, "interval", seconds=WATCH_SECONDS)
        scheduler.add_job(audience.survey, "interval", seconds=SURVEY_SECONDS, next_run_time=system_clock())
        scheduler.add_job(list_groups, "interval", seconds=RELIST_SECONDS)
        scheduler.add_job(bot.tidy, "interval", hours=1)
        scheduler.start()
        stack.callback(scheduler.shutdown, wait=False)
        yield bot


def _begin(tx: Tx, config: Config, schemas: Mapping[str, Schema]) -> None:
    restores.require_not_moved(tx)
    recovery.look_for_backup(tx, config)
    changes.take_in_file(tx, config)
    earlier_calls.enter(tx, config, schemas)
    bookmarks.fall_behind(tx)  # before any work, which must know that the history is unread


def _job_queue(db: Database, attempts: Attempts) -> AbstractAsyncContextManager[JobQueue]:
    if not db.backend.is_shared:
        return local_queue(attempts)
    from bot.jobs.shared_queue import shared_queue
    from bot.store.postgres import Postgres

    assert isinstance(db.backend, Postgres)
    return shared_queue(attempts, db.backend.conninfo)
