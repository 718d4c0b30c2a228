"""The rules that Signoff gives as examples can't be got round by splitting a refund."""

import re

import pytest

from bot.config.environment import Settings
from bot.sandbox import sample
from bot.sandbox.clock import SkippingClock
from bot.sandbox.hosting import hosted
from bot.sandbox.slack.stand_in import StandIn
from bot.setup.files import CONFIG
from tests.support.shop import DIRECTOR, MAY, Shop
from tests.support.slack import shown


@pytest.fixture
async def sandbox(tmp_path):
    shop = Shop(tmp_path, SkippingClock())
    shop.workspace = sample.build_workspace(shop.clock, sample.CUSTOMERS)
    shop.slack = StandIn(shop.workspace)
    async with hosted(shop.slack, Settings(), sample.copy_config, sample.CUSTOMERS) as (_, shop.bot):
        yield shop


@pytest.mark.parametrize(("first", "order"), [(1900, "A-1003"), (800, "A-1002")])
async def test_in_the_sandbox_refunds_that_add_up_to_over_2000_get_a_second_stage(sandbox, first, order):
    await sandbox.ask_by_form(first, order, "UCHLOE")
    await sandbox.approve("UMARIA")
    assert sandbox.open_cards == []
    await sandbox.ask_by_form(1500, "A-1003", "UCHLOE")
    await sandbox.approve("UMARIA")
    assert "stage 2 of 2" in shown(sandbox.card)


async def test_so_do_they_under_the_policy_that_init_offers(shop):
    example = re.search(r"# \[\[policies]]\n(# .*\n)+", CONFIG.template.read_text())[0]
    await shop.start(tables=example.replace("# ", "").replace("U0MANAGER", MAY).replace("U0DIRECTOR", DIRECTOR))
    await shop.ask_refund(1900)
    await shop.approve(MAY)
    await shop.ask_refund(1000)
    await shop.approve(MAY)
    assert shop.paid() == {"A-1": 1900}
    await shop.approve(DIRECTOR)
    assert shop.paid() == {"A-1": 2900}
