"""Admins and approvers read words, and never the config's keys, JSON or the names of classes."""

import re

import pytest

from tests.support.shop import ADMIN, ANN, CHANGED, DIRECTOR, MAX, MAY, policy
from tests.support.slack import blocks, shown

EVERY_KIND_OF_SETTING = f"""
{policy(([MAY, MAX], 2), [DIRECTOR], when="cumulative > 2000", more='expire_after = "2d"')}
[business_hours]
timezone = "Europe/Berlin"
open = {{ mon-fri = "09:00-17:00" }}
[review]
stages = [{{ name = "editor", approvers = ["{MAY}"] }}]
publish_to = "CBLOG"
[agents.billing]
handles = "Invoices"
[[routing.rules]]
name = "VIPs"
when = "complaint"
agent = "human"
[[pipeline.stages]]
name = "analyst"
"""
DEPLOYS = """
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.types import interrupt

graph = StateGraph(MessagesState).add_node("ask", lambda state: interrupt("Deploy?") and {}).add_edge(START, "ask")
"""


async def test_the_settings_in_force_are_in_words(shop):
    await shop.start(tables=EVERY_KIND_OF_SETTING)
    answer = await shop.command(MAY, "config")
    assert "*Refund threshold in USD*: $500.00 (the default)" in answer
    assert f"*Escalation*: to <@{DIRECTOR}> after 30 minutes" in answer
    assert f"need 2 of <@{MAY}>, <@{MAX}>, then <@{DIRECTOR}>; they expire after 2 days" in answer
    assert "*Channel* <#CSUPPORT>: the support workflow" in answer
    assert re.findall(r'[][{}"_]|true|false|approvals\.', answer) == []


async def test_so_are_a_change_and_the_card_that_asks_for_one(shop):
    await shop.command(ADMIN, "pause")
    assert shop.announced(CHANGED)[-1].endswith("*Pause on automatic payments*: off → on")
    await shop.command(ADMIN, "resume")
    assert "Change the pause on automatic payments" in shown(shop.card)
    assert "approvals.paused" not in shown(shop.card)


async def test_a_teams_graph_is_named_without_its_import_path(closed_shop, module):
    module("deploys", DEPLOYS)
    await closed_shop.start_workflow("deploys:graph")
    await closed_shop.begin("Ship it")
    assert "Go on with the deploys workflow" in shown(closed_shop.card)


async def test_a_failed_model_is_reported_without_the_name_of_a_class(shop):
    shop.model.will(401)
    await shop.write(ANN, "Where is my order A-1?")
    assert "The model failed (a key that was refused)" in shop.direct_messages(ADMIN)[0]


async def test_the_help_is_in_groups_and_leaves_out_those_that_the_caller_cant_use(shop):
    async def headings(user):
        answer = await shop.slack.slash(user, "CSUPPORT", "help")
        return [block["text"]["text"].partition("\n")[0] for block in blocks(answer)]

    assert {"*Requests*", "*Settings*", "*Customers*"} <= set(await headings(ADMIN))
    assert "*Customers*" not in await headings(MAY)


@pytest.mark.parametrize(
    ("typed", "answer"),
    [
        ("1,000", "→ $1,000.00"),
        ("1,000 JPY", "→ ¥1,000"),
        ("1,000 KWD", "could be 1.000 or 1000"),
        ("1.000", "could be 1.000 or 1000"),
    ],
)
async def test_a_separator_of_thousands_is_understood_unless_it_could_be_a_decimal_point(shop, typed, answer):
    assert answer in await shop.command(ADMIN, f"threshold {typed}")
