"""In draft mode the staff send, edit or discard the bot's answers."""

import pytest

from tests.support.accounts import ACME, GLOBEX, GUS, IVY, ROY, third_organisation_joins
from tests.support.model import says
from tests.support.postgres import on_both_databases
from tests.support.shop import ADMIN, EVE, MAX, MAY
from tests.support.slack import APPROVALS, markup, shown


@pytest.fixture
async def shop(shop):
    await shop.command(ADMIN, f"account <#{ACME}> mode draft")
    return shop


async def drafted(shop, answer="Clear the cache.", thread=None, user=IVY):
    shop.model.will(says(answer))
    return await shop.write(user, "It crashes", thread, channel=ACME)


@on_both_databases
async def test_nothing_reaches_the_customer_until_it_is_sent_and_then_only_once(shop):
    thread, card = await drafted(shop), shop.card
    assert shop.answers(thread) == []
    assert f"<@{IVY}> of Acme Ltd" in shown(card)
    assert "It crashes\n*The draft*\nClear the cache." in shown(card)
    await shop.click(MAY, card, "Send")
    await shop.click(MAX, card, "Send")
    assert shop.answers(thread) == ["Clear the cache."]
    assert f"*Sent* by <@{MAY}>" in shown(shop.current(card))
    assert "has been dealt with" in shop.whispers(MAX)[0]
    assert "waiting for a reply" not in shown(await shop.home(MAY))


async def test_another_account_is_still_answered(shop):
    shop.model.will(says("Hello."))
    assert shop.answers(await shop.write(GUS, "It crashes", channel=GLOBEX)) == ["Hello."]


async def test_whoever_else_writes_in_the_channel_gets_a_draft_too(shop):
    assert shop.answers(await drafted(shop, user=ROY)) == []


async def test_an_edit_is_what_is_sent_and_the_agent_learns_of_it(shop):
    thread = await drafted(shop)
    assert await shop.fill_in(MAY, "Edit", answer=" ") == {"answer": "Write an answer."}
    await shop.fill_in(MAY, "Edit", answer="We have fixed it <!channel>")
    assert shop.answers(thread) == ["We have fixed it <!channel>"]
    assert "<!channel>" not in markup(shop.replies(thread)[0])
    await drafted(shop, "Good.", thread)
    assert "was never sent. This was: We have fixed it" in shop.model.heard("assistant")[-1]


async def test_a_discarded_draft_leaves_the_customer_on_the_clock(shop):
    thread = await drafted(shop)
    await shop.click(MAY, shop.card, "Discard")
    await shop.wait(hours=2)
    assert shop.answers(thread) == []
    assert "of Acme Ltd is waiting" in shop.direct_messages(MAX)[0]


async def test_a_newer_draft_or_our_own_reply_takes_a_drafts_place(shop):
    thread, first = await drafted(shop), shop.card
    await drafted(shop, "Reinstall it.", thread)
    assert "never sent" in shop.model.system_prompt
    second = shop.card
    await shop.write(EVE, "I'll handle this", thread)
    for card in (first, second):
        await shop.click(MAY, card, "Send")
        assert "*Not sent*" in shown(shop.current(card))
    assert shop.answers(thread) == []


async def test_only_the_staff_can_send_one(shop):
    thread = await drafted(shop)
    await shop.click(EVE, shop.card, "Send")
    assert shop.answers(thread) == []
    assert "Only the staff" in shop.whispers(EVE)[0]


async def test_no_payment_goes_by_itself_and_the_records_on_it_need_no_sending(shop):
    thread = await shop.ask_refund(5, "C-1", IVY, channel=ACME)
    assert "draft mode" in shown(shop.card)
    assert "waiting for approval" in shop.answers(thread)[0]


async def test_a_draft_is_sent_privately_if_a_third_organisation_has_joined_since(shop):
    thread = await drafted(shop, "Your key ends in 4471.")
    await third_organisation_joins(shop)
    await shop.click(MAY, shop.card, "Send")
    assert "4471" not in str(shop.answers(thread))
    assert shop.direct_messages(IVY) == ["Your key ends in 4471."]


async def test_without_a_model_the_draft_has_the_records_or_asks_the_staff_to_write(shop):
    del shop.environment["OPENAI_MODEL"]
    await shop.start()
    await shop.write(IVY, "Where is my order C-1?", channel=ACME)
    await shop.write(ROY, "Good morning to you all", channel=ACME)
    order, greeting = map(shown, shop.posts(APPROVALS)[-2:])
    assert "tracking number ZX-ACME1" in order
    assert "The bot has no answer" in greeting
    assert [message for message in shop.workspace.messages if (message.channel, message.user) == (ACME, "UBOT")] == []
