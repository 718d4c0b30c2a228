import re

import pytest

from tests.support.model import calls, hands_to, routes, says, together
from tests.support.shop import ANN, MAY
from tests.support.slack import APPROVALS, markup, shown


@pytest.mark.parametrize(
    ("text", "agent"),
    [
        ("Has a-1 left the warehouse?", "order"),
        ("I'd like a refund", "order"),
        ("我的订单在哪里", "order"),
        ("It crashes on start", "tech"),
        ("I want to complain about my order", "complaint"),
        ("What is your refund policy?", "faq"),
    ],
)
async def test_clear_key_words_need_no_model_call_to_route(shop, text, agent):
    shop.model.will(says("Let me see."))
    await shop.write(ANN, text)
    assert f"the {agent} agent" in shop.model.system_prompt


@pytest.mark.parametrize("text", ["The light blinks red", "The installer for my order crashes"])
async def test_the_model_routes_what_key_words_leave_open(shop, text):
    shop.model.will(routes("tech"), says("Hold the button."))
    thread = await shop.write(ANN, text)
    assert shop.model.requests[0]["tool_choice"] == "required"
    assert "the tech agent" in shop.model.system_prompt
    assert shop.answers(thread) == ["Hold the button."]


@pytest.mark.parametrize(
    "routing",
    [
        says("Probably tech!"),
        routes("boss"),
        routes("senior"),
        routes("tech", 0.69),
        routes("tech", 90),
        says("[1]"),
        routes([]),
        says(""),
        400,
    ],
)
async def test_a_route_that_isnt_one_goes_to_the_general_agent(shop, routing):
    shop.model.will(routing, says("How can I help?"))
    thread = await shop.write(ANN, "Hello there")
    assert "the faq agent" in shop.model.system_prompt
    assert shop.answers(thread) == ["How can I help?"]


async def test_the_active_agent_keeps_the_thread_across_a_restart(shop):
    shop.model.will(says("Which order was it?"), says("Try again now."))
    thread = await shop.write(ANN, "It crashes")
    await shop.start()
    await shop.write(ANN, "My order A-1", thread)
    assert "the tech agent" in shop.model.system_prompt
    assert shop.model.heard("user") == ["It crashes", "My order A-1"]


async def test_threads_share_no_history(shop):
    shop.model.will(says("One."), says("Two."))
    await shop.write(ANN, "It crashes")
    await shop.write(ANN, "Your opening hours?")
    assert shop.model.heard("user") == ["Your opening hours?"]


async def test_a_handoff_passes_on_its_summary_and_the_thread(shop):
    shop.model.will(hands_to("tech", summary="The lamp flickers"), says("Swap the bulb."), says("Good."))
    thread = await shop.write(ANN, "My order arrived but it flickers")
    await shop.write(ANN, "That worked", thread)
    assert shop.answers(thread) == ["Swap the bulb.", "Good."]
    assert "the tech agent" in shop.model.system_prompt
    assert "order to tech: The lamp flickers" in shop.model.system_prompt
    assert shop.model.heard("user") == ["My order arrived but it flickers", "That worked"]


async def test_a_complaint_in_another_agents_thread_goes_straight_to_the_complaint_agent(shop):
    shop.model.will(says("It has shipped."), calls("create_ticket", summary="Late again", priority="normal"))
    thread = await shop.write(ANN, "Where is A-1?")
    await shop.write(ANN, "I want to complain", thread)
    assert "the complaint agent" in shop.model.system_prompt
    assert "T-1" in shop.answers(thread)[-1]


async def test_only_the_first_of_two_handoffs_counts(shop):
    shop.model.will(together(hands_to("tech"), hands_to("faq")), says("Tech here."))
    await shop.write(ANN, "Where is A-1?")
    assert "the tech agent" in shop.model.system_prompt


async def test_three_handoffs_stop_the_loop_and_call_the_staff(shop):
    shop.model.will(hands_to("tech"), hands_to("order"), hands_to("tech"))
    thread = await shop.write(ANN, "Where is A-1?")
    [call] = shop.posts(APPROVALS)
    assert f"<@{MAY}>" in markup(call)
    assert re.findall(r"→ (\w+)", shown(call)) == ["order", "tech", "order", "tech"]
    assert thread.ts.replace(".", "") in markup(call)
    assert "a person" in shop.answers(thread)[0]

    shop.model.will(hands_to("order"), says("Here it is."))
    await shop.write(ANN, "Hello?", thread)
    assert shop.answers(thread)[-1] == "Here it is."


@pytest.mark.parametrize("text", ["Where is A-1?", "It needs routing by the model"])
async def test_a_turn_makes_at_most_eight_model_calls(shop, text):
    shop.model.otherwise = lambda request: calls("lookup_order", order_id=f"A-{len(shop.model.requests)}")
    thread = await shop.write(ANN, text)
    assert len(shop.model.requests) == 8
    assert "a person" in shop.answers(thread)[0]
    assert len(shop.posts(APPROVALS)) == 1
