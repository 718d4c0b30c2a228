import asyncio

import pytest

from tests.support.model import refunds, says
from tests.support.shop import ADMIN, ANN, BOB, EVE, MAY
from tests.support.slack import APPROVALS, markup, shown


async def test_a_refund_at_the_limit_needs_nobody_and_gets_one_answer(shop):
    thread = await shop.ask_refund(500)
    [answer] = shop.answers(thread)
    assert "$500.00 on order A-1 is recorded for our finance team to pay" in answer
    assert (shop.paid(), shop.posts(APPROVALS)) == ({"A-1": 500}, [])


async def test_a_cent_over_needs_a_person(shop):
    await shop.ask_refund(500.01)
    assert "$500.01" in shown(shop.card)
    assert shop.paid() == {}


@pytest.mark.parametrize(
    ("second_order", "days_later", "needs_approval"), [("A-1", 400, True), ("A-2", 29, True), ("A-2", 31, False)]
)
async def test_refunds_add_up_on_an_order_for_ever_and_for_a_customer_for_30_days(
    shop, second_order, days_later, needs_approval
):
    await shop.ask_refund(300)
    await shop.wait(days=days_later)
    await shop.ask_refund(250, second_order)
    assert ["comes to $550.00" in shown(card) for card in shop.open_cards] == [True] * needs_approval


async def test_a_waiting_refund_counts_and_a_rejected_one_doesnt(shop):
    await shop.ask_refund(800)
    waiting = shop.card
    await shop.ask_refund(10, "A-2")
    assert len(shop.open_cards) == 2
    await shop.reject(MAY, card=waiting)
    shop.import_orders("A-3,ann@example.com,100.00,USD,shipped")
    await shop.ask_refund(20, "A-3")
    assert shop.paid() == {"A-3": 20}


async def test_a_customer_is_the_same_by_email_or_by_slack_user(shop):
    shop.workspace.people[EVE] |= {"profile": {"email": "ann@example.com"}}
    await shop.ask_refund(300)
    await shop.ask_refund(300, "A-2", EVE)
    await shop.reject(MAY)

    shop.workspace.people[ANN] |= {"profile": {"email": "bob@example.com"}}
    await shop.start()
    await shop.ask_refund(300, "B-7", ANN)
    assert "comes to $600.00" in shown(shop.card)
    assert shop.paid() == {"A-1": 300}


async def test_what_the_shop_refunded_counts(shop):
    shop.import_orders("A-2,ann@example.com,1000.00,USD,shipped,,,900.00")
    await shop.ask_refund(150, "A-2", then=[says("Too much.")])
    await shop.ask_refund(100, "A-2")
    assert "$900.00 by the shop" in shown(shop.card)


async def test_asking_again_gets_the_status_of_the_waiting_refund(shop):
    await shop.ask_refund(800)
    other_thread = await shop.ask_refund(20)
    assert "$800.00 on it is already waiting" in shop.answers(other_thread)[0]
    assert (len(shop.open_cards), shop.paid()) == (1, {})


async def race(shop, *amounts):
    """Threads whose tools all check the order before any of them commits."""
    barrier = asyncio.Barrier(len(amounts))

    async def answer(request):
        await barrier.wait()
        return refunds("A-2", request["messages"][-1]["content"].split()[1])

    shop.model.will(*[answer] * len(amounts))
    shop.model.otherwise = says("That wasn't possible.")
    return await asyncio.gather(*(shop.write(ANN, f"Refund {amount} on A-2") for amount in amounts))


async def test_two_threads_on_one_order_get_one_card(shop):
    threads = await race(shop, 800, 900)
    assert len(shop.open_cards) == 1
    assert sorted("already waiting" in shop.answers(thread)[0] for thread in threads) == [False, True]


async def test_racing_small_refunds_dont_slip_under_the_limit_together(shop):
    await race(shop, 300, 301, 302)
    assert (len(shop.payouts()), len(shop.open_cards)) == (1, 1)


async def test_racing_refunds_never_pass_the_total(shop):
    await shop.start(approvals="refunds_over = 5000")
    await race(shop, 600, 601, 602)
    assert len(shop.payouts()) == 1


async def test_after_a_rejection_even_a_small_one_needs_a_person(shop):
    await shop.ask_refund(800)
    await shop.reject(MAY)
    await shop.ask_refund(5)
    assert "An earlier refund on this order was rejected" in shown(shop.card)


async def test_after_an_expiry_even_a_small_one_needs_a_person(shop):
    await shop.ask_refund(800)
    await shop.wait(days=1)
    await shop.wait(days=1)
    await shop.ask_refund(5)
    assert "An earlier refund on this order expired" in shown(shop.card)


@pytest.mark.parametrize(("hours", "needs_approval"), [(23, True), (25, False)])
async def test_the_same_amount_twice_in_a_day_needs_a_person(shop, hours, needs_approval):
    await shop.ask_refund(50)
    await shop.wait(hours=hours)
    await shop.ask_refund(50)
    assert bool(shop.open_cards) == needs_approval


@pytest.mark.parametrize(
    ("rest_of_row", "needs_approval"),
    [
        *((status, True) for status in ("cancelled", "Canceled", "returned", "disputed", "pending", "on the moon", "")),
        ("shipped,,2029-11-29", True),
        ("shipped,,2029-12-03", False),
        ("IN_TRANSIT", False),
    ],
)
async def test_an_unusual_or_old_order_needs_a_person(shop, rest_of_row, needs_approval):
    shop.import_orders(f"A-9,ann@example.com,100.00,USD,{rest_of_row}")
    await shop.ask_refund(5, order="A-9")
    assert (bool(shop.open_cards), bool(shop.paid())) == (needs_approval, not needs_approval)


@pytest.mark.parametrize(
    ("settings", "needs_approval"),
    [
        ({}, True),
        ({"top": 'currency = "eur"'}, False),
        ({"approvals": "refunds_over = { USD = 500, EUR = 10 }"}, False),
        ({"approvals": "refunds_over = { EUR = 9.99 }"}, True),
    ],
)
async def test_each_currency_has_its_own_limit_or_always_asks(shop, settings, needs_approval):
    await shop.start(**settings)
    shop.import_orders("E-5,ann@example.com,100.00,EUR,shipped")
    await shop.ask_refund(10, "E-5")
    assert ["€10.00" in shown(card) for card in shop.open_cards] == [True] * needs_approval


async def test_automatic_refunds_stop_at_the_daily_limit_and_the_admins_are_told_once(shop):
    await shop.start(approvals="auto_refunds_per_day = 450")
    await shop.ask_refund(400)
    await shop.ask_refund(60, "B-7", BOB)
    await shop.ask_refund(70, "A-2")
    assert ["would pass $450.00" in shown(card) for card in shop.open_cards] == [True, True]
    assert len([post for post in shop.posts(APPROVALS) if f"<@{ADMIN}>" in markup(post)]) == 1
    await shop.wait(hours=25)
    await shop.ask_refund(80, "M-9", MAY)
    assert shop.paid() == {"A-1": 400, "M-9": 80}


async def test_the_daily_limit_is_ten_times_the_single_one(shop):
    shop.import_orders(*(f"C-{n},c{n}@example.com,500.00,USD,shipped" for n in range(11)))
    for n in range(11):
        shop.workspace.add_person(f"UC{n}", f"C{n}", f"c{n}@example.com")
        await shop.ask_refund(500, f"C-{n}", f"UC{n}")
    assert (len(shop.paid()), len(shop.open_cards)) == (10, 1)
