import asyncio

from tests.support.model import says
from tests.support.shop import ANN, MAY
from tests.support.slack import APPROVALS, shown


async def test_a_passing_failure_is_retried_and_the_message_is_heard_once(shop):
    shop.model.will(says("One."), 500, 429, says("Two."))
    thread = await shop.write(ANN, "It crashes")
    await shop.write(ANN, "Again", thread)
    await shop.wait(seconds=1)
    assert (shop.answers(thread), shop.model.heard("user")) == (["One.", "Two."], ["It crashes", "Again"])


async def test_a_model_that_hangs_is_timed_out(shop):
    await shop.start(limits='model_timeout = "0.5s"')
    shop.model.will(lambda request: asyncio.Event().wait(), says("Here."))
    assert shop.answers(await shop.write(ANN, "It crashes")) == ["Here."]


async def test_a_lasting_failure_goes_to_a_person_and_blocks_nothing(shop):
    await shop.ask_refund(800)
    shop.model.otherwise = 401
    thread = await shop.write(ANN, "It crashes")
    for _ in range(3):
        await shop.wait(seconds=5)
    assert ["a person" in answer for answer in shop.answers(thread)] == [True]
    assert "It crashes" in shown(shop.posts(APPROVALS)[-1])

    await shop.approve(MAY)
    assert shop.paid() == {"A-1": 800}
    shop.model.otherwise = says("Back again.")
    await shop.write(ANN, "It still crashes", thread)
    assert shop.answers(thread)[-1] == "Back again."


async def test_a_customer_whom_slack_cant_look_up_just_now_waits_and_isnt_taken_for_a_stranger(shop):
    shop.faults["users.info"] = [500, 429, "internal_error", 500, 500]
    shop.model.will(says("Shipped."))
    await shop.write(ANN, "Where is A-1?")
    for _ in range(5):
        await shop.wait(minutes=1)
    assert "ZX-111" in shop.model.system_prompt
