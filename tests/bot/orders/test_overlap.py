"""The shop's figure for an order's refunds, which may or may not count Signoff's."""

import asyncio
import re
import tempfile
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support.model import refunds, says
from tests.support.shop import ANN, MAY, open_shop, policy
from tests.support.slack import shown


def report(shop, refunded):
    return shop.import_orders(f"A-2,ann@example.com,1000,USD,delivered,,,{refunded}")


@pytest.mark.parametrize(
    ("figures", "counted", "told"),
    [
        ([0], "300.00", False),
        ([100, 300, 300, 0], "300.00", False),
        ([200], "300.00", False),
        ([40], "340.00", False),
        ([40, 340], "340.00", False),
        ([300, 350], "350.00", False),
        ([350, 350], "650.00", True),
    ],
)
async def test_a_refund_is_never_lost_counts_once_when_it_can_be_told_and_else_twice(shop, cli, figures, counted, told):
    for amount in (100, 200):
        await shop.ask_refund(amount, order="A-2")
        await shop.command(MAY, f"paid {shop.refunds()[-1]['id']}")
    for figure in figures:
        report(shop, figure)
    await shop.wait(seconds=1)
    assert (cli("orders", "list", "--json")[1]["refunded"], len(shop.announced("need checking"))) == (counted, told)


async def test_an_approver_settles_it_either_way_and_the_same_file_doesnt_undo_that(shop, cli):
    async def says_included(answer):
        reply = await shop.command(MAY, f"included {shop.refunds()[0]['id']} {answer}")
        report(shop, figure)
        return reply, cli("orders", "list", "--json")[1]["refunded"]

    await shop.ask_refund(300, order="A-2")
    figure = 10
    assert "can't be included" in (await says_included("yes"))[0]
    figure = 350
    assert report(shop, figure).doubts
    assert [(await says_included(answer))[1] for answer in ("yes", "yes", "no")] == ["350.00", "350.00", "650.00"]


async def test_money_that_is_left_only_if_a_match_is_right_needs_a_warned_person_whatever_the_policy(shop):
    await shop.start(tables=policy())
    await shop.ask_refund(300, order="A-2")
    report(shop, 300)
    await shop.ask_refund(400, order="A-2")
    await shop.ask_refund(300, order="A-2")
    assert (shop.paid(), "Check in the shop" in shown(shop.card)) == ({"A-2": 700}, True)


async def test_nor_is_it_paid_on_a_card_that_was_drawn_before_the_match(shop):
    await shop.ask_refund(300, order="A-2")
    await shop.ask_refund(700, order="A-2")
    report(shop, 300)
    await shop.approve(MAY)
    assert (shop.paid(), "has since reported" in shop.tickets()[0]["summary"]) == ({"A-2": 300}, True)


# Few amounts, so that coincidences are common.
AMOUNTS = st.sampled_from([100, 100, 150, 300, 600])
OTHERS = st.sampled_from(["decide", "finance pays by bank", "finance pays in shop", "old import"])
STEPS = st.lists(
    st.one_of(
        st.tuples(st.just("ask"), AMOUNTS),
        st.tuples(st.just("shop refunds"), AMOUNTS),
        st.tuples(OTHERS, st.integers(0, 3)),
    ),
    min_size=3,
    max_size=10,
)
GREEDY_ENDING = [("decide", 0), ("old import", 0), ("ask", "all that is left"), ("decide", 0)]


def asks_for(amount):
    def answer(request):
        left = re.search(r"\$([\d,.]+) left", request["messages"][0]["content"])[1].replace(",", "")
        wanted = amount if isinstance(amount, int) else left
        return refunds("A-2", wanted) if request["messages"][-1]["role"] == "user" else says("No.")

    return answer


async def play(steps, folder):
    """Each refund by the shop is imported at once, since nobody could allow for one that hasn't been reported."""
    async with open_shop(folder) as shop:
        await shop.start()
        outside, figures = 0, [0]

        def ours():
            return sum(float(refund["amount"]) for refund in shop.payouts())

        for step, number in [*steps, *GREEDY_ENDING]:
            before, owed = ours(), [refund for refund in shop.refunds() if refund["state"] == "recorded"]
            if step == "ask":
                shop.model.otherwise = asks_for(number)
                await shop.write(ANN, "Refund A-2")
            elif step == "decide" and shop.undecided:
                card = shop.undecided[0]
                await (shop.reject(MAY, card=card) if "Check in the shop" in shown(card) else shop.approve(MAY, card))
            elif step == "shop refunds" and figures[-1] + number <= 1000:
                outside += number
                figures.append(figures[-1] + number)
                report(shop, figures[-1])
            elif step.startswith("finance") and owed:
                await shop.command(MAY, f"paid {owed[0]['id']}")
                figures.append(figures[-1] + float(owed[0]["amount"]) * step.endswith("shop"))
                report(shop, figures[-1]) if number else None
            elif step == "old import":
                report(shop, figures[number % len(figures)])
            assert ours() >= before, "a refund was lost"
            assert ours() == before or ours() + outside <= 1000


@settings(max_examples=40)
@given(STEPS)
def test_no_mix_of_imports_and_refunds_pays_more_than_the_total(steps):
    with tempfile.TemporaryDirectory() as folder:
        asyncio.run(play(steps, Path(folder)))
