import pytest

from tests.support.shop import ADMIN, DIRECTOR, MAX, MAY
from tests.support.slack import shown

TWO_STAGES = """
[[policies]]
tool = "apply_refund"
when = "cumulative > 2000"
stages = [{ approvers = ["UMAY", "UMAX"], quorum = 2 }, { approvers = ["UDIRECTOR", "UMAX"] }]
"""


def freeing(when):
    return f"[[policies]]\ntool = \"apply_refund\"\nwhen = '{when}'\nstages = []\n"


@pytest.fixture
async def large_refund(closed_shop):
    await closed_shop.start(tables=TWO_STAGES, approvals="")
    return await closed_shop.ask_refund(2500)


async def test_each_stage_has_its_card_and_each_person_counts_once(closed_shop, large_refund):
    shop, first = closed_shop, closed_shop.card
    await shop.approve(DIRECTOR)
    await shop.approve(MAY)
    await shop.approve(MAY)
    assert "1 of 2" in shown(shop.card)
    await shop.approve(MAX)
    assert "next stage" in shown(shop.current(first))
    assert "stage 2 of 2" in shown(shop.card)

    await shop.approve(DIRECTOR, first)
    await shop.approve(MAX)
    assert shop.paid() == {}
    await shop.approve(DIRECTOR)
    assert (shop.paid(), len(shop.answers(large_refund))) == ({"A-1": 2500}, 2)


async def test_one_rejection_ends_it(closed_shop, large_refund):
    await closed_shop.approve(MAY)
    await closed_shop.reject(MAX)
    assert (closed_shop.paid(), closed_shop.open_cards) == ({}, [])
    assert "was rejected" in closed_shop.answers(large_refund)[-1]


async def test_escalation_adds_voters_but_keeps_the_quorum_and_the_stages(closed_shop, large_refund):
    shop = closed_shop
    await shop.wait(minutes=31)
    await shop.approve(ADMIN)
    assert "1 of 2" in shown(shop.card)
    await shop.approve(MAY)
    assert "stage 2 of 2" in shown(shop.card)
    await shop.wait(minutes=29)
    assert not shop.replies(shop.card), "the second stage has a clock of its own"


async def test_the_first_match_wins_and_the_defaults_take_the_rest(closed_shop):
    shop = closed_shop
    await shop.start(tables=TWO_STAGES + freeing('order_id == "A-1"'))
    await shop.ask_refund(900)
    await shop.ask_refund(900, "A-2")
    await shop.ask_refund(1000)
    assert shop.paid() == {"A-1": 900}
    assert ["stage 1 of 2" in shown(card) for card in shop.open_cards] == [False, True]


@pytest.mark.parametrize("when", ["amont < 10", "amount", "1 / 0 > 1"])
async def test_a_rule_that_cant_be_evaluated_asks_a_person(closed_shop, when):
    await closed_shop.start(tables=freeing(when))
    await closed_shop.ask_refund(5)
    assert "couldn't be evaluated" in shown(closed_shop.card)
