"""Several bots on one PostgreSQL database."""

import asyncio
import signal
from contextlib import AsyncExitStack
from datetime import timedelta

import pytest

from bot.runtime.wiring import running
from bot.store import audit
from bot.store.backend import Superseded, claiming
from tests.support.model import says
from tests.support.postgres import on_postgres, scratch_database
from tests.support.process import logged, signoff_run
from tests.support.shop import ADMIN, ANN, MAX, MAY, until

pytestmark = on_postgres


@pytest.fixture
async def second(shop):
    async with running(shop.settings, shop.configure(), shop.clock) as bot:
        yield bot


async def test_each_escalation_fires_once_and_two_clicks_pay_once(shop, second):
    await shop.ask_refund(800)
    card = shop.card
    shop.clock.now += timedelta(minutes=31)
    await asyncio.gather(shop.bot.sweep(), second.sweep())
    await asyncio.gather(*(shop.press(user, card, "Approve") for user in (MAY, MAX)))
    await asyncio.gather(shop.settle(), second.jobs.idle())
    await shop.settle()
    assert (len(shop.audit("escalated")), len(shop.audit("approved")), shop.paid()) == (1, 1, {"A-1": 800})


async def test_a_command_that_one_takes_reaches_the_other(shop, second):
    await shop.command(ADMIN, "pause")
    await asyncio.gather(shop.bot.sweep(), second.sweep())
    assert shop.bot.live.current == second.live.current != shop.bot.live.file


async def test_replicas_that_start_together_migrate_safely_and_stop_cleanly(closed_shop):
    shop = closed_shop
    shop.configure()
    shop.model.will(says("Restart it."))
    with scratch_database() as shop.environment["DATABASE_URL"]:
        async with AsyncExitStack() as stack:
            replicas = [await stack.enter_async_context(signoff_run(shop)) for _ in range(3)]
            await asyncio.gather(*(logged(replica, "connected") for replica in replicas))
            thread = await shop.write(ANN, "It crashes")
            await until(lambda: shop.answers(thread))
            for replica in replicas:
                replica.terminate()
            assert [await replica.wait() for replica in replicas] == [0, 0, 0]
    assert shop.answers(thread) == ["Restart it."]


async def test_a_frozen_replica_is_taken_over_and_commits_nothing_when_it_wakes(closed_shop):
    shop = closed_shop
    shop.configure(limits='model_timeout = "5m"')
    async with signoff_run(shop) as frozen:

        def freeze(request):
            frozen.send_signal(signal.SIGSTOP)
            return says("Stale.")

        shop.model.will(freeze, says("Fresh."), says("Bye."))
        await logged(frozen, "connected")
        thread = await shop.write(ANN, "It crashes")
        await until(lambda: shop.model.requests)
        async with signoff_run(shop) as other:
            await logged(other, "turn_taken")
            before = shop.query("SELECT checkpoint_id FROM conversations")
            frozen.send_signal(signal.SIGCONT)
            assert "Superseded" in (await logged(frozen, "work_put_off"))["cause"]
            assert shop.query("SELECT checkpoint_id FROM checkpoints") == before
            await shop.write(ANN, "It stopped", thread)
            await until(lambda: "Bye." in shop.answers(thread))
    assert (shop.answers(thread), shop.model.heard("assistant")) == (["Fresh.", "Bye."], ["Fresh."])


async def test_the_tables_refuse_a_job_that_is_no_longer_ours(shop):
    with claiming(10**9), pytest.raises(Superseded):
        await shop.bot.db.run(audit.record, "stale", None)
    await shop.bot.db.run(audit.record, "fresh", None)
    assert (shop.audit("stale"), len(shop.audit("fresh"))) == ([], 1)
