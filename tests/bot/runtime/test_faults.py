"""Slack, the model and the database going wrong under a running bot."""

import asyncio
import sqlite3
from contextlib import closing
from datetime import timedelta

import pytest
from aiohttp import web

from bot.conversations.screening import Screen
from bot.slack.render import cards
from bot.store.database import system_clock
from tests.support.kills import PROCESSES, run_bot
from tests.support.model import says
from tests.support.postgres import administer, on_both_databases, on_postgres
from tests.support.shop import ADMIN, ANN, BOB, CHANGED, MAX, MAY, until
from tests.support.slack import SUPPORT, buttons


async def keep_trying(shop, times):
    for _ in range(times):
        await shop.wait(seconds=61)


@on_both_databases
@pytest.mark.parametrize("is_announced", [True, False])
async def test_an_outcome_for_a_deleted_thread_goes_to_the_customer_and_not_the_channel(shop, is_announced):
    thread = await shop.ask_refund(800)
    shop.workspace.delete(thread.ts)
    if is_announced:
        deletion = {"type": "message", "subtype": "message_deleted", "channel": SUPPORT, "deleted_ts": thread.ts}
        await shop.slack.socket.announce(deletion)
    await shop.approve(MAY)
    [outcome] = shop.direct_messages(ANN)
    assert "800" in outcome
    assert (shop.posts(SUPPORT), "chat.delete" in shop.faults.calls) == ([], not is_announced)


@on_both_databases
async def test_what_an_archived_channel_refuses_is_listed_and_can_be_sent_again(shop):
    shop.workspace.channels[SUPPORT]["is_archived"] = True
    shop.model.otherwise = says("Restart it.")
    thread, direct = await shop.write(ANN, "It crashes"), await shop.write(BOB, "It crashes", channel="DUBOB")
    assert shop.answers(direct) == ["Restart it."]
    assert "/signoff undelivered" in shop.direct_messages(ADMIN)[0]
    assert f"<#{SUPPORT}>: is archived" in await shop.command(ADMIN, "undelivered")
    assert "is for admins" in await shop.command(MAY, "resend")

    shop.workspace.channels[SUPPORT]["is_archived"] = False
    assert await shop.command(ADMIN, "resend") == "Trying 1 again."
    assert (shop.answers(thread), await shop.command(ADMIN, "undelivered")) == (
        ["Restart it."],
        "Nothing is undelivered.",
    )


@on_both_databases
async def test_a_revoked_token_loses_nothing_and_takes_nobody_for_a_stranger(shop):
    thread = await shop.ask_refund(800)
    shop.faults.otherwise = lambda method: "token_revoked"
    await shop.approve(MAY)
    asked = await shop.write(BOB, "Where is B-7?")
    await keep_trying(shop, 12)
    assert (len(shop.answers(thread)), shop.answers(asked)) == (1, [])

    shop.faults.otherwise = lambda method: None
    shop.model.will(says("It has shipped."))
    await shop.start()
    assert (len(shop.answers(thread)), shop.answers(asked)) == (2, ["It has shipped."])
    assert "ZX-777" in shop.model.system_prompt


@on_both_databases
async def test_a_lost_answer_and_then_a_restart_post_once(shop):
    shop.faults["chat.postMessage"] += ["lost answer"]
    shop.model.will(says("Restart it."))
    thread = await shop.write(ANN, "It crashes")
    await shop.start()
    assert (shop.answers(thread), shop.query("SELECT * FROM outbox")) == (["Restart it."], [])


async def test_a_post_that_always_fails_is_held_and_lets_the_next_one_by(shop):
    shop.faults["chat.postMessage"] += ["internal_error"] * 10
    shop.model.will(says("First."), says("Second."))
    thread = await shop.write(ANN, "It crashes")
    await shop.write(ANN, "Hello?", thread)
    await keep_trying(shop, 9)
    assert shop.answers(thread) == ["Second."]
    await keep_trying(shop, 16)
    assert shop.answers(thread) == ["Second.", "First."]


async def test_a_card_that_cant_be_drawn_is_reported(shop, monkeypatch):
    monkeypatch.setattr(cards, "draw", lambda *_: 1 / 0)
    await shop.ask_refund(800)
    await keep_trying(shop, 10)
    assert "an unexpected fault" in shop.direct_messages(ADMIN)[0]


@on_both_databases
async def test_a_message_that_always_fails_is_set_aside_and_its_thread_goes_on(shop, monkeypatch):
    text_of = Screen.text_of
    monkeypatch.setattr(Screen, "text_of", lambda self, m: 1 / 0 if "poison" in m.text else text_of(self, m))
    thread = await shop.write(ANN, "It is poison")
    await shop.write(ANN, "It crashes", thread)
    shop.model.will(says("Restart it."))
    await keep_trying(shop, 5)
    assert shop.answers(thread) == ["Sorry, I couldn't handle one of your messages. I've told our team.", "Restart it."]
    [report] = shop.direct_messages(ADMIN)
    assert "set it aside" in report


@pytest.mark.parametrize("step", [401, 429, 500, says("  "), says("<tool_call>{")])
async def test_a_model_that_gives_no_answer_means_guided_mode_and_one_word_to_the_admins(shop, step):
    shop.model.otherwise = step
    threads = [await shop.write(user, "It crashes") for user in (ANN, BOB)]
    assert all(buttons(shop.replies(thread)[0]) for thread in threads)
    assert len(shop.direct_messages(ADMIN)) == 1


@pytest.mark.parametrize(
    "refusal", ["This model's maximum context length is 4096 tokens.", "the request exceeds the available context size"]
)
async def test_a_history_that_is_too_long_for_the_model_is_left_out(shop, refusal):
    shop.model.will(says("Go on."), web.json_response({"error": {"message": refusal}}, status=400), says("Restart it."))
    thread = await shop.write(ANN, "It crashes")
    await shop.write(ANN, "On Mondays", thread)
    assert (shop.answers(thread)[-1], shop.model.heard("user")) == ("Restart it.", ["On Mondays"])


async def test_once_the_model_hangs_most_turns_dont_wait_for_it(shop):
    await shop.start(limits='model_timeout = "0.5s"')
    shop.model.otherwise = lambda request: asyncio.sleep(60)
    threads = [await shop.write(ANN, text) for text in ["It crashes"] * 4 + ["This needs routing"]]
    assert all(buttons(shop.replies(thread)[0]) for thread in threads)
    assert len(shop.model.requests) == 3

    await shop.edit()
    shop.model.otherwise = says("Back again.")
    await shop.wait(seconds=31)
    assert [shop.answers(await shop.write(ANN, "It crashes")) for _ in range(2)] == [["Back again."]] * 2


async def test_past_the_runs_at_once_a_message_is_politely_refused(shop):
    await shop.start(limits="runs_at_once = 1", channels='CFLOW = "pipeline"')

    async def while_others_write(request):
        await shop.deliver(shop.compose(BOB, "Mine crashes too"), run := shop.compose(BOB, "A script", channel="CFLOW"))
        await until(lambda: shop.whispers(BOB) and shop.answers(run))
        return says(shop.answers(run)[0])

    shop.model.will(while_others_write)
    thread = await shop.write(ANN, "It crashes")
    assert shop.whispers(BOB) == shop.answers(thread)
    assert "too busy" in shop.whispers(BOB)[0]


async def outlast(shop, begin, end):
    """The database goes during a turn, for more tries than a failing turn gets, and a deadline passes meanwhile."""
    await shop.ask_refund(800)
    begun = []

    def answer(request):
        if not begun:
            begun.append(begin())
        return says("Restart it.")

    shop.model.otherwise = answer
    await shop.deliver(thread := shop.compose(BOB, "It crashes"))
    await until(lambda: begun)
    for _ in range(6):
        shop.clock.now += timedelta(minutes=10)
        await shop.bot.sweep()
        await asyncio.sleep(0.2)
    assert shop.answers(thread) == []
    end()
    async with asyncio.timeout(60):
        while not (shop.answers(thread) and shop.escalations(shop.card)):
            shop.clock.now += timedelta(seconds=1)
            await shop.bot.sweep()
            await asyncio.sleep(0.1)
    assert (shop.answers(thread), len(shop.escalations(shop.card))) == (["Restart it."], 1)


async def test_a_locked_database_is_outlasted(closed_shop, monkeypatch):
    monkeypatch.setattr("bot.store.sqlite_writer.LOCK_WAIT_SECONDS", 0.02)
    await closed_shop.start()
    with closing(sqlite3.connect(closed_shop.settings.database)) as other:
        await outlast(closed_shop, lambda: other.execute("BEGIN IMMEDIATE"), other.rollback)


async def test_a_full_database_acknowledges_nothing_and_then_catches_up(shop):
    def limit_to(pages):
        return shop.bot.db.run(lambda tx: tx.connection.exec_driver_sql(f"PRAGMA max_page_count = {pages}").all())

    await limit_to(1)
    delivery = asyncio.ensure_future(shop.deliver(thread := shop.compose(ANN, "It crashes. " * 2000)))
    await shop.command(MAY, "pending")
    await shop.wait(seconds=1)
    assert (delivery.done(), shop.query("SELECT * FROM inbox")) == (False, [])
    delivery.cancel()

    await limit_to(10**6)
    shop.model.will(says("Restart it."))
    await shop.bot.tidy()
    await shop.settle()
    assert shop.answers(thread) == ["Restart it."]


@on_postgres
async def test_a_server_that_is_gone_for_a_while_is_outlasted(shop, database_url):
    name = database_url.rpartition("/")[2].partition("?")[0]

    def go():
        administer(f"ALTER DATABASE {name} ALLOW_CONNECTIONS false")
        administer(f"SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE datname = '{name}'")

    await outlast(shop, go, lambda: administer(f"ALTER DATABASE {name} ALLOW_CONNECTIONS true"))


async def test_a_run_that_keeps_bringing_the_process_down_is_given_up(closed_shop, module):
    module(
        "deadly",
        """
        import os

        from langgraph.graph import MessagesState, StateGraph

        graph = StateGraph(MessagesState).add_node("die", lambda state: os._exit(9)).set_entry_point("die")
        """,
    )
    shop, deaths = closed_shop, 0
    shop.clock = shop.workspace.clock = system_clock
    file = shop.configure(channels='CFLOW = "deadly:graph"').file
    thread = shop.compose(ANN, "Go", channel="CFLOW")
    delivery = asyncio.ensure_future(shop.deliver(thread))
    while not shop.direct_messages(ADMIN):
        bot = PROCESSES.Process(target=run_bot, args=(shop.settings, file, system_clock, None, None))
        bot.start()
        await until(lambda bot=bot: not bot.is_alive() or (shop.answers(thread) and shop.direct_messages(ADMIN)))
        deaths += not bot.is_alive()
        bot.kill()
        bot.join()
        assert deaths <= 5
    await delivery
    assert "cut short 5 times" in shop.direct_messages(ADMIN)[0]


async def test_one_messages_failures_dont_lengthen_the_pauses_of_the_next(shop):
    shop.faults["chat.postMessage"] += [503] * 5 + [None, 503]
    shop.model.will(says("First."), says("Second."))
    thread = await shop.write(ANN, "It crashes")
    await shop.write(ANN, "Hello?", thread)
    await keep_trying(shop, 5)
    assert shop.answers(thread) == ["First."]
    await shop.wait(seconds=1)
    assert shop.answers(thread) == ["First.", "Second."]


async def test_a_private_note_that_is_stuck_holds_up_nothing_else_in_the_channel(shop):
    await shop.ask_refund(800)
    shop.faults.otherwise = lambda method: 503 if method == "chat.postEphemeral" else None
    card = shop.card
    for user in (MAY, MAX):
        await shop.approve(user, card)
    await shop.command(ADMIN, "pause")
    assert (shop.whispers(MAX), len(shop.announced(CHANGED))) == ([], 1)


async def test_a_reply_that_is_also_sent_to_the_channel_is_answered_once_in_its_thread(shop):
    shop.model.will(says("Go on."), says("Restart it."))
    thread = await shop.write(ANN, "It crashes")
    await shop.write(ANN, "On Mondays", thread, subtype="thread_broadcast")
    await shop.start()
    assert shop.answers(thread) == ["Go on.", "Restart it."]


async def test_a_models_name_doesnt_move_it_to_an_api_that_its_server_may_lack(closed_shop):
    closed_shop.environment["OPENAI_MODEL"] = "gpt-5-pro"
    await closed_shop.start()
    closed_shop.model.will(says("Restart it."))
    assert closed_shop.answers(await closed_shop.write(ANN, "It crashes")) == ["Restart it."]
