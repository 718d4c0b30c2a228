"""Money that a team's graph asks for, in each of the ways that it can, and that an MCP server pays."""

import json
import os
import sys
from pathlib import Path
from unittest import mock

import pytest

from tests.support import mcp_server
from tests.support.credits import ask_for, budget
from tests.support.model import calls, says
from tests.support.shop import ADMIN, MAY, policy, request_id
from tests.support.slack import buttons, shown

GRAPHS = '''
import json
from langchain.agents import create_agent
from langchain.agents.middleware import HumanInTheLoopMiddleware
from langchain_openai import ChatOpenAI
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.types import interrupt
from graphs.sign_off import run_tool

ran = []

def pay(amount: int, currency: str = "EUR") -> str:
    """Pay an invoice."""
    ran.append(amount)
    return "Paid"

def guarded(how):
    return create_agent(ChatOpenAI(model="scripted"), [pay], middleware=[HumanInTheLoopMiddleware({"pay": how})])

agent, strict = guarded(True), guarded({"allowed_decisions": ["approve", "reject"]})

def of(node):
    def answer(state):
        return {"messages": [("ai", node(json.loads(state["messages"][-1].text)))]}
    return StateGraph(MessagesState).add_node(answer).add_edge(START, "answer")

through_signoff = of(lambda given: "{state} {arguments[amount]} {reason}".format(**run_tool("issue_credit", given)))
asking = of(lambda given: interrupt(given) and "Sent")
'''
GIVEN = '[tools]\n"payer:through_signoff" = ["tests.support.credits:issue_credit"]\n'


@pytest.fixture
def shop(closed_shop, module, credited):
    module("payer", GRAPHS)
    keys = (f"{name}={value}" for name, value in closed_shop.environment.items() if name.startswith("OPENAI"))
    (closed_shop.folder / ".env").write_text("\n".join(keys))
    with mock.patch.dict(os.environ):
        yield closed_shop


async def test_run_tool_is_lowered_and_the_graph_hears_the_amount_that_was_paid(shop, credited):
    await shop.start_workflow("payer:through_signoff", tables=GIVEN)
    thread = await shop.begin('{"amount": 900}')
    await shop.fill_in(MAY, "Lower", amount="300")
    *_, outcome, reply = shop.answers(thread)
    assert credited == [(300, "USD")]
    assert "for $300.00 has been carried out" in outcome
    assert reply == "done 300"


async def test_run_tool_tells_the_graph_of_an_unsound_amount(shop):
    await shop.start_workflow("payer:through_signoff", tables=GIVEN)
    [reply] = shop.answers(await shop.begin('{"amount": -5}'))
    assert reply.startswith("invalid -5 The amount for issue_credit must be more than zero")


async def test_a_policy_for_the_whole_workflow_doesnt_lift_a_budget(shop, credited):
    await shop.start_workflow(
        "payer:through_signoff", tables=GIVEN + policy(tool="payer:through_signoff") + budget(100)
    )
    for amount in (70, 40):
        await shop.begin(json.dumps({"amount": amount}))
    assert len(credited) == 1
    assert "Goodwill" in shown(shop.card)


async def test_the_middlewares_call_is_in_its_tools_default_currency_and_is_lowered_by_an_edit(shop):
    await shop.start_workflow("payer:agent")
    shop.model.will(calls("pay", amount=900), says("Paid."))
    thread = await shop.begin("Pay it")
    assert shown(shop.card).startswith("*Pay €900.00 with pay*")
    assert "wouldn't take that" in (await shop.fill_in(MAY, "Lower", amount="10.5"))["amount"]
    await shop.fill_in(MAY, "Lower", amount="300")
    assert sys.modules["payer"].ran == [300]
    assert "€300.00 has been approved" in shop.answers(thread)[-2]
    assert [(entry.amount, entry.currency, entry.state) for entry in shop.ledger()] == [(300, "EUR", "approved")]


async def test_an_edit_changes_the_amount_in_the_ledger_and_cant_make_it_unsound(shop):
    await shop.start_workflow("payer:agent")
    shop.model.will(calls("pay", amount=900), says("Paid."))
    await shop.begin("Pay it")
    assert "more than zero" in (await shop.fill_in(MAY, "Edit", arguments='{"amount": -1}'))["arguments"]
    await shop.fill_in(MAY, "Edit", arguments='{"amount": 5, "currency": "GBP"}')
    assert [(entry.amount, entry.currency) for entry in shop.ledger()] == [(5, "GBP")]


async def test_a_graph_that_takes_no_edit_gets_no_lower_amount(shop):
    await shop.start_workflow("payer:strict")
    shop.model.will(calls("pay", amount=900))
    await shop.begin("Pay it")
    assert "Lower" not in str(buttons(shop.card))
    assert "only be approved or rejected" in await shop.command(MAY, f"lower {request_id(shop.card)} 5")


@pytest.mark.parametrize("arguments", [{"amount": -5}, {"amount": "$5,000"}, {"amount": True}, {}])
async def test_the_middleware_hears_why_an_unsound_call_is_refused(shop, arguments):
    await shop.start_workflow("payer:agent", tables=policy(tool="pay"))
    shop.model.will(calls("pay", **arguments), says("I can't."))
    await shop.begin("Pay it")
    assert "amount" in shop.model.heard("tool")[0]
    assert sys.modules["payer"].ran == []
    assert shop.audit("requested") == []


async def test_a_plain_interrupt_with_a_number_for_its_amount_is_money_and_a_pause_holds_it(shop):
    await shop.start_workflow("payer:asking", tables=policy(tool="payer:asking"))
    await shop.command(ADMIN, "pause")
    assert shop.answers(await shop.begin('{"amount": "a pinch"}')) == ["Sent"]
    await shop.begin('{"amount": 12}')
    assert shown(shop.card).startswith("*Pay $12.00 with the asking workflow*")


async def test_a_plain_interrupt_with_an_unsound_amount_ends_the_run_with_the_cause(shop):
    await shop.start_workflow("payer:asking")
    [reply] = shop.answers(await shop.begin('{"amount": -12}'))
    assert "must be more than zero" in reply


async def test_an_mcp_servers_tool(shop):
    server = f'[mcp.shop]\ncommand = "python"\nargs = ["{mcp_server.__file__}"]\nperforms = []\n'
    await shop.start(tables=server + '[agents.tech]\ntools = ["shop/waive_fee"]')
    await ask_for(shop, calls("waive_fee"))
    assert "needs an amount" in shop.model.heard("tool")[0]
    await ask_for(shop, calls("waive_fee", amount=30))
    await shop.fill_in(MAY, "Lower", amount="12.5")
    assert json.loads(Path("books").read_text()) == {"tool": "waiver", "amount": 12.5}
    assert [(entry.amount, entry.currency, entry.reference) for entry in shop.ledger()] == [(12.5, "CHF", "REF1")]
