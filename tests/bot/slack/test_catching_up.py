"""Messages that were written while the bot wasn't listening, and never came as events."""

import asyncio
from datetime import timedelta

import pytest

from tests.support.model import says
from tests.support.postgres import on_both_databases, on_sqlite
from tests.support.shop import ANN, BOB, MAY, until
from tests.support.slack import FLOW


@pytest.fixture(autouse=True)
def echo(closed_shop):
    closed_shop.model.otherwise = lambda request: says(f"Re: {request['messages'][-1]['content']}")


async def test_the_very_first_start_answers_nothing_old_and_nor_does_the_second(closed_shop):
    shop = closed_shop
    shop.compose(ANN, "It crashes")
    shop.compose(ANN, "It crashes", channel="DUANN")
    for _ in range(2):
        await shop.start()
    assert shop.model.requests == []


async def test_a_channel_counts_from_when_it_is_bound(shop):
    old = shop.compose(ANN, "It crashes", channel=FLOW)
    await shop.edit(channels=f'{FLOW} = "support"')
    new = shop.compose(ANN, "It crashes too", channel=FLOW)
    await shop.start(channels=f'{FLOW} = "support"')
    assert (shop.answers(old), shop.answers(new)) == ([], ["Re: It crashes too"])


@on_both_databases
async def test_new_threads_replies_and_direct_messages_are_each_answered_once(shop):
    known = await shop.write(ANN, "It crashes")
    await shop.stop()
    await shop.wait(days=5)
    shop.compose(ANN, "It still does", known)
    new = [shop.compose(BOB, f"It crashes {number}") for number in range(7)]
    direct = shop.compose(BOB, "It crashes here", channel="DUBOB")
    shop.compose(BOB, "and there", channel="DUBOB")
    shop.compose(BOB, "has joined", subtype="channel_join")
    for _ in range(2):
        await shop.start()
        await shop.bot.tidy()
        await shop.settle()
    assert shop.answers(known) == ["Re: It crashes", "Re: It still does"]
    assert [shop.answers(thread) for thread in new] == [[f"Re: It crashes {number}"] for number in range(7)]
    assert shop.answers(direct) == ["Re: It crashes here\n\nand there"]
    assert len(shop.model.requests) == 10


async def test_the_newest_go_first(shop):
    await shop.stop()
    for number in range(5):
        shop.compose(ANN, f"It crashes {number}")
    await shop.start()
    stored = [ts for (ts,) in shop.query("SELECT ts FROM inbox ORDER BY rowid")]
    assert len(stored) == 5
    assert stored == sorted(stored, reverse=True)


async def test_a_backlog_leaves_room_for_a_live_message(shop):
    for number in range(30):
        shop.compose(ANN, f"It crashes {number}")
    model_is_free = asyncio.Event()

    async def slowly(request):
        await model_is_free.wait()
        return says("Sorry for the wait.")

    shop.model.otherwise = slowly
    await shop.bot.tidy()
    await until(lambda: len(shop.model.requests) >= 10)
    await shop.deliver(shop.compose(BOB, "It crashes now"))
    await until(lambda: "It crashes now" in str(shop.model.requests))
    assert len(shop.model.requests) < 20
    model_is_free.set()
    await shop.settle()
    assert len(shop.model.requests) == 31


@on_both_databases
@pytest.mark.parametrize("kept_alive_by", ["a waiting request", "activity"])
async def test_a_thread_older_than_a_week_is_followed(shop, kept_alive_by):
    patient = {"approvals": 'expire_after = "30d"'}
    await shop.start(**patient)
    thread = await (shop.write(ANN, "It crashes") if kept_alive_by == "activity" else shop.ask_refund(800))
    await shop.wait(days=10)
    if kept_alive_by == "activity":
        await shop.write(ANN, "It is back", thread)
    await shop.start(**patient)
    await shop.stop()
    shop.compose(ANN, "Is anyone there?", thread)
    await shop.start(**patient)
    assert "Re: Is anyone there?" in shop.answers(thread)[-1]


@on_sqlite
async def test_a_reconnect_catches_up_through_a_rate_limit_and_an_outage(shop):
    shop.faults.retry_after = "1"
    shop.faults["conversations.history"] += [429, 503]
    missed = shop.compose(ANN, "It crashes")
    await shop.slack.socket.hang_up()
    async with asyncio.timeout(60):
        while not shop.answers(missed):
            await shop.wait(seconds=1)
            await asyncio.sleep(0.05)
    assert (shop.answers(missed), shop.faults["conversations.history"]) == (["Re: It crashes"], [])


async def test_a_member_of_staff_who_answered_meanwhile_isnt_talked_over(shop):
    await shop.stop()
    thread = shop.compose(ANN, "It crashes")
    shop.compose(MAY, "I'll look into it", thread)
    await shop.start()
    assert shop.model.requests == []
    assert len(shop.query("SELECT 1 FROM transcripts")) == 2


async def test_half_a_surrogate_pair_holds_nothing_up(shop):
    await shop.stop()
    threads = [shop.compose(ANN, text) for text in ("It crashes", "It crashes \ud83d", "It crashes too")]
    await shop.start()
    assert [shop.answers(thread) for thread in threads] == [
        ["Re: It crashes"],
        ["Re: It crashes ?"],
        ["Re: It crashes too"],
    ]


@pytest.mark.parametrize("is_first_start", [False, True])
async def test_one_start_with_a_clock_that_is_a_month_ahead_loses_and_repeats_nothing(closed_shop, is_first_start):
    shop, true_clock = closed_shop, closed_shop.clock
    if not is_first_start:
        await shop.start()
        await shop.write(ANN, "It crashes first")
    shop.clock = lambda: true_clock() + timedelta(days=30)
    await shop.start()
    await shop.bot.tidy()
    await shop.stop()
    shop.clock = true_clock
    missed = shop.compose(ANN, "It crashes")
    await shop.wait(hours=1)
    await shop.start()
    assert shop.answers(missed) == ["Re: It crashes"]
    assert len(shop.model.requests) == (1 if is_first_start else 2)
