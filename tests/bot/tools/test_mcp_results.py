"""What a real server's results, errors, names and schemas are taken to mean."""

import json
import re
from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bot.base.errors import SignoffError
from bot.tools import built_ins, mcp
from graphs.desk.tools import TOOLS, TeamsTool, tool_schemas
from tests.support.model import calls, says
from tests.support.servers import OverStdio
from tests.support.shop import ANN, MAY, policy
from tests.support.slack import shown

GIVEN = '[agents.tech]\ntools = ["shop/send_part", "shop/stock.check/v2", "shop/get_invoice"]\n'
FREED = GIVEN + "".join(policy(tool=tool) for tool in ("send_part", "stock.check/v2", "get_invoice", "apply_refund"))
LINK = {"type": "resource_link", "name": "Invoice", "uri": "https://shop.example/1.pdf"}
EMBEDDED = {"type": "resource", "resource": {"uri": "invoice://1", "text": "Two mugs"}}
SENTENCE = {"type": "text", "text": "Found it."}


@pytest.fixture
def server(tmp_path):
    return OverStdio(tmp_path)


@pytest.fixture
async def shop(server, closed_shop):
    await closed_shop.start(tables=server.config + FREED)
    return closed_shop


@pytest.mark.parametrize(
    ("trouble", "words"),
    [
        ("time out", "the bank didn't answer"),
        ("say Error: card declined", "card declined"),
        ('say {"success": false, "code": 502}', "502"),
    ],
)
async def test_an_error_after_paying_is_unknown_and_keeps_the_amount_reserved(shop, server, trouble, words):
    server.will(trouble)
    thread = await shop.ask_refund(1000, order="A-2")
    await shop.ask_refund(1000, order="A-2", then=[says("Sorry.")])
    assert len(server.effects) == 1
    assert "being checked" in shop.answers(thread)[-1]
    assert "outcome unknown" in shown(shop.card)
    assert words in shown(shop.card)
    assert words not in str([row["detail"] for row in shop.audit("refund_unknown")])


@pytest.mark.parametrize(("trouble", "reason"), [("refuse", "failed"), ("time out", "has an unknown outcome")])
async def test_after_a_refund_went_wrong_the_next_needs_a_person_whatever_the_policy(shop, server, trouble, reason):
    server.will(trouble)
    await shop.ask_refund(40)
    paid = len(server.effects)
    await shop.ask_refund(30)
    assert len(server.effects) == paid
    assert f"An earlier refund on this order {reason}" in shown(shop.undecided[0])


async def test_a_refunds_reference_is_read_from_its_json(shop, server):
    server.will('say {"error": null, "status": "succeeded", "id": "re_7"}')
    await shop.ask_refund(40)
    assert shop.refunds()[0]["reference"] == "re_7"


async def test_an_error_is_unknown_for_any_tool_that_isnt_read_only(shop, server):
    server.will("time out")
    shop.model.will(calls("send_part", count=1))
    await shop.write(ANN, "It crashes")
    assert "outcome unknown" in shown(shop.card)


async def test_a_read_only_tool_just_fails_and_keeps_its_own_name_everywhere_but_before_the_model(shop, server):
    server.will("time out")
    shop.model.will(calls("stock_check_v2"))
    thread = await shop.write(ANN, "It crashes")
    assert "stock.check/v2 could not be carried out" in shop.answers(thread)[-1]
    assert shop.audit("tool_unknown") == []
    assert "readOnly" not in str(shop.model.requests[0]["tools"])


async def test_a_long_order_comes_whole(shop, server):
    await shop.ask_refund(20, order="MC-6")
    assert server.effects[0]["order_id"] == "MC-6"


async def test_structured_content_is_preferred_and_resources_are_passed_on(shop, server):
    results = [
        {"content": [SENTENCE], "structuredContent": {"due": 5}},
        {"content": [SENTENCE, LINK, EMBEDDED]},
        {"content": [SENTENCE, EMBEDDED], "structuredContent": {"due": 5}},
        {"content": [{"type": "text", "text": "x" * 5000}]},
    ]
    heard = []
    for result in results:
        (shop.folder / "invoice").write_text(json.dumps(result))
        shop.model.will(calls("get_invoice"), says("Here."))
        await shop.write(ANN, "It crashes")
        heard.append(shop.model.heard("tool")[-1])
    assert heard == [
        '{"due": 5}',
        "Found it.\nInvoice: https://shop.example/1.pdf\nTwo mugs",
        '{"due": 5, "_resources": ["Two mugs"]}',
        "x" * 4000 + "… (the rest is left out)",
    ]


async def test_a_graph_gets_all_of_a_result(closed_shop, server, module):
    shop = closed_shop
    module(
        "mine",
        """
        import json
        from langgraph.graph import START, MessagesState, StateGraph
        from graphs.sign_off import run_tool

        def count(state):
            return {"messages": [("assistant", str(len(json.loads(run_tool("get_invoice", {})["result"])["lines"])))]}

        graph = StateGraph(MessagesState).add_node(count).add_edge(START, "count")
        """,
    )
    (shop.folder / "invoice").write_text(json.dumps({"content": [], "structuredContent": {"lines": ["mug"] * 9000}}))
    await shop.start_workflow("mine:graph", tables=server.config + '[tools]\n"mine:graph" = ["shop/get_invoice"]')
    thread = await shop.begin("Count")
    await shop.approve(MAY)
    assert shop.answers(thread)[-1] == "9000"


def refunding(amount):
    properties = {"order_id": {"type": "string"}, "amount": amount}
    return mcp._tool(None, "apply_refund", {"properties": properties, "$defs": {"Cents": {"type": "integer"}}})


@pytest.mark.parametrize(
    "amount",
    [
        {"anyOf": [{"type": "integer"}, {"type": "null"}]},
        {"oneOf": [{"type": "integer"}, {"type": "string"}]},
        {"allOf": [{"$ref": "#/$defs/Cents"}]},
        {"anyOf": [{"$ref": "#/$defs/Cents"}, {"type": "null"}]},
        {"type": ["integer", "null"]},
        {"type": "number", "multipleOf": 1},
        {"type": "number", "description": "The amount in cents"},
        {"type": "string", "pattern": "^[0-9]+$"},
        {"type": "object"},
    ],
)
def test_an_amount_that_may_be_in_cents_is_refused(amount):
    with pytest.raises(SignoffError, match="decimals in the amount"):
        built_ins.check("shop/apply_refund", refunding(amount))


@pytest.mark.parametrize(
    ("amount", "sent"),
    [
        ({"anyOf": [{"type": "number"}, {"type": "null"}], "description": "Not a string, and not in cents"}, 19.99),
        ({"anyOf": [{"type": "integer"}, {"type": "number"}]}, 19.99),
        ({"anyOf": [{"type": "number"}, {"type": "string"}]}, "19.99"),
    ],
)
def test_any_other_is_sent_in_the_form_that_the_tool_takes(amount, sent):
    built_ins.check("shop/apply_refund", refunding(amount))
    assert built_ins.fitted(refunding(amount), {"amount": str(Decimal("19.99"))}) == {"amount": sent}


@given(st.sets(st.text("a7._-/", min_size=1, max_size=3) | st.just("apply.refund") | st.text("ab.", min_size=65)))
def test_any_names_become_distinct_ones_that_a_models_api_takes(names):
    offered = [tool["function"]["name"] for tool in tool_schemas(dict.fromkeys(names, TeamsTool) | TOOLS)]
    assert len(set(offered)) == len(names) + len(TOOLS)
    assert [name for name in offered if not re.fullmatch(r"[A-Za-z_][\w-]{0,63}", name)] == []
