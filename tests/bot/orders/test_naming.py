"""How a customer may write an order's number, and orders that can't be refunded as they are."""

import pytest

from tests.support.model import refunds, says
from tests.support.shop import ADMIN, ANN, BOB, EVE, MAY
from tests.support.slack import shown


def own(shop, *ids):
    shop.import_orders(*(f"{order_id},ann@example.com,100,USD,shipped,T{n}" for n, order_id in enumerate(ids)))


@pytest.mark.parametrize("order_id", ["#1008", "1008", "ORD-1008", "W1008"])
@pytest.mark.parametrize("written", ["#1008", "1008", "ord-1008"])
async def test_any_spelling_finds_the_customers_own_order(guided_shop, order_id, written):
    guided_shop.import_orders("X-1008,bob@example.com,100,USD,shipped")
    own(guided_shop, order_id)
    thread = await guided_shop.write(ANN, f"Where is {written}?")
    assert f"Order {order_id}: $100.00" in guided_shop.answers(thread)[0]


@pytest.mark.parametrize(
    "said", ["Where is B-1008?", "It cost $1008", "It cost 1008.50", "Please refund 1008", "Where is 21008?"]
)
async def test_an_amount_or_another_number_names_no_order(guided_shop, said):
    own(guided_shop, "W1008")
    assert "W1008" not in str(guided_shop.answers(await guided_shop.write(ANN, said)))


@pytest.mark.parametrize(("ids", "written"), [(("EU-1008", "US-1008"), "#1008"), (("#1008", "US-1008"), "1008")])
async def test_if_it_could_be_either_the_desk_asks_before_any_model_can_pick(shop, ids, written):
    own(shop, *ids)
    thread = await shop.write(ANN, f"Please refund $5 on {written}")
    assert f"{ids[0]}, {ids[1]}. Which do you mean?" in shop.answers(thread)[0]
    shop.model.will(refunds("1008", 5), refunds("US-1008", 5))
    await shop.write(ANN, "The American one", thread)
    await shop.confirm(thread)
    assert ("Which do you mean" in shop.model.heard("tool")[0], shop.paid()) == (True, {"US-1008": 5})
    assert "Which" not in shop.answers(thread)[-1]


async def test_an_order_that_was_never_paid_cant_be_refunded_even_after_a_file_with_no_status(shop):
    await shop.ask_refund(800)
    shop.import_orders("A-1,ann@example.com,3000,USD,Pending payment")
    shop.import_orders("A-1,ann@example.com,3000,USD,")
    await shop.approve(MAY)
    await shop.ask_refund(5, then=[says("Sorry.")])
    assert (shop.paid(), "no payment on record" in shop.model.heard("tool")[0]) == ({}, True)


async def test_an_order_with_no_email_is_nobodys_until_an_admin_links_it(shop):
    shop.import_orders("N-1,,100,USD,shipped", "N-2,,100,USD,shipped")
    await shop.ask_refund(5, order="N-1", user=EVE, then=[says("Sorry.")])
    await shop.click(ADMIN, shop.card, "Link them")
    await shop.ask_refund(5, order="N-2", user=EVE, then=[says("Sorry.")])
    assert shop.refunds() == []

    shop.import_orders("N-1,,100,USD,delivered")
    await shop.ask_refund(5, order="N-1", user=EVE)
    [card] = shop.undecided
    await shop.approve(ADMIN, card)
    await shop.approve(MAY, card)
    assert (shop.paid(), "first payment since" in shown(card), "You linked" in shop.whispers(ADMIN)[0]) == (
        {"N-1": 5},
        True,
        True,
    )


@pytest.mark.parametrize("change", ["unlink", "relink", "email"])
async def test_such_a_link_can_be_lost_while_a_refund_waits(shop, change):
    shop.import_orders("#N-1,,100,USD,shipped")
    assert "has an email" in await shop.command(ADMIN, f"link <@{EVE}> A-1")
    await shop.command(ADMIN, f"link <@{EVE}> n-1")
    await shop.ask_refund(5, order="N-1", user=EVE)
    if change == "email":
        shop.import_orders("N-1,bob@example.com,100,USD,shipped")
    else:
        await shop.command(ADMIN, f"unlink <@{EVE}>" if change == "unlink" else f"link <@{BOB}> N-1")
    await shop.approve(MAY)
    assert (shop.paid(), "no longer belongs" in shop.tickets()[0]["summary"]) == ({}, True)
