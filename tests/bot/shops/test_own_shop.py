import sys

import pytest

from bot.base.errors import SignoffError
from tests.bot.workflows.test_docs import blocks
from tests.support.model import calls, says
from tests.support.servers import OverStdio
from tests.support.shop import ANN, BOB, MAY
from tests.support.slack import shown

[EXAMPLE], [SETTING, _] = blocks("how-to/pay-refunds.md", "python"), blocks("how-to/pay-refunds.md", "toml")


@pytest.fixture
def bind(shop, module):
    async def bind(more="", **changes):
        module("corner_shop", EXAMPLE + more)
        await shop.start(top=SETTING, **changes)
        return sys.modules["corner_shop"]

    return bind


async def test_the_example_is_looked_up_and_paid_behind_the_same_checks(shop, bind):
    corner = await bind()
    shop.model.will(says("It is delivered."))
    await shop.write(ANN, "Where is order cs-17?")
    assert "Order CS-17: status delivered" in shop.model.system_prompt
    await shop.ask_refund(5, order="CS-17", user=BOB, then=[says("Sorry.")])
    assert ("No order with that number" in shop.model.heard("tool")[0], "delivered" in shop.model.system_prompt) == (
        True,
        False,
    )

    thread = await shop.ask_refund(600, order="CS-17")
    assert corner.PAID == {}
    await shop.approve(MAY)
    await shop.ask_refund(301, order="CS-17", then=[says("Sorry.")])
    assert ("has been made" in shop.answers(thread)[-1], "$300.00 left" in shop.model.heard("tool")[0]) == (True, True)
    assert [refund["reference"] for refund in shop.refunds()] == [f"till-{key}" for key in corner.PAID]


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        ({"email": "bob@example.com"}, "no longer belongs"),
        ({"total": "100"}, "less than"),
        ({"total": "lots"}, "total 'lots'"),
    ],
)
async def test_the_order_is_looked_up_again_before_it_is_paid(shop, bind, change, reason):
    corner = await bind()
    await shop.ask_refund(600, order="CS-17")
    corner.ORDERS["CS-17"] |= change
    await shop.approve(MAY)
    assert (corner.PAID, reason in shop.tickets()[0]["summary"]) == ({}, True)


LOSES_ITS_ANSWER = """
tries = []

async def pay(self, payout):
    tries.append(payout.id)
    if len(tries) == 1:
        raise TimeoutError
    return Payment("paid")

CornerShop.pay = pay
"""


async def test_only_a_shop_that_can_trace_a_refund_is_asked_twice(shop, bind):
    corner = await bind(LOSES_ITS_ANSWER)
    await shop.ask_refund(5)
    await shop.wait(minutes=1)
    assert (len(corner.tries), len(set(corner.tries)), shop.refunds()[0]["state"]) == (2, 1, "paid")

    del corner.CornerShop.trace, corner.tries[:]
    corner.CornerShop = type("Untraceable", (), {"look_up": corner.CornerShop.look_up, "pay": corner.pay})
    await shop.start(top=SETTING)
    await shop.ask_refund(6)
    await shop.wait(minutes=1)
    assert (len(corner.tries), "unknown" in shown(shop.card)) == (1, True)


async def test_while_the_shop_is_down_the_stored_orders_answer(shop, bind):
    await bind("async def down(self, order_id):\n    raise ConnectionError\nCornerShop.look_up = down")
    shop.model.will(says("It has shipped."))
    await shop.write(ANN, "Where is A-1?")
    assert "ZX-111" in shop.model.system_prompt


@pytest.mark.parametrize(
    ("more", "cause"), [("del CornerShop.pay", "no attribute 'pay'"), ("CornerShop.pay = print", "must be async")]
)
async def test_one_that_lacks_the_interface_stops_the_start(bind, more, cause):
    with pytest.raises(SignoffError, match=cause):
        await bind(more)


async def test_an_mcp_server_is_a_shop_too(shop):
    server = OverStdio(shop.folder)
    await shop.start(tables=server.config)
    shop.model.will(calls("lookup_order", order_id="MC-5"), says("Sorry."))
    await shop.write(BOB, "Where is my order MC-5?")
    assert "no such order" in shop.model.heard("tool")[0]
    await shop.ask_refund(15.01, order="MC-5", then=[says("Sorry.")])
    await shop.ask_refund(15, order="MC-5")
    assert [(paid["order_id"], paid["amount"]) for paid in server.effects] == [("MC-5", 15)]


@pytest.mark.parametrize(
    ("more", "goes_by_itself"),
    [
        ({"refunds": [{"amount": "80.00"}]}, False),
        ({"paymentStatus": "in review"}, False),
        ({"disputed": True}, False),
        ({"refunds": [], "refundable": 900, "paid": True, "disputed": False}, True),
    ],
)
async def test_what_a_shop_says_of_an_orders_money_in_its_own_words_isnt_passed_over(
    closed_shop, module, more, goes_by_itself
):
    order = {"order_id": "L-1", "email": "ann@example.com", "total": "900", "currency": "USD", "status": "shipped"}
    module("live", f'def lookup_order(order_id: str) -> dict:\n    "Look it up."\n    return {order | more}')
    await closed_shop.start(tables='[agents.order]\ntools = ["live:lookup_order", "apply_refund"]')
    await closed_shop.ask_refund(5, order="L-1")
    assert bool(closed_shop.paid()) == goes_by_itself
    assert bool(closed_shop.open_cards) != goes_by_itself


async def test_of_the_items_that_it_lists_only_the_names_are_kept(shop, bind):
    corner = await bind()
    corner.ORDERS["CS-17"] |= {"items": [{"name": "Teapot", "our_cost": 3}, "Cup", {"sku": 9}]}
    await shop.ask_refund(600, order="CS-17")
    assert "*What was bought*\nTeapot; Cup\n" in shown(shop.card)
