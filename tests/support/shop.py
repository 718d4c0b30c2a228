"""A shop that runs Signoff: the real bot and database, with Slack and the model on loopback."""

import asyncio
import copy
import re
import shutil
import sqlite3
import subprocess
import tempfile
import uuid
from collections import Counter
from contextlib import AsyncExitStack, asynccontextmanager, closing
from datetime import UTC, datetime, timedelta
from decimal import Decimal
from pathlib import Path

import psycopg
from aiohttp import web

from bot.base.period import Period
from bot.config.environment import Settings
from bot.config.file import load_config
from bot.conversations import tickets
from bot.month_end import ledger
from bot.orders import payouts
from bot.orders.importing import importer
from bot.runtime.wiring import running
from bot.sandbox.slack.stand_in import StandIn
from bot.sandbox.slack.workspace import BOT, Workspace
from bot.store import audit
from bot.store.database import Database
from tests.support import tills
from tests.support.model import ScriptedModel, refunds
from tests.support.slack import APPROVALS, BLOG, FINANCE, FLOW, SUPPORT, Faults, button, buttons, shown

ANN, BOB, EVE = "UANN", "UBOB", "UEVE"
STAFF = ADMIN, MAY, MAX, DIRECTOR = "UADMIN", "UMAY", "UMAX", "UDIRECTOR"

CHANGED, DIGEST = "*The settings have changed*", "*Daily digest*"

HEADER = "order_id,email,total,currency,status,tracking_number,created_at,refunded"
ORDERS = [
    "A-1,ann@example.com,3000.00,USD,shipped,ZX-111",
    "A-2,ann@example.com,1000.00,USD,delivered,ZX-222",
    "B-7,bob@example.com,3000.00,USD,shipped,ZX-777",
    "M-9,may@example.com,3000.00,USD,shipped,ZX-999",
]
CONFIG = """
admins = {admins}
{top}
[channels]
CSUPPORT = "support"
{channels}
[approvals]
channel = "CAPPROVALS"
approvers = {approvers}
{approvals}
[limits]
{limits}
{tables}
"""
DEFAULTS = {
    "admins": [ADMIN],
    "top": "",
    "channels": "",
    "approvers": [MAY, MAX],
    "approvals": 'escalate = [{ after = "30m", to = ["UDIRECTOR"] }]',
    "limits": "messages_per_user_per_minute = 1000",
    "tables": "",
}


class StillClock:
    """It moves only when a test moves it, but for a microsecond that keeps events in order."""

    def __init__(self):
        self.now = datetime(2030, 3, 1, 9, tzinfo=UTC)

    def __call__(self):
        self.now += timedelta(microseconds=1)
        return self.now


async def until(condition):
    async with asyncio.timeout(30):
        while not (result := condition()):
            await asyncio.sleep(0.002)
    return result


class Shop:
    def __init__(self, folder, clock):
        self.folder, self.clock = folder, clock
        self.workspace, self.faults, self.model = Workspace(clock), Faults(), ScriptedModel()
        self.slack = StandIn(self.workspace)
        for user in (ANN, BOB, EVE, *STAFF):
            self.workspace.add_person(user, user[1:].title(), f"{user[1:].title()}@example.com")
        self.workspace.add_channel(SUPPORT, "support", *self.workspace.people)
        for channel in (FLOW, BLOG):
            self.workspace.add_channel(channel, channel[1:].lower(), *self.workspace.people)
        for channel in (APPROVALS, FINANCE):
            self.workspace.add_channel(channel, channel[1:].lower(), *STAFF, private=True)
        self.environment = {}
        self.bot = None
        self._running = AsyncExitStack()

    # The operator

    @property
    def settings(self):
        return Settings(_env_file=None, **{name.lower(): value for name, value in self.environment.items()})

    def configure(self, **changes):
        (self.folder / "signoff.toml").write_text(CONFIG.format(**DEFAULTS | changes), "utf-8")
        return load_config(self.folder / "signoff.toml")

    async def start(self, payer=None, **changes):
        """Start the bot, or start it again."""
        await self.stop()
        if payer:
            tills.current, changes["top"] = payer, tills.SETTING + changes.get("top", "")
        bot = running(self.settings, self.configure(**changes), self.clock)
        self.bot = await self._running.enter_async_context(bot)
        await until(lambda: self.slack.socket.is_connected)
        await self.settle()

    async def start_workflow(self, workflow, **changes):
        await self.start(channels=f'{FLOW} = "{workflow}"', **changes)

    async def edit(self, **changes):
        """Save another signoff.toml, valid or not, under the running bot."""
        (self.folder / "signoff.toml").write_text(CONFIG.format(**DEFAULTS | changes), "utf-8")
        await self.reload()

    async def reload(self):
        for _ in range(2):
            await self.bot.reloader.look()
        await self.settle()

    async def stop(self):
        await self._running.aclose()
        await until(lambda: not self.slack.socket.is_connected)
        self.bot = None

    def import_orders(self, *rows, header=HEADER, **options):
        (self.folder / "orders.csv").write_text("\n".join([header, *rows]))
        with closing(Database(self.settings.database, self.clock)) as db:
            return importer.import_orders(db, self.folder / "orders.csv", importer.Options(**options))

    def back_up(self):
        folder = Path(tempfile.mkdtemp(dir=self.folder))
        with closing(Database(self.settings.database, self.clock)) as db:
            db.backend.back_up(folder)
        return folder

    def snapshot(self):
        """Copy the data as a volume's snapshot would, with nothing to show that it is a copy."""
        folder = Path(tempfile.mkdtemp(dir=self.folder))
        if isinstance(place := self.settings.database, Path):
            return shutil.copytree(place.parent, folder, dirs_exist_ok=True)
        subprocess.run(["pg_dump", "--format=custom", f"--file={folder / 'signoff.dump'}", place], check=True)
        return folder

    async def restore(self, saved):
        """Stop the bot, and put a copy in place of its data."""
        await self.stop()
        if isinstance(place := self.settings.database, Path):
            shutil.rmtree(place.parent)
            shutil.copytree(saved, place.parent)
        else:
            self.query("DROP SCHEMA public CASCADE; CREATE SCHEMA public")
            subprocess.run(["pg_restore", "--dbname", place, saved / "signoff.dump"], check=True)

    def _export(self, export):
        with closing(Database(self.settings.database)) as db, db.transaction(reading=True) as tx:
            return list(export(tx))

    def query(self, sql):
        place = self.settings.database
        with closing(psycopg.connect(place) if isinstance(place, str) else sqlite3.connect(place)) as db, db:
            cursor = db.execute(sql)
            return cursor.fetchall() if cursor.description else []

    def paid(self):
        """By order, what finance has been told to pay."""
        totals = Counter()
        for payout in self.payouts():
            totals[payout["order_id"]] += Decimal(payout["amount"])
        return dict(totals)

    def payouts(self):
        return [refund for refund in self.refunds() if refund["paid_via"] == "finance" and refund["state"] != "failed"]

    def refunds(self):
        return self._export(payouts.listing)

    def ledger(self):
        always = Period(datetime(2000, 1, 1, tzinfo=UTC), datetime(2100, 1, 1, tzinfo=UTC))
        return self._export(lambda tx: ledger.entries(tx, always, UTC))

    def tickets(self):
        return self._export(tickets.export)

    def audit(self, event=None):
        return [row for row in self._export(audit.export) if event in (None, row["event"])]

    # Time

    async def settle(self):
        if self.bot:
            await asyncio.wait_for(self.bot.jobs.idle(), 30)

    async def wait(self, **length):
        self.clock.now += timedelta(**length)
        if self.bot:
            await self.bot.sweep()
            await self.settle()

    # People

    def compose(self, user, text, thread=None, channel=SUPPORT, **fields):
        """A message that is in Slack, but of which the bot hasn't heard yet."""
        body = {"text": text, "client_msg_id": uuid.uuid4().hex} | fields
        return self.workspace.post(thread.channel if thread else channel, user, body, thread and thread.ts)

    async def deliver(self, *messages):
        await asyncio.gather(*(self.slack.socket.announce(message.as_json()) for message in messages))

    async def write(self, user, text, thread=None, **fields):
        """Returns the thread, once the bot has done all that it is going to."""
        message = self.compose(user, text, thread, **fields)
        await self.deliver(message)
        await self.settle()
        return thread or message

    async def reword(self, message, text, settle=True):
        """Edit a message. With no text, delete it."""
        before, event = (
            message.as_json(),
            {"type": "message", "channel": message.channel, "ts": self.workspace.next_ts()},
        )
        if text is not None:
            message.body |= {"text": text, "edited": {"user": message.user, "ts": event["ts"]}}
            event |= {"subtype": "message_changed", "message": message.as_json()}
        elif self.replies(message):
            message.user, message.body = "USLACKBOT", {"subtype": "tombstone", "text": "This message was deleted."}
            event |= {"subtype": "message_changed", "message": message.as_json()}
        else:
            self.workspace.delete(message.ts)
            event |= {"subtype": "message_deleted", "deleted_ts": message.ts}
        if self.bot:
            kind = "im" if message.channel.startswith("D") else "channel"
            await self.slack.socket.announce(event | {"previous_message": before, "channel_type": kind})
        if settle:
            await self.settle()

    async def confirm(self, thread):
        """Press the button under a refund that the agent has offered."""
        await self.click(thread.user, self.menu(thread), "Request")

    async def begin(self, text, user=ANN):
        """Start a thread in the workflow's channel."""
        return await self.write(user, text, channel=FLOW)

    async def ask_refund(self, amount, order="A-1", user=ANN, thread=None, then=(), **fields):
        self.model.will(refunds(order, amount), *then)
        return await self.write(user, f"Please refund {amount} on {order}", thread, **fields)

    async def press(self, user, message, label):
        """Returns the modal that opened, if one did, without waiting for what follows."""
        return await self.slack.press(user, button(message, label), message)

    async def click(self, user, message, label):
        await self.press(user, message, label)
        await self.settle()

    async def choose(self, user, thread, label, **entered):
        """Press one of guided mode's buttons, and fill in its form. Returns what the form objects to."""
        return await self.fill_in(user, label, self.menu(thread, label), **entered)

    async def ask_by_form(self, amount, order="A-1", user=ANN, thread=None):
        thread = thread or await self.write(user, "Hello")
        assert not await self.choose(user, thread, "Request", order_id=order, amount=str(amount), reason="It broke")
        return thread

    async def approve(self, user, card=None):
        await self.press(user, card or self.card, "Approve")
        await self.settle()

    async def reject(self, user, reason="Too late", card=None):
        await self.fill_in(user, "Reject", card, reason=reason)

    async def fill_in(self, user, label, card=None, **entered):
        """Press one of a card's buttons, and send its form. Returns what the form objects to."""
        modal = await self.press(user, card or self.card, label)
        errors = await self.slack.submit(user, modal, entered) if modal else {}
        await self.settle()
        return errors

    async def command(self, user, text):
        answer = await self.slack.slash(user, SUPPORT, text)
        await self.settle()
        assert answer.only_for == user
        self.workspace.whispers.remove(answer)  # it has been read
        return shown(answer)

    # What people see

    def _top_level(self, channel):
        return [m for m in self.workspace.messages if (m.channel, m.user, m.thread_ts) == (channel, BOT, None)]

    def posts(self, channel):
        """Without the news that a test brings about just by starting with another config, or by waiting a day."""
        return [post for post in self._top_level(channel) if not shown(post).startswith((CHANGED, DIGEST))]

    def replies(self, thread):
        return [m for m in self.workspace.messages if (m.user, m.thread_ts) == (BOT, thread.ts)]

    def answers(self, thread):
        return [shown(message) for message in self.replies(thread)]

    def files(self, thread):
        return [(file["name"], file["plain_text"]) for m in self.replies(thread) for file in m.body.get("files", ())]

    def card_with(self, text):
        [card] = [card for card in self.open_cards if text in shown(card)]
        return copy.deepcopy(card)

    def menu(self, thread, label=""):
        """The thread's latest message with buttons, or with this one."""
        everything = sorted([*self.workspace.messages, *self.workspace.whispers], key=lambda message: message.ts)
        in_thread = [message for message in everything if message.thread_ts == thread.ts]
        return [m for m in in_thread if any(one["text"]["text"].startswith(label) for one in buttons(m))][-1]

    async def home(self, user):
        await self.slack.open_home(user)
        return self.workspace.homes[user].view

    def whispers(self, user):
        return [shown(whisper) for whisper in self.workspace.whispers if whisper.only_for == user]

    def direct_messages(self, user):
        return [shown(post) for post in self.posts(f"D{user}")]

    def escalations(self, card):
        return [shown(reply) for reply in self.replies(card) if "nobody has decided" in shown(reply)]

    def announced(self, heading):
        return [shown(post) for post in self._top_level(APPROVALS) if heading in shown(post)]

    @property
    def open_cards(self):
        return [message for message in self.posts(APPROVALS) if buttons(message)]

    @property
    def undecided(self):
        """The open cards without the calls for staff."""
        return [card for card in self.open_cards if "Approve" in str(buttons(card))]

    @property
    def card(self):
        """The one open card, as it is on somebody's screen now: this copy keeps its buttons."""
        [card] = self.open_cards
        return copy.deepcopy(card)

    def current(self, card):
        return next(message for message in self.workspace.messages if message.ts == card.ts)


def policy(*stages, when="true", tool="apply_refund", more=""):
    """Each stage is its approvers, or its approvers and its quorum."""
    given = (stage if isinstance(stage, tuple) else (stage, 1) for stage in stages)
    tables = ", ".join(f"{{ approvers = {approvers}, quorum = {quorum} }}" for approvers, quorum in given)
    return f"[[policies]]\ntool = '{tool}'\nwhen = '{when}'\nstages = [{tables}]\n{more}\n"


def request_id(message):
    return re.search(r"R-[A-Z0-9]{8}", shown(message))[0]


@asynccontextmanager
async def open_shop(folder, clock=None, database_url=None):
    shop = Shop(folder, clock or StillClock())
    app = web.Application(client_max_size=10**7, middlewares=[shop.faults.middleware])
    shop.slack.serve(app)
    shop.model.serve(app)
    server = web.AppRunner(app, shutdown_timeout=0.1)
    await server.setup()
    await web.TCPSite(server, "127.0.0.1", 0).start()
    url = f"http://127.0.0.1:{server.addresses[0][1]}"
    shop.environment = {
        "SLACK_BOT_TOKEN": shop.workspace.bot_token,
        "SLACK_APP_TOKEN": shop.workspace.app_token,
        "SLACK_API_URL": f"{url}/api/",
        "OPENAI_API_KEY": "test",
        "OPENAI_BASE_URL": f"{url}/v1",
        "OPENAI_MODEL": "scripted",
        "DATABASE_URL": database_url or f"sqlite:///{folder}/data/signoff.db",
    }
    shop.import_orders(*ORDERS)
    try:
        yield shop
    finally:
        await shop.stop()
        await server.cleanup()
    assert not shop.model.complaints
    assert not shop.model.script, "the model had more to say"
