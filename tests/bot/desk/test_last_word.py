"""An edit, a deletion, or a withdrawal during a takeover counts."""

import asyncio

import pytest

from tests.support.model import refunds, says
from tests.support.postgres import on_both_databases
from tests.support.shop import ANN, MAX, MAY, policy, until
from tests.support.slack import APPROVALS, FLOW, shown

SLOW_TO_ASK = """
    import time
    from pathlib import Path

    from langgraph.graph import MessagesState, StateGraph
    from langgraph.types import interrupt

    def deploy(state):
        Path("begun").touch()
        while not Path("go on").exists():
            time.sleep(0.01)
        interrupt(state["messages"][-1].text)

    graph = StateGraph(MessagesState).add_node(deploy).set_entry_point("deploy")
"""


async def while_the_model_thinks(shop, change):
    """Ask for 400, and make this change to the message before the model has answered."""
    may_answer = asyncio.Event()

    async def slowly(request):
        await may_answer.wait()
        return refunds("A-1", 400)

    shop.model.script.insert(0, slowly)
    await shop.deliver(message := shop.compose(ANN, "Please refund 400 on A-1"))
    await until(lambda: shop.model.requests)
    await shop.reword(message, change, settle=False)
    may_answer.set()
    await shop.settle()


@on_both_databases
async def test_an_edit_before_the_turn_commits_is_what_it_goes_by(shop):
    shop.model.will(refunds("A-1", 40))
    await while_the_model_thinks(shop, "Please refund 40 on A-1")
    assert shop.paid() == {"A-1": 40}
    assert shop.model.heard("user") == ["Please refund 40 on A-1"]


async def test_a_message_that_is_deleted_before_then_gets_no_turn(shop):
    await while_the_model_thinks(shop, None)
    assert shop.audit("requested") == []


async def test_an_edit_that_overtakes_its_message_wins(shop):
    message = shop.compose(ANN, "Please refund 400 on A-1")
    original = message.as_json()
    shop.model.will(refunds("A-1", 40))
    await shop.reword(message, "Please refund 40 on A-1")
    await shop.slack.socket.announce(original)
    await shop.settle()
    assert shop.paid() == {"A-1": 40}


@on_both_databases
async def test_each_edit_of_the_amount_replaces_the_waiting_request(shop):
    thread, first = await shop.ask_refund(2500), shop.card
    for amount in (2000, 900):
        shop.model.will(refunds("A-1", amount))
        await shop.reword(thread, f"Please refund {amount} on A-1")
    await shop.approve(MAY, first)
    assert shop.paid() == {}
    assert "edited the message that asked for it" in shown(shop.current(first))
    await shop.approve(MAY)
    assert shop.paid() == {"A-1": 900}


async def test_an_edit_that_takes_the_request_back_withdraws_it(shop):
    thread = await shop.ask_refund(800)
    shop.model.will(says("Understood."))
    await shop.reword(thread, "Please don't refund 800 on A-1")
    assert shop.open_cards == []
    assert "is withdrawn" in shop.answers(thread)[-2]


@pytest.mark.parametrize(
    ("text", "comment"), [("Please refund 800 on A-1. I dropped it", "I dropped it"), (None, "has deleted a message")]
)
async def test_any_other_change_is_put_on_the_card(shop, text, comment):
    thread = await shop.ask_refund(800)
    await shop.reword(thread, text)
    assert comment in shown(shop.card)
    assert comment in shown(await shop.home(MAY))


async def test_an_unfurled_link_is_no_edit(shop):
    thread = await shop.ask_refund(800)
    await shop.reword(thread, thread.body["text"])
    assert "edited" not in shown(shop.card)


async def test_an_edit_after_the_payment_pays_nothing_more_and_the_approvers_hear_of_it(shop):
    thread = await shop.ask_refund(400)
    await shop.reword(thread, "Please refund 40 on A-1")
    assert shop.paid() == {"A-1": 400}
    [news] = map(shown, shop.posts(APPROVALS))
    assert "had already gone ahead" in news
    assert "Please refund 40 on A-1" in news


@pytest.mark.parametrize("is_reply", [False, True])
@pytest.mark.parametrize("text", ["Please refund 800 on A-1. I dropped it", None])
async def test_a_change_while_the_bot_is_down_is_found_once(shop, is_reply, text):
    shop.model.will(says("Go on."))
    opening = await shop.write(ANN, "It crashes")
    await shop.ask_refund(800, thread=opening if is_reply else None)
    [message] = [one for one in shop.workspace.messages if one.body["text"] == "Please refund 800 on A-1"]
    await shop.stop()
    await shop.reword(message, text)
    for _ in range(2):
        await shop.start()
    assert ("I dropped it" if text else "has deleted a message") in shown(shop.card)
    assert len(shop.replies(shop.card)) == 1


async def test_a_direct_message_that_joined_a_conversation_is_followed_too(shop):
    shop.model.will(says("Go on."))
    await shop.write(ANN, "It crashes", channel="DUANN", channel_type="im")
    message = await shop.ask_refund(2500, channel="DUANN", channel_type="im")
    shop.model.will(refunds("A-1", 900))
    await shop.reword(message, "Please refund 900 on A-1")
    assert "Refund $900.00" in shown(shop.card)


@pytest.mark.parametrize("how", ["words", "button"])
async def test_a_request_can_be_withdrawn_during_a_takeover(guided_shop, how):
    shop = guided_shop
    thread = await shop.ask_by_form(800)
    await shop.write(ANN, "Any news?", thread)
    card, menu = shop.card, shop.menu(thread)
    await shop.write(MAX, "I'll look into it", thread)
    await (shop.write(ANN, "Cancel my request", thread) if how == "words" else shop.click(ANN, menu, "Withdraw"))
    await shop.approve(MAY, card)
    assert shop.paid() == {}
    assert "is withdrawn" in shop.answers(thread)[-1]


async def test_whatever_else_they_write_then_is_on_the_card(shop):
    thread = await shop.ask_refund(800)
    await shop.write(MAX, "I'll look into it", thread)
    await shop.write(ANN, "I only need 300 after all", thread)
    assert "I only need 300 after all" in shown(shop.card_with("Approve"))


async def test_an_edit_while_a_workflow_runs_is_put_before_a_person_whatever_the_policy(shop, module):
    module("deploys", SLOW_TO_ASK)
    await shop.start_workflow("deploys:graph", tables=policy(tool="deploys:graph"))
    await shop.deliver(message := shop.compose(ANN, "Ship v1", channel=FLOW))
    await until((shop.folder / "begun").exists)
    await shop.reword(message, "Ship v2", settle=False)
    (shop.folder / "go on").touch()
    await shop.settle()
    assert "has edited or deleted their message" in shown(shop.card)
    assert "Ship v2" in shown(shop.card)
