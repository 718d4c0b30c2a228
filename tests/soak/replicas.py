"""The bot's processes, and the payment service that they call."""

import asyncio
import os
import time

import uvloop
from sqlalchemy import update

from bot.actions.refund.paying import Refunds
from bot.approvals import records
from bot.approvals.states import State
from bot.config.file import load_config
from bot.runtime.logs import configure_logs
from bot.runtime.wiring import running
from bot.shops.interface import Payment
from bot.slack.delivery.poster import Poster
from bot.store.tables import requests
from tests.support import tills
from tests.support.kills import PROCESSES
from tests.support.shop import until


class Till(tills.Till):
    """The worst kind: it pays as often as it is told to, and can't be asked what it has paid."""

    def __init__(self, books):
        self.books = books

    async def pay(self, refund):
        await asyncio.sleep(0.05)
        with self.books.open("a") as books:
            print(refund.order_id, refund.amount, time.time(), file=books)
        await asyncio.sleep(0.05)
        return Payment("paid")


async def _finds_nothing(*_):
    return None


def _forgets_that_it_began(perform):
    async def again(self, request, shops):
        if request.state == State.RUNNING:
            forget = update(requests).where(requests.c.id == request.id).values(state=State.CLEARED)
            await self._db.run(lambda tx: tx.run(forget))
            request = await self._db.read(records.get, request.id)
        await perform(self, request, shops)

    return again


GUARDS = {
    "look-up": lambda: setattr(Poster, "_find", _finds_nothing),
    "running-mark": lambda: setattr(Refunds, "_perform", _forgets_that_it_began(Refunds._perform)),
}
"""How to take each out, to show that the soak notices."""


def _serve(settings, folder, without, is_up):
    os.dup2(os.open(folder / "bot.log", os.O_WRONLY | os.O_APPEND | os.O_CREAT), 2)
    configure_logs()
    tills.current = Till(folder / "books")
    if without:
        GUARDS[without]()

    async def serve():
        async with running(settings, load_config(folder / "signoff.toml")):
            is_up.value = True
            await asyncio.Event().wait()

    uvloop.run(serve())


class Replica:
    def __init__(self, shop, without):
        self._shop, self._without, self._process = shop, without, None

    async def start(self):
        """Killing it first, if it runs."""
        self.kill()
        is_up = PROCESSES.Value("b", False, lock=False)
        arguments = (self._shop.settings, self._shop.folder, self._without, is_up)
        self._process = PROCESSES.Process(target=_serve, args=arguments)
        self._process.start()
        await until(lambda: is_up.value or not self._process.is_alive())
        assert is_up.value, "a replica didn't start"

    def kill(self):
        if self._process:
            self._process.kill()
            self._process.join()
