"""LangChain's `create_agent`, with `HumanInTheLoopMiddleware` in both of its modes."""

import os
import sys
from unittest import mock

import pytest

from bot.base.errors import SignoffError
from tests.support.model import calls, says, together
from tests.support.shop import ANN, DIRECTOR, MAX, MAY, policy
from tests.support.slack import buttons, shown

AGENT = '''
from langchain.agents import create_agent
from langchain.agents.middleware import HumanInTheLoopMiddleware
from langchain_openai import ChatOpenAI

ran = []

def pay(amount: int) -> str:
    """Pay an invoice."""
    ran.append(amount)
    return f"paid {{amount * (amount - 13) // (amount - 13)}}"

def apply_refund(amount: int) -> str:
    """Pay a refund."""

guard = HumanInTheLoopMiddleware({{"pay": {allowed}, "apply_refund": True}}, interrupt_mode="{mode}")
agent = create_agent(ChatOpenAI(model="scripted"), [pay, apply_refund], middleware=[guard])
'''


@pytest.fixture
def shop(closed_shop):
    return closed_shop


@pytest.fixture(params=["batched", "per_call"])
def bind(request, shop, module):
    async def bind(*decisions, **changes):
        allowed = {"allowed_decisions": list(decisions)} if decisions else True
        module("payer", AGENT.format(allowed=allowed, mode=request.param))
        keys = (f"{name}={value}" for name, value in shop.environment.items() if name.startswith("OPENAI"))
        (shop.folder / ".env").write_text("\n".join(keys))
        await shop.start_workflow("payer:agent", **changes)
        return sys.modules["payer"].ran

    with mock.patch.dict(os.environ):
        yield bind


async def test_each_call_has_a_card_and_is_approved_edited_or_rejected_by_itself(shop, bind):
    ran = await bind()
    shop.model.will(together(*(calls("pay", amount=amount) for amount in (110, 220, 330))), says("Two are paid."))
    thread = await shop.begin("Pay them")
    first, second, third = (shop.card_with(f"Amount: {amount}") for amount in (110, 220, 330))
    assert ("Pay $110.00 with pay" in shown(first), ran) == (True, [])
    assert "JSON" in (await shop.fill_in(MAY, "Edit", second, arguments="amount: 5"))["arguments"]
    await shop.fill_in(MAY, "Edit", second, arguments='{"amount": 5}')
    await shop.approve(MAX, second)
    await shop.reject(MAY, "Too much", third)
    await shop.approve(MAY, first)
    assert (sorted(ran), shop.answers(thread)[-1], shop.open_cards) == ([5, 110], "Two are paid.", [])
    assert ("Too much" in str(shop.model.heard("tool")), "was edited" in shop.whispers(MAX)[0]) == (True, True)


async def test_an_edit_cant_get_round_a_policy_or_use_an_earlier_vote(shop, bind):
    rules = policy([DIRECTOR], tool="pay", when="amount > 1000") + policy(([MAY, MAX], 2), tool="pay")
    ran = await bind(tables=rules)
    shop.model.will(calls("pay", amount=100), says("Paid."))
    await shop.begin("Pay it")
    await shop.approve(MAY)
    await shop.fill_in(MAX, "Edit", arguments='{"amount": 200}')
    assert (ran, "1 of 2" in shown(shop.card)) == ([], True)
    await shop.fill_in(MAY, "Edit", arguments='{"amount": 5000}')
    await shop.approve(MAX)
    assert ran == []
    await shop.approve(DIRECTOR)
    assert ran == [5000]


async def test_only_the_decisions_that_it_allows_are_sent(shop, bind):
    ran = await bind("approve")
    shop.model.will(calls("pay", amount=1), says("Hello again."))
    thread = await shop.begin("Pay it")
    assert "Edit" not in str(buttons(shop.card))
    await shop.reject(MAY)
    await shop.write(ANN, "Hello", thread)
    assert (ran, shop.answers(thread)[-2:]) == ([], ["It has stopped there.", "Hello again."])


async def test_after_a_tool_raises_the_history_is_still_one_that_a_model_takes(shop, bind):
    ran = await bind("edit", "reject")
    shop.model.will(calls("pay", amount=13), says("Hello again."))
    thread = await shop.begin("Pay it")
    await shop.approve(MAY)
    await shop.write(ANN, "Hello", thread)
    assert (ran, "an unexpected fault" in shop.answers(thread)[-2], shop.answers(thread)[-1]) == (
        [13],
        True,
        "Hello again.",
    )


async def test_a_policy_frees_its_tool_but_not_a_namesake_of_the_desks(shop, bind):
    ran = await bind(tables=policy(tool="pay") + policy(tool="apply_refund"))
    shop.model.will(calls("pay", amount=1), calls("apply_refund", amount=1))
    await shop.begin("Pay it")
    assert (ran, "apply_refund" in shown(shop.card)) == ([1], True)


@pytest.mark.parametrize("bind", ["per_call"], indirect=True)
async def test_an_edit_that_the_tool_wouldnt_take_is_refused_in_the_form(shop, bind):
    await bind()
    shop.model.will(calls("pay", amount=1))
    await shop.begin("Pay it")
    assert "wouldn't take" in (await shop.fill_in(MAY, "Edit", arguments='{"amount": "lots"}'))["arguments"]
    assert shop.audit("edited") == []


SUPERVISOR = """
from langchain.agents import create_agent
from langchain.tools import tool
from langchain_openai import ChatOpenAI
from payer import agent as payer

SUBAGENTS = {"payer": payer}

@tool
def delegate(task: str) -> str:
    "Hand a task to the agent that pays."
    return SUBAGENTS["payer"].invoke({"messages": [("user", task)]})["messages"][-1].text

agent = create_agent(ChatOpenAI(model="scripted"), [delegate])
"""


async def test_a_policy_applies_to_a_tool_of_a_subagent_that_a_tool_calls(shop, bind, module):
    ran = await bind()
    module("supervisor", SUPERVISOR)
    await shop.start_workflow("supervisor:agent", tables=policy([DIRECTOR], tool="pay", when="amount > 100"))
    shop.model.will(calls("delegate", task="Pay it"), calls("pay", amount=110), says("Paid."), says("It is paid."))
    await shop.begin("Pay them")
    await shop.approve(MAY)
    assert ran == []
    await shop.approve(DIRECTOR)
    assert ran == [110]


async def test_a_condition_that_misspells_an_argument_is_refused_on_load(bind):
    with pytest.raises(SignoffError, match="names amont, which isn't a variable"):
        await bind(tables=policy([DIRECTOR], tool="pay", when="amont > 100"))
