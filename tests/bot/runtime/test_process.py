import asyncio
import json
import os
import stat
from datetime import timedelta

import pytest

from bot.base.errors import SignoffError
from bot.runtime.wiring import running
from tests.support.embeddings import MODEL
from tests.support.model import says
from tests.support.process import SIGNOFF
from tests.support.shop import ANN, until
from tests.support.slack import FLOW, shown


async def test_signoff_run_finishes_its_turn_on_sigterm_and_logs_nobodys_words(closed_shop):
    shop = closed_shop
    shop.configure()
    # With these two, Bolt would take the bot for an OAuth app.
    environment = os.environ | shop.environment | {"SLACK_CLIENT_ID": "1", "SLACK_CLIENT_SECRET": "2"}
    bot = await asyncio.create_subprocess_exec(SIGNOFF, "run", env=environment, stderr=asyncio.subprocess.PIPE)

    async def once_it_is_stopping(request):
        bot.terminate()
        await until(lambda: not shop.slack.socket.is_connected)
        return says("Just in time.")

    try:
        shop.model.will(once_it_is_stopping)
        assert json.loads(await asyncio.wait_for(bot.stderr.readline(), 60))["event"] == "connected"
        thread = await shop.write(ANN, "My teapot crashes")
        _, log = await asyncio.wait_for(bot.communicate(), 30)
    finally:
        if bot.returncode is None:
            bot.kill()
    assert (bot.returncode, shop.answers(thread)) == (0, ["Just in time."])
    assert [json.loads(line)["event"] for line in log.splitlines()] == ["stopping", "turn_taken"]
    assert b"teapot" not in log


async def test_signoff_run_says_when_it_is_in_guided_mode(closed_shop):
    closed_shop.configure()
    environment = os.environ | closed_shop.environment | {"OPENAI_MODEL": "", "OPENAI_API_KEY": ""}
    bot = await asyncio.create_subprocess_exec(SIGNOFF, "run", env=environment, stderr=asyncio.subprocess.PIPE)
    try:
        notice = json.loads(await asyncio.wait_for(bot.stderr.readline(), 60))
        thread = await closed_shop.write(ANN, "Where is A-1?")
        [answer] = await until(lambda: closed_shop.answers(thread))
    finally:
        bot.kill()
        await bot.communicate()
    assert (notice["event"], "SIGNOFF_MODEL" in notice["fix"], "ZX-111" in answer) == ("guided_mode", True, True)


async def test_sigterm_while_articles_are_being_embedded_exits_cleanly(closed_shop, embedder):
    shop = closed_shop
    rows = (f"How do I set up widget {n}?,Press button {n} twice." for n in range(20_000))
    (shop.folder / "faq.csv").write_text("\n".join(["question,answer", *rows]))
    shop.configure(tables=f'[embeddings]\nmodel = "{MODEL}"\n[knowledge]\npath = "faq.csv"')
    bot = await asyncio.create_subprocess_exec(SIGNOFF, "run", env=os.environ | shop.environment | {"OPENAI_MODEL": ""})
    try:
        await until(lambda: shop.slack.socket.is_connected)
        thread = await shop.write(ANN, "How do I set up widget 77?")
        assert "button 77" in (await until(lambda: shop.answers(thread)))[0]
        bot.terminate()
        assert await asyncio.wait_for(bot.wait(), 30) == 0
    finally:
        if bot.returncode is None:
            bot.kill()


async def test_the_scheduler_sweeps_by_itself(shop):
    await shop.ask_refund(800)
    shop.clock.now += timedelta(hours=1)
    [escalation] = await until(lambda: shop.replies(shop.card))
    assert "30 minutes" in shown(escalation)


async def test_a_second_bot_on_one_database_is_refused(shop):
    with pytest.raises(SignoffError, match="Another `signoff run`"):
        async with running(shop.settings, shop.configure()):
            pass


async def test_only_its_owner_can_read_the_data(shop):
    await shop.ask_refund(800)
    assert {stat.S_IMODE(path.stat().st_mode) for path in (shop.folder / "data").iterdir()} == {0o600}


async def test_a_node_that_exits_or_never_returns_neither_stops_the_bot_nor_keeps_it(closed_shop, module):
    shop = closed_shop
    module(
        "rogue",
        """
        import pathlib, sys, time
        from langgraph.graph import START, MessagesState, StateGraph

        def node(state):
            if state["messages"][-1].text == "exit":
                sys.exit(3)
            pathlib.Path("asleep").touch()
            time.sleep(3600)

        graph = StateGraph(MessagesState).add_node(node).add_edge(START, "node")
        """,
    )
    shop.configure(channels=f'{FLOW} = "rogue:graph"', limits='step_timeout = "2s"')
    bot = await asyncio.create_subprocess_exec(SIGNOFF, "run", env=os.environ | shop.environment)
    try:
        await until(lambda: shop.slack.socket.is_connected)
        thread = await shop.begin("exit")
        assert "tried to stop the program" in (await until(lambda: shop.answers(thread)))[0]
        await shop.begin("sleep")
        await until((shop.folder / "asleep").exists)
        bot.terminate()
        assert await asyncio.wait_for(bot.wait(), 30) == 0
    finally:
        if bot.returncode is None:
            bot.kill()
