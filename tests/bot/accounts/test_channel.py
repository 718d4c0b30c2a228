"""How an account's channel is read: our own people, mentions, and quick lines."""

import pytest

from tests.support.accounts import ACME, IVY, RAJ
from tests.support.model import says
from tests.support.shop import EVE, MAX, MAY
from tests.support.slack import APPROVALS, shown


@pytest.mark.parametrize("writer", [EVE, MAY])
async def test_our_post_gets_no_answer_and_a_customers_reply_under_it_is_heard(shop, writer):
    notice = await shop.write(writer, "Is Saturday fine for maintenance?", channel=ACME)
    await shop.write(writer, "It will take an hour", notice)
    assert shop.answers(notice) == []
    await shop.write(IVY, "Production is down, I need to talk to a person", notice)
    assert "I've asked a person" in shop.answers(notice)[0]
    assert f"<@{IVY}> of Acme Ltd needs a person" in shown(shop.card)


async def test_a_reply_by_any_of_our_people_quiets_the_bot_until_it_is_handed_back(shop):
    shop.model.will(says("Try again."))
    thread = await shop.write(IVY, "It crashes", channel=ACME)
    await shop.write(EVE, "I'm looking at it", thread)
    await shop.write(RAJ, "It happens on Safari", thread)
    assert shop.answers(thread) == ["Try again."]
    await shop.click(MAY, shop.card, "Hand back")
    shop.model.will(says("Which version?"))
    await shop.write(IVY, "Still broken", thread)
    assert shop.model.heard("user")[-1] == "It happens on Safari\n\nStill broken"


@pytest.mark.parametrize(
    "text", [f"<@{EVE}> sign-in is down", f"Hi <@{MAX}>, can you look?", "<!subteam^SOPS|@ops> help"]
)
async def test_a_message_to_one_of_us_is_left_to_them_with_what_follows_it(shop, text):
    thread = await shop.write(IVY, text, channel=ACME)
    await shop.write(IVY, "It began at nine", channel=ACME)
    await shop.write(RAJ, "Same for me", thread)
    assert shop.posts(ACME) == shop.answers(thread) == shop.posts(APPROVALS) == []
    assert "1 waiting for a reply" in shown(await shop.home(MAY))


async def test_a_mention_in_passing_is_answered_and_is_on_the_clock_too(shop):
    shop.model.will(says("Try again."))
    thread = await shop.write(IVY, f"It crashes, cc <@{EVE}>", channel=ACME)
    assert shop.answers(thread) == ["Try again."]
    assert "1 waiting for a reply" in shown(await shop.home(MAY))


@pytest.mark.parametrize(
    "text", [f"<@{RAJ}> can you check this?", f"<@{EVE}> thanks!", f"<@{EVE}> thank you so much :tada:"]
)
async def test_a_word_to_their_own_colleague_or_thanks_needs_nobody(shop, text):
    thread = await shop.write(IVY, text, channel=ACME)
    assert shop.answers(thread) == []
    assert "waiting for a reply" not in shown(await shop.home(MAY))


async def test_quick_lines_are_one_conversation_and_later_ones_or_a_colleagues_are_not(shop):
    shop.model.otherwise = says("Go on.")
    first = await shop.write(IVY, "It crashes", channel=ACME)
    await shop.wait(seconds=40)
    second = await shop.write(IVY, "On the billing page", channel=ACME)
    assert shop.model.heard("user") == ["It crashes", "On the billing page"]
    other = await shop.write(RAJ, "Mine crashes too", channel=ACME)
    await shop.wait(minutes=2)
    later = await shop.write(IVY, "Now the export crashes", channel=ACME)
    assert [len(shop.answers(thread)) for thread in (first, second, other, later)] == [2, 0, 1, 1]


async def test_a_line_about_another_order_begins_its_own_conversation(shop):
    first = await shop.ask_refund(5, "C-1", IVY, channel=ACME)
    second = await shop.ask_refund(6, "C-2", IVY, channel=ACME)
    assert [len(shop.answers(thread)) for thread in (first, second)] == [1, 1]


async def test_our_reply_under_the_second_line_takes_over_the_whole_conversation(shop):
    shop.model.will(says("Go on."), says("I see."))
    first = await shop.write(IVY, "It crashes", channel=ACME)
    await shop.write(EVE, "On it", await shop.write(IVY, "On the billing page", channel=ACME))
    await shop.write(IVY, "Any news?", first)
    assert len(shop.answers(first)) == 2


async def test_our_second_post_is_no_reply_in_the_thread_of_our_first(shop):
    shop.model.will(says("Go on."), says("I see."))
    notice = await shop.write(EVE, "We have a new release", channel=ACME)
    await shop.write(IVY, "It crashes", notice)
    await shop.write(EVE, "And a webinar", channel=ACME)
    await shop.write(IVY, "On the billing page", notice)
    assert len(shop.answers(notice)) == 2


async def test_lines_that_were_missed_are_one_conversation_too(shop):
    await shop.stop()
    first, *_ = [shop.compose(IVY, text, channel=ACME) for text in ("Hi", "It crashes", "Since today")]
    shop.model.will(says("Sorry about that."))
    await shop.start()
    assert shop.model.heard("user") == ["Hi\n\nIt crashes\n\nSince today"]
    assert shop.answers(first) == ["Sorry about that."]
