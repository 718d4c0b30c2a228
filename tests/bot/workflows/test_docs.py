"""The examples in the pages on a team's own graph, run as they are written."""

import os
import re
from pathlib import Path
from unittest import mock

import bot
from tests.support.model import calls, passes_the_doctor, says
from tests.support.shop import DIRECTOR, MAY
from tests.support.slack import FLOW, shown

DOCS = Path(bot.__file__).parents[1] / "docs"
TUTORIAL, REFERENCE = "tutorial/own-graph.md", "reference/own-graphs.md"


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (DOCS / page).read_text("utf-8"), re.DOTALL)


async def test_from_ten_lines_to_a_card(closed_shop, module, cli):
    shop, graph = closed_shop, blocks(TUTORIAL, "python")[0]
    [channel], [rule] = blocks(TUTORIAL, "toml"), blocks(REFERENCE, "toml")
    module("deploys", graph)
    config = {"channels": channel.replace("C0DEPLOYS", FLOW), "tables": rule.replace("U0DIRECTOR", DIRECTOR)}
    shop.configure(**config)
    shop.model.otherwise = passes_the_doctor
    assert "deploys:graph can be loaded" in (await cli("doctor")).stdout

    await shop.start(**config)
    thread = await shop.begin("build 42")
    assert (len(graph.splitlines()), "Deploy build 42?" in shown(shop.card)) == (10, True)
    await shop.approve(MAY)
    assert shop.answers(thread)[-1] == "Deployed."
    await shop.begin("build 43 to production")
    assert f"*Waiting for* <@{DIRECTOR}>" in shown(shop.card)


async def test_hearing_a_refusal(closed_shop, module):
    shop, (first, second) = closed_shop, blocks(TUTORIAL, "python")
    module("deploys", first.replace("graph = ", f"{second}\ngraph = "))
    await shop.start_workflow("deploys:graph")
    thread = await shop.begin("build 42")
    await shop.reject(MAY, "Not on Friday")
    assert shop.answers(thread)[-1] == "Held back: Not on Friday"


async def test_the_agent(closed_shop, module):
    shop = closed_shop
    module("invoices", blocks(REFERENCE, "python")[0])
    with mock.patch.dict(os.environ, shop.environment):
        await shop.start_workflow("invoices:agent")
    shop.model.will(calls("pay_invoice", number="N-1", amount=5), says("Paid."))
    thread = await shop.begin("Pay N-1")
    await shop.approve(MAY)
    assert (shop.model.heard("tool"), shop.answers(thread)[-1]) == (["N-1 is paid."], "Paid.")
