import asyncio

import pytest

from bot.sandbox.slack.workspace import BOT
from tests.support.model import says
from tests.support.shop import ADMIN, ANN, BOB, EVE, MAY
from tests.support.slack import SUPPORT, shown

CRASH = "It crashes"


async def test_a_direct_message_is_answered_in_its_thread(shop):
    thread = await shop.ask_refund(800, channel="DANN")
    assert "a direct message" in shown(shop.card)
    await shop.approve(MAY)
    assert [reply.channel for reply in shop.replies(thread)] == ["DANN", "DANN"]


async def test_another_customer_is_told_once_to_start_their_own_and_never_reaches_the_model(shop):
    shop.model.will(says("One."), says("Two."))
    thread = await shop.write(ANN, CRASH)
    await shop.write(BOB, "Refund her order", thread)
    await shop.write(BOB, "Do it now", thread)
    await shop.write(ANN, "Still broken", thread)
    assert shop.model.heard("user") == [CRASH, "Still broken"]
    assert ["start your own" in whisper for whisper in shop.whispers(BOB)] == [True]


@pytest.mark.parametrize("user", [ADMIN, MAY, EVE])
async def test_staff_arent_told_to_start_their_own(shop, user):
    shop.workspace.add_group("SHELP", "help", EVE)
    await shop.start(top='staff = ["SHELP"]')
    shop.model.will(says("One."))
    thread = await shop.write(ANN, CRASH)
    await shop.write(user, "I'll look into it", thread)
    assert (len(shop.answers(thread)), shop.whispers(user)) == (1, [])


async def test_a_thread_is_its_starters_even_if_the_bot_never_saw_its_start(shop):
    thread = shop.compose(ANN, "Written before the bot was here")
    await shop.write(BOB, CRASH, thread)
    assert "start your own" in shop.whispers(BOB)[0]
    shop.model.will(says("Hello Ann."))
    await shop.write(ANN, CRASH, thread)
    assert shop.answers(thread) == ["Hello Ann."]


async def test_a_thread_under_a_bots_post_is_its_first_writers(shop):
    thread = shop.compose("UNEWS", "Version 2 is out", bot_id="BNEWS")
    shop.model.will(says("Sorry to hear it."))
    await shop.write(BOB, CRASH, thread)
    await shop.write(ANN, CRASH, thread)
    assert (len(shop.answers(thread)), len(shop.whispers(ANN))) == (1, 1)


@pytest.mark.parametrize(
    "text", ["Thanks!", "ok, thank you so much :pray:", ":+1::skin-tone-3:", "👍🏽", "谢谢！", f"<@{BOB}> any idea?"]
)
async def test_some_messages_need_no_answer(shop, text):
    assert shop.answers(await shop.write(ANN, text)) == []


@pytest.mark.parametrize("text", ["Thanks, but it crashes", "ok", "no thanks", "?", "12:30:45", f"<@{BOT}>"])
async def test_short_messages_that_do_need_one(shop, text):
    shop.model.will(says("One."), says("Two."))
    thread = await shop.write(ANN, CRASH)
    await shop.write(ANN, text, thread)
    assert shop.answers(thread) == ["One.", "Two."]


async def test_in_a_mention_only_channel_only_a_mention_starts_a_conversation(shop):
    await shop.start(top=f'mention_only = ["{SUPPORT}"]')
    thread = await shop.write(ANN, CRASH)
    await shop.write(BOB, "Mine too", thread)
    assert (shop.answers(thread), shop.whispers(BOB)) == ([], [])
    shop.model.will(says("One."), says("Two."))
    await shop.write(ANN, f"<@{BOT}> it crashes", thread)
    await shop.write(ANN, "Still", thread)
    assert shop.answers(thread) == ["One.", "Two."]


@pytest.mark.parametrize(
    "fields",
    [
        {"subtype": "message_changed", "message": {"text": CRASH, "user": ANN, "ts": "1000000000.000001"}},
        {"subtype": "channel_join"},
        {"bot_id": "BOTHER", "user": "UUNKNOWN"},
        {"type": "app_mention"},
        {"channel": "CELSEWHERE"},
    ],
)
async def test_edits_of_old_messages_joins_bots_and_other_channels_start_nothing(shop, fields):
    message = shop.compose(ANN, CRASH)
    await shop.slack.socket.announce(message.as_json() | fields)
    await shop.settle()
    assert (shop.answers(message), shop.model.requests) == ([], [])


@pytest.mark.parametrize(("text", "heard"), [("", "crash.png"), ("It crashes", "It crashes")])
async def test_a_message_with_a_photo_is_a_message(shop, text, heard):
    shop.model.will(says("What does it show?"))
    thread = await shop.write(ANN, text, subtype="file_share", files=[{"name": "crash.png"}])
    assert (shop.answers(thread), shop.model.heard("user")) == (["What does it show?"], [heard])
    assert "attached a file" in shop.model.system_prompt


async def test_a_message_that_comes_twice_is_answered_once(shop):
    shop.model.will(says("Once."))
    message = shop.compose(ANN, CRASH)
    under_another_ts = shop.compose(ANN, CRASH, client_msg_id=message.body["client_msg_id"])
    await shop.deliver(message, message)
    await shop.start()
    await shop.deliver(message, under_another_ts)
    await shop.settle()
    assert shop.answers(message) + shop.answers(under_another_ts) == ["Once."]


async def test_messages_that_pile_up_go_into_one_turn_in_the_order_written(shop):
    thread = shop.compose(ANN, CRASH)

    async def while_more_arrive(request):
        second, third = shop.compose(ANN, "second", thread), shop.compose(ANN, "third", thread)
        await shop.deliver(third)
        await shop.deliver(second)
        return says("One.")

    shop.model.will(while_more_arrive, says("Two."))
    await shop.deliver(thread)
    await shop.settle()
    assert (shop.answers(thread), shop.model.heard("user")) == (["One.", "Two."], [CRASH, "second\n\nthird"])


async def test_a_pile_too_large_for_one_turn_is_handled_whole(shop):
    await shop.start(limits="message_characters = 100\nmessages_per_user_per_minute = 1000")
    shop.model.otherwise = says("Go on.")
    thread = await shop.write(ANN, CRASH)
    texts = [f"part {n}" for n in range(70)]
    await shop.deliver(*(shop.compose(ANN, text, thread) for text in texts))
    await shop.settle()
    turns = [request["messages"][-1]["content"] for request in shop.model.requests]
    assert "\n\n".join(turns[1:]).split("\n\n") == texts


async def test_a_flood_is_turned_away_with_one_notice(shop):
    await shop.start(limits="messages_per_user_per_minute = 3")
    shop.model.otherwise = says("Hello.")
    await asyncio.gather(*(shop.write(ANN, CRASH) for _ in range(8)))
    assert (len(shop.model.requests), len(shop.whispers(ANN))) == (3, 1)
    assert shop.answers(await shop.write(BOB, CRASH))
    await shop.wait(minutes=1)
    assert shop.answers(await shop.write(ANN, CRASH))


async def test_a_message_over_the_limit_is_refused_with_the_limit(shop):
    await shop.write(ANN, "x" * 40_001)
    assert "40,000" in shop.whispers(ANN)[0]
