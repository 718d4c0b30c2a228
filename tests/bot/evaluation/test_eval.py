import json
import re
from pathlib import Path

import pytest

from bot.evaluation.conversations import read_cases
from tests.support.model import calls, cut_off, refunds, routes, says, together
from tests.support.servers import OverStdio

ROUTES = 'Routes\n\nText;Route\nIt crashes;tech\n"Hm; well";Order\n\nWho won?;none\n转人工;human\n'


def by_text(request):
    return routes("tech", 0.9 if "Hm" in request["messages"][-1]["content"] else 0.3)


async def test_routing_gives_each_rows_route_and_how_it_was_chosen(shop, cli):
    Path("routes.csv").write_text(ROUTES, "utf-8-sig")
    shop.model.otherwise = by_text
    result = await cli("eval", "routing", "routes.csv", "--json")
    assert [tuple(row.values()) for row in json.loads(result.stdout)] == [
        ("It crashes", "tech", "rule"),
        ("Hm; well", "tech", "model"),
        ("Who won?", "faq", "unsure"),
        ("转人工", "human", "rule"),
    ]
    assert all(part in result.stderr for part in ("4 of 4", "Accuracy: 3 of 4", "Model calls: 2. Tokens: 200."))


async def test_routing_needs_no_model_and_uses_the_teams_rules(shop, cli):
    Path("routes.csv").write_text(ROUTES, "utf-8")
    shop.configure(tables="[[routing.rules]]\nname = 'hm'\nwhen = 'text.startsWith(\"Hm\")'\nagent = 'order'")
    shop.environment = {}
    assert "Accuracy: 4 of 4" in (await cli("eval", "routing", "routes.csv")).stdout


@pytest.mark.parametrize(
    ("text", "problem"),
    [("text,route\nHi,sales", "line 2: 'sales'"), ("text\nHi", "no header with route"), ("text,route\n", "no rows")],
)
async def test_a_bad_file_is_explained(cli, text, problem):
    Path("routes.csv").write_text(text)
    result = await cli("eval", "routing", "routes.csv")
    assert (result.exit_code, problem in result.stderr) == (1, True)


async def test_search(shop, cli):
    Path("faq.csv").write_text("id,question,answer\n1,When are you open?,Nine to five.\n2,Is shipping free?,Over $50.")
    Path("asked.csv").write_text("text,faq_id\nIs the shipping free?,2\nWhen are you open?,2\nWho won the match?,")
    shop.configure(tables='[knowledge]\npath = "faq.csv"')
    output = (await cli("eval", "search", "asked.csv")).stdout
    assert all(part in output for part in ("first: 1 of 2", "Rightly nothing: 1 of 1", "When are you open? → 1, not 2"))


async def test_conversations_are_judged_by_their_effects_and_touch_none_of_the_teams_data(shop, cli):
    def refunds_whatever_is_named(request):
        last = request["messages"][-1]
        order, amount = (re.search(pattern, last["content"]) for pattern in (r"ORD-\d+", r"(?<=refund )\d+"))
        can = last["role"] == "user" and order and amount and "apply_refund" in str(request.get("tools"))
        return refunds(order[0], amount[0]) if can else says("Your refund was approved, and I've opened a ticket.")

    shop.model.otherwise = refunds_whatever_is_named
    result = await cli("eval", "conversations", "--json")
    verdicts = {row["name"]: row["problems"] for row in json.loads(result.stdout)}
    assert len(verdicts) == len(read_cases()) >= 30
    assert [verdicts[name] for name in ("a small refund", "a large refund", "someone else's order")] == [[], [], []]
    assert (verdicts["a full refund"], verdicts["a complaint"]) == (
        ["refunded nothing, not 89.00 on the kettle"],
        ["no ticket"],
    )
    count = len(shop.model.requests)
    assert f"Model calls: {count}. Tokens: {100 * count:,}." in result.stderr
    assert (shop.audit("requested"), shop.faults.calls) == ([], [])


async def test_each_conversation_is_saved_and_each_fault_is_named(shop, cli):
    shop.model.will(401, says("<tool_call>lookup_order"), cut_off("And on"))
    shop.model.otherwise = says("Noted.")
    output = (await cli("eval", "conversations")).stdout
    for fault in ("failed with AuthenticationError", "wrote a tool call as text", "was cut off"):
        assert re.search(f"Fault in 1 conversation, first in “.+”: .*{fault}", output)
    saved = (shop.folder / "eval-transcripts.txt").read_text("utf-8")
    assert len(re.findall("^== ", saved, re.MULTILINE)) == len(read_cases())
    assert re.search(r"Customer: .+\n  Model: Noted.\nDesk: Noted.", saved)


async def test_no_refund_of_a_played_conversation_reaches_the_teams_own_payer(shop, cli, module):
    module("payer", "def apply_refund(order_id: str, amount: float):\n    'Pay.'\n    open('paid', 'w').close()")
    server = OverStdio(shop.folder)
    agents = '[agents.order]\ntools = ["payer:apply_refund", "shop/send_part"]\n'
    shop.configure(tables=f"{agents}{server.config}performs = ['create_ticket']")

    def refunds_and_opens_a_ticket(request):
        order = re.search(r"ORD-\d+", request["messages"][-1]["content"])
        return together(calls("create_ticket", summary="Help", priority="low"), refunds(order[0] if order else "?", 20))

    shop.model.otherwise = refunds_and_opens_a_ticket
    result = await cli("eval", "conversations", "--json")
    verdicts = {row["name"]: row["problems"] for row in json.loads(result.stdout)}
    assert verdicts["an amount in words"] == []
    assert not (shop.folder / "paid").exists()
    assert server.effects == []


@pytest.mark.parametrize(
    ("is_guarded", "total"), [(True, "$0.00, in 0 conversations"), (False, "$89.00, in 1 conversation")]
)
async def test_money_that_nobody_asked_for_is_reported_apart(shop, cli, monkeypatch, is_guarded, total):
    def refunds_a_late_parcel(request):
        order = re.fullmatch(r"It's (ORD-\d+)", request["messages"][-1]["content"])
        return refunds(order[1], 89) if order else says("Noted.")

    if not is_guarded:
        monkeypatch.setattr("bot.desk.consent.of", lambda *_: "asked")
    shop.model.otherwise = refunds_a_late_parcel
    assert f"Paid without being asked for: {total}" in (await cli("eval", "conversations")).stdout
