"""Real processes with a team's graph that blocks or dies after its effect."""

import asyncio
import signal
from contextlib import AsyncExitStack

import pytest

from bot.jobs.shared_queue import DEAD_AFTER_SECONDS
from bot.store.database import system_clock
from tests.support.kills import PROCESSES, run_bot
from tests.support.postgres import on_postgres
from tests.support.process import logged, signoff_run
from tests.support.shop import ADMIN, ANN, MAY, until
from tests.support.slack import FLOW

GRAPH = """
import os, time
from langgraph.graph import END, START, MessagesState, StateGraph
from langgraph.types import interrupt

def effect():
    with open("{folder}/effects", "a") as effects:
        print("deployed", file=effects)

async def deploy(state):
    interrupt("Deploy?")
    effect()
    {then}
    return {{"messages": [("assistant", "Deployed.")]}}

graph = StateGraph(MessagesState).add_node(deploy).add_edge(START, "deploy")
{more}
"""


@pytest.fixture
def shop(closed_shop):
    closed_shop.clock = closed_shop.workspace.clock = system_clock
    return closed_shop


@pytest.fixture
def bind(shop, module):
    def bind(then, more=""):
        module("deploys", GRAPH.format(folder=shop.folder, then=then, more=more))
        return shop.configure(channels=f'{FLOW} = "deploys:graph"').file

    return bind


def effects(shop):
    return len((shop.folder / "effects").read_text().split()) if (shop.folder / "effects").exists() else 0


async def ask_and_approve(shop):
    thread = await shop.begin("Go")
    await until(lambda: shop.open_cards)
    await shop.approve(MAY)
    return thread


@on_postgres
async def test_a_node_that_blocks_for_longer_than_a_replica_may_be_silent_runs_once(shop, bind):
    bind(f"time.sleep({DEAD_AFTER_SECONDS + 4})")
    async with AsyncExitStack() as stack:
        replicas = [await stack.enter_async_context(signoff_run(shop)) for _ in range(2)]
        await asyncio.gather(*(logged(replica, "connected") for replica in replicas))
        thread = await ask_and_approve(shop)
        await until(lambda: "Deployed." in shop.answers(thread) or effects(shop) > 1)
    assert effects(shop) == 1


@on_postgres
async def test_a_replica_that_was_taken_for_dead_saves_nothing_of_its_run(shop, bind):
    bind(
        f"first and os.kill(os.getpid(), {signal.SIGSTOP:d})",
        more="first = not os.path.exists('imported')\nopen('imported', 'w').close()",
    )
    async with signoff_run(shop) as frozen:
        await logged(frozen, "connected")
        thread = await ask_and_approve(shop)
        await until(lambda: effects(shop))
        async with signoff_run(shop) as other:
            await logged(other, "run_repeated")
            await until(lambda: "Deployed." in shop.answers(thread))
            await until(lambda: len(shop.query("SELECT 1 FROM checkpoints")) == 1)
            frozen.send_signal(signal.SIGCONT)
            await logged(frozen, "work_put_off")
            assert len(shop.query("SELECT 1 FROM checkpoints")) == 1
            assert shop.query("SELECT 1 FROM checkpoint_writes") == []


async def test_sigterm_stops_a_bot_whose_async_node_never_returns(shop, bind):
    bind("time.sleep(3600)")
    async with signoff_run(shop) as bot:
        await logged(bot, "connected")
        await ask_and_approve(shop)
        await until(lambda: effects(shop))
        bot.terminate()
        assert await asyncio.wait_for(bot.wait(), 30) == 0


DIES_AT_THE_START = """
async def route(state):
    effect()
    os._exit(9)

graph = StateGraph(MessagesState).add_node(deploy).add_conditional_edges(START, route, ["deploy"])
"""


@pytest.mark.parametrize("more", ["", DIES_AT_THE_START], ids=["after its approval", "at its start"])
async def test_a_run_that_dies_before_anything_is_saved_is_given_up_after_five_tries(shop, bind, more):
    file = bind("os._exit(9)", more)
    story = asyncio.ensure_future(shop.deliver(shop.compose(ANN, "Go", channel=FLOW)))
    while not shop.direct_messages(ADMIN) and effects(shop) <= 5:
        bot = PROCESSES.Process(target=run_bot, args=(shop.settings, file, system_clock, None, None))
        bot.start()
        try:
            if not more and not effects(shop):
                await until(lambda: shop.open_cards)
                await shop.approve(MAY)
            await until(lambda bot=bot: not bot.is_alive() or shop.direct_messages(ADMIN))
        finally:
            bot.kill()
            bot.join()
    await story
    assert effects(shop) == 5
    assert "cut short 5 times" in shop.direct_messages(ADMIN)[0]
