"""Handing a thread's inbox to the desk or to its workflow, and setting aside a message that neither can take."""

import asyncio

import structlog

from bot.base.notifications import to_customer, to_staff
from bot.base.thread import Thread
from bot.config.live import LiveConfig
from bot.config.workflows import SUPPORT
from bot.conversations import conversations
from bot.conversations.screening import load_backlog
from bot.desk.desk import TRIES, Desk
from bot.jobs.attempts import RetryLater
from bot.jobs.load import TurnThrottle
from bot.slack.audience import Audience
from bot.slack.directory import Directory
from bot.slack.failures import FAILED_CALL
from bot.store import inbox, outbox
from bot.store.backend import Unavailable
from bot.store.database import Database, Drain, Tx
from bot.workflows.intake import Intake

log = structlog.get_logger()


class Inboxes:
    def __init__(
        self,
        db: Database,
        live: LiveConfig,
        directory: Directory,
        audience: Audience,
        desk: Desk,
        throttle: TurnThrottle,
        warm: asyncio.Event,
    ) -> None:
        self._db, self._live, self._audience = db, live, audience
        self._desk, self._intake = desk, Intake(db, live, directory)
        self._throttle, self._warm = throttle, warm

    async def handle(self, thread: Thread, failures: int) -> None:
        await self._throttle.before_starting()
        try:
            waiting = await self._db.read(load_backlog, thread)
            if not waiting.messages:
                return
            if (workflow := waiting.conversation.workflow_in(self._live.current, thread)) == SUPPORT:
                writers = {message.writer for message, _ in waiting.messages}
                if waiting.channel and await self._audience.before_turn(waiting.channel, writers):
                    waiting = await self._db.read(load_backlog, thread)
                await self._warm.wait()
                await self._desk.handle(thread, waiting, failures)
            else:
                await self._intake.handle(thread, waiting, workflow)
        except Exception as error:
            # The desk gives up on a turn by itself, sooner. An outage is no message's fault.
            if failures < TRIES or isinstance(error, (RetryLater, Unavailable, *FAILED_CALL)):
                raise
            log.exception("message_set_aside")
            await self._db.run(self._set_aside, thread, type(error).__name__)

    def _set_aside(self, tx: Tx, thread: Thread, cause: str) -> None:
        say = conversations.wording(tx, self._live.current, thread)
        for first in inbox.waiting(tx, thread)[:1]:
            inbox.mark(tx, [first], "failed")
            outbox.post(tx, thread, to_customer.line(say, "set_aside"))
            outbox.tell_admins(tx, to_staff.SetAside(first.writer, thread, cause))
            tx.work.append(Drain(thread))
