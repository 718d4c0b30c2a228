import asyncio

import pytest

from tests.support.model import calls, refunds, says, together
from tests.support.shop import ANN, BOB, DIRECTOR, MAY, policy, request_id
from tests.support.slack import buttons, shown


def tools_offered(shop):
    return {tool["function"]["name"] for tool in shop.model.requests[-1]["tools"]}


@pytest.mark.parametrize(
    "words", ["Please cancel my refund request.", "I don't need the refund anymore", "请撤回我的申请"]
)
async def test_plain_words_withdraw_it_with_no_model_and_the_card_stops_working(shop, words):
    thread, card = await shop.ask_refund(800), shop.card
    await shop.write(ANN, words, thread)
    assert ("$800.00" in shop.answers(thread)[-1], len(shop.answers(thread))) == (True, 2)
    assert ("*Withdrawn*" in shown(shop.current(card)), buttons(shop.current(card))) == (True, [])
    await shop.approve(MAY, card)
    await shop.wait(days=2)
    assert (shop.paid(), shop.replies(card), "was withdrawn" in shop.whispers(MAY)[0]) == ({}, [], True)
    await shop.ask_refund(3000)
    assert "Approve $3,000.00" in shown(shop.card), "its amount is no longer reserved"


@pytest.mark.parametrize("words", ["Don't cancel my refund", "Cancel my order", "How would I cancel my refund?"])
async def test_other_words_are_left_to_the_agent(shop, words):
    thread = await shop.ask_refund(800)
    shop.model.will(says("I see."))
    await shop.write(ANN, words, thread)
    assert shop.open_cards


async def test_an_agent_withdraws_only_this_customers_request(shop):
    await shop.ask_refund(700, "B-7", BOB)
    assert "withdraw_request" not in tools_offered(shop)
    bobs, thread = request_id(shop.card), await shop.ask_refund(800)
    shop.model.will(calls("withdraw_request", request_id=bobs), calls("withdraw_request", request_id="#a-1"))
    await shop.write(ANN, "I found the missing part, so forget it", thread)
    assert {"withdraw_request", "change_refund"} <= tools_offered(shop)
    assert (request_id(shop.card), shop.answers(thread)[-1].count("\n")) == (bobs, 1)
    assert "is withdrawn" in shop.answers(thread)[-1]


@pytest.mark.parametrize(
    "answer",
    [
        calls("change_refund", request_id="A-1", amount=2900, reason="More broke"),
        refunds("A-1", 2900),
        together(calls("withdraw_request", request_id="A-1"), refunds("A-1", 2900)),
    ],
)
async def test_a_changed_request_is_ruled_on_afresh_and_no_vote_carries_over(shop, answer):
    await shop.start(tables=policy([MAY], [DIRECTOR], when="amount > 2000") + policy(([MAY, DIRECTOR], 2)))
    thread, card = await shop.ask_refund(800), shop.card
    await shop.approve(MAY)
    shop.model.will(answer)
    await shop.write(ANN, "Make it 2900", thread)
    assert "$800.00 on order A-1 is withdrawn" in shop.answers(thread)[-1]
    assert "$2,900.00 on order A-1 is waiting" in shop.answers(thread)[-1]
    assert f"changed to $2,900.00, which is {request_id(shop.card)}" in shown(shop.current(card))
    await shop.approve(DIRECTOR, card)
    assert (shop.paid(), "stage 1 of 2" in shown(shop.card)) == ({}, True)


async def test_a_change_that_cant_be_made_or_changes_nothing_leaves_the_request_as_it_is(shop):
    thread, card = await shop.ask_refund(800), shop.card
    shop.model.will(calls("change_refund", request_id="A-1", amount=5000, reason="-"), says("That is too much."))
    await shop.write(ANN, "Make it 5000", thread)
    shop.model.will(refunds("A-1", 800))
    await shop.write(ANN, "Make it 800", thread)
    assert (shop.card.ts, len(shop.audit("requested"))) == (card.ts, 1)


async def test_an_approval_that_comes_while_the_model_thinks_wins_and_nothing_is_paid_twice(shop):
    thread, card = await shop.ask_refund(800), shop.card

    async def slowly(request):
        await shop.press(MAY, card, "Approve")
        return calls("change_refund", request_id="A-1", amount=100, reason="Less")

    shop.model.will(slowly)
    await shop.write(ANN, "Make it 100", thread)
    assert (shop.paid(), shop.open_cards) == ({"A-1": 800}, [])
    assert "isn't waiting any more" in str(shop.answers(thread))


async def test_a_withdrawal_and_a_click_at_once_have_one_outcome(shop):
    await shop.start(tables=policy([MAY], [DIRECTOR]))
    thread = await shop.ask_refund(800)
    await asyncio.gather(shop.approve(MAY), shop.write(ANN, "Withdraw my request", thread))
    assert (shop.open_cards, shop.query("SELECT state, ready_since FROM requests")) == ([], [("withdrawn", None)])


async def test_the_status_comes_from_the_records_also_in_a_new_direct_message(shop):
    thread = await shop.ask_refund(800)
    await shop.wait(minutes=10)
    shop.model.otherwise = says("Let me see.")
    direct = await shop.write(ANN, "Any news on my order?", channel=f"D{ANN}", channel_type="im")
    for where in (await shop.write(ANN, "Any news?", thread), direct):
        assert "$800.00 on order A-1 is waiting" in shop.answers(where)[-1]
        assert "2030-03-02 09:00 UTC" in shop.answers(where)[-1]
    assert "800" not in shop.answers(await shop.write(ANN, "Any news on A-2?"))[-1]


async def test_guided_mode_has_buttons_for_both_and_an_old_one_touches_no_newer_request(guided_shop):
    shop = guided_shop
    thread = await shop.ask_by_form(800)
    await shop.write(ANN, "Can I change it?", thread)
    assert "more than" in (await shop.choose(ANN, thread, "Change", amount="3001", reason="More"))["amount"]
    await shop.choose(BOB, thread, "Withdraw")
    await shop.choose(ANN, thread, "Change", amount="3000", reason="All of it")
    old = shop.menu(thread)
    await shop.click(ANN, old, "Withdraw")
    await shop.ask_by_form(900)
    await shop.click(ANN, old, "Withdraw")
    assert "isn't waiting" in shop.answers(thread)[-1]
    assert "$900.00" in shown(shop.card)
    await shop.write(ANN, "What is the status?", thread)
    await shop.choose(ANN, thread, "Withdraw")
    assert (shop.paid(), shop.open_cards) == ({}, [])


async def test_asking_again_for_another_amount_is_no_change_unless_the_customer_says_so(shop):
    thread, card = await shop.ask_refund(800), shop.card
    shop.model.will(refunds("A-1", 80))
    await shop.write(ANN, "Any update on my refund? Is 80 days correct?", thread)
    assert (shop.paid(), shop.card.ts, "already waiting" in shop.answers(thread)[-1]) == ({}, card.ts, True)


async def test_a_model_that_only_says_that_it_withdrew_a_request_is_shown_up_by_the_records(shop):
    thread = await shop.ask_refund(800)
    shop.model.will(says("Done, that is off."))
    await shop.write(ANN, "It works now, so never mind", thread)
    assert "is waiting for approval" in shop.answers(thread)[-1]


async def test_a_waiting_request_doesnt_take_over_questions_on_other_things(guided_shop):
    thread = await guided_shop.ask_by_form(800)
    await guided_shop.write(ANN, "What is the status of my order?", thread)
    assert "ZX-111" in guided_shop.answers(thread)[-1]
