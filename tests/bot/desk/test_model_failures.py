import asyncio

import pytest

from bot.desk.records import CustomerRecords
from tests.support.model import hands_to, refunds, says, together
from tests.support.shop import ADMIN, ANN, MAY
from tests.support.slack import APPROVALS, buttons, shown


async def test_a_passing_failure_is_retried_and_the_message_is_heard_once(shop):
    shop.model.will(says("One."), 500, 429, says("Two."))
    thread = await shop.write(ANN, "It crashes")
    await shop.write(ANN, "Again", thread)
    assert (shop.answers(thread), shop.model.heard("user")) == (["One.", "Two."], ["It crashes", "Again"])


@pytest.mark.parametrize("text", ["Where is A-1?", "It crashes, and A-1 is where?"])
async def test_a_model_that_hangs_is_asked_once_and_guided_mode_answers(shop, text):
    await shop.start(limits='model_timeout = "0.5s"')
    shop.model.otherwise = lambda request: asyncio.Event().wait()
    [answer] = shop.answers(await shop.write(ANN, text))
    assert "ZX-111" in answer
    assert len(shop.model.requests) <= 1


@pytest.mark.parametrize("failure", [400, 401, 429, 500, 200])
async def test_while_the_model_is_down_the_desk_is_guided_and_the_admins_are_told_once(shop, failure):
    shop.model.otherwise = failure
    thread = await shop.write(ANN, "Hello")
    await shop.write(ANN, "Where is A-1?", thread)
    assert "ZX-111" in shop.answers(thread)[-1]
    await shop.ask_by_form(800, thread=thread)
    await shop.approve(MAY)
    assert shop.paid() == {"A-1": 800}
    assert ["signoff doctor" in shown(post) for post in shop.posts(f"D{ADMIN}")] == [True]


async def test_once_the_model_is_back_it_knows_what_happened_and_the_buttons_still_work(shop):
    shop.model.otherwise = 500
    thread = await shop.ask_by_form(800)
    shop.model.otherwise = says("Here I am again.")
    await shop.write(ANN, "It still crashes", thread)
    assert shop.answers(thread)[-1] == "Here I am again."
    assert shop.model.heard("user") == ["Hello", "It broke", "It still crashes"]
    assert "$800.00 on order A-1 is waiting" in shop.model.system_prompt

    calls = len(shop.model.requests)
    await shop.ask_by_form(5, "A-2", thread=thread)
    assert (len(shop.open_cards), len(shop.model.requests)) == (2, calls)


async def test_a_refund_that_was_proposed_before_the_model_failed_stands(shop):
    shop.model.will(together(refunds("A-1", 800), hands_to("complaint")), 401)
    [answer] = shop.replies(await shop.write(ANN, "Refund 800 on A-1"))
    assert "is waiting" in shown(answer)
    assert [one["text"]["text"] for one in buttons(answer)] == ["Change the amount", "Withdraw my request"]
    assert len(shop.open_cards) == 1


async def test_a_turn_that_keeps_failing_goes_to_a_person_and_blocks_nothing(shop, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(CustomerRecords, "briefing", None)
        thread = await shop.write(ANN, "It crashes")
        for _ in range(3):
            await shop.wait(seconds=5)
    assert ["a person" in answer for answer in shop.answers(thread)] == [True]
    assert "It crashes" in shown(shop.posts(APPROVALS)[-1])

    shop.model.will(says("Here I am again."))
    await shop.write(ANN, "It still crashes", thread)
    assert shop.answers(thread)[-1] == "Here I am again."


async def test_a_customer_whom_slack_cant_look_up_just_now_waits_and_isnt_taken_for_a_stranger(shop):
    shop.faults["users.info"] = [500, 429, "internal_error", 500, 500]
    shop.model.will(says("Shipped."))
    await shop.write(ANN, "Where is A-1?")
    for _ in range(5):
        await shop.wait(minutes=1)
    assert "ZX-111" in shop.model.system_prompt
