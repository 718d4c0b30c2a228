"""A second file about orders that are already stored: a later one, a thinner one, or another shop's."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bot.base.errors import SignoffError
from bot.orders import ledger
from bot.orders.importing import layouts, updates
from bot.orders.importing.rows import RowReader
from tests.support.shop import ANN, policy
from tests.support.slack import shown

FULL = "order_id,email,total,currency,status,tracking_number,created_at,payment_id,payment_status,dispute"
STRIPE = "id,Created date (UTC),Amount,Amount Refunded,Currency,Status,Customer Email"
BOBS = "1001,bob@example.com,300,USD,shipped,ZX-BOB,2030-02-01,ch_bob"


def listed(shop, order_id="1001"):
    return next(order for order in shop._export(ledger.export_orders) if order["order_id"] == order_id)


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("#1001,ann@example.com,300,USD,shipped", "is bob@example.com's on record, but ann@example.com's here"),
        ("01001,bob@example.com,900,USD,shipped", "came to 300.00 USD on record, but 900.00 USD here"),
        ("1001,,300,EUR,shipped", "but 300.00 EUR here"),
        ("1001,bob@example.com,300,USD,shipped,,,ch_other", "paid by ch_bob on record, but by ch_other here"),
        ("1001,,300,USD,shipped,,2029-01-01", "is from 2030-02-01 on record, but from 2029-01-01 here"),
    ],
)
async def test_a_file_that_contradicts_the_stored_orders_is_refused_whole(closed_shop, row, cause):
    closed_shop.import_orders(BOBS, header=FULL)
    before = closed_shop._export(ledger.export_orders)
    with pytest.raises(SignoffError, match=f"(?s)line 3: .*{cause}.*--shop.*--overwrite"):
        closed_shop.import_orders("1002,ann@example.com,5,USD,shipped", row, header=FULL)
    assert closed_shop._export(ledger.export_orders) == before


@pytest.mark.parametrize("old_owner", ["bob@example.com", ""])
async def test_a_correction_of_the_owner_hands_over_neither_card_nor_parcel(closed_shop, old_owner):
    closed_shop.import_orders(BOBS.replace("bob@example.com", old_owner), header=FULL)
    closed_shop.import_orders("1001,ann@example.com,250,USD,shipped", overwrite=True)
    order = listed(closed_shop)
    assert order["email"] == "ann@example.com"
    assert order["payment_id"] is None
    assert order["tracking_number"] is None


@pytest.mark.parametrize(("number", "written"), [("#1001", "1001"), ("W1001", "w1001"), ("001001", "#001001")])
async def test_a_second_shops_customer_finds_their_order_by_its_own_number(shop, number, written):
    shop.import_orders(BOBS.replace("1001", number), header=FULL)
    shop.import_orders(f"{number},ann@example.com,250,USD,shipped,ZX-ANN", shop="eu")
    await shop.ask_refund(250, order=written)
    assert shop.paid() == {f"eu/{number.lstrip('#')}": 250}
    assert "ZX-ANN" in shop.model.system_prompt
    assert "ZX-BOB" not in shop.model.system_prompt


async def test_a_customer_of_both_shops_is_asked_which(shop):
    for name, total in (("eu", 5), ("us", 6)):
        shop.import_orders(f"W7,ann@example.com,{total},USD,shipped", shop=name)
    assert "eu/W7, us/W7. Which do you mean?" in shop.answers(await shop.write(ANN, "Where is my order W7?"))[0]


@pytest.mark.parametrize(
    ("first", "later", "column", "value"),
    [
        ("disputed", "delivered", "status", "disputed"),
        ("disputed", "paid,,,,,won", "status", "paid"),
        ("cancelled", "paid", "status", "cancelled"),
        ("shipped", "", "status", "shipped"),
        ("shipped", "paid", "status", "shipped"),
        ("shipped", "delivered", "status", "delivered"),
        ("shipped", "delivered", "email", "ann@example.com"),
        ("unpaid", "delivered", "unpaid", "300.00"),
        ("unpaid", "paid", "unpaid", "0.00"),
        ("unpaid", "delivered,,,,paid", "unpaid", "0.00"),
        ("paid,,,ch_1", "failed,,,ch_2", "unpaid", "0.00"),
    ],
)
async def test_a_later_file_changes_only_what_it_speaks_of(closed_shop, first, later, column, value):
    closed_shop.import_orders(f"1001,ann@example.com,300,USD,{first}", header=FULL)
    closed_shop.import_orders(f"1001,,300,USD,{later}", header=FULL)
    assert listed(closed_shop)[column] == value


async def test_the_import_says_which_orders_stay_unpaid(closed_shop):
    closed_shop.import_orders("1001,,300,USD,unpaid")
    assert closed_shop.import_orders("1001,,300,USD,shipped").still_unpaid == 1


async def test_one_purchase_in_two_exports_is_warned_of_and_isnt_refunded_twice_by_itself(closed_shop):
    shop = closed_shop
    shop.import_orders("1001,ann@example.com,80,USD,shipped,,2030-02-20")
    payments = (f"ch_{day},2030-02-{day},80.00,0.00,usd,Paid,ann@example.com" for day in (10, 21))
    report = shop.import_orders(*payments, header=STRIPE)
    assert report.twins == 1
    assert report.first_twins == ("ch_21", "1001")

    await shop.start(tables=policy())
    for order in ("1001", "ch_10", "ch_21"):
        await shop.ask_refund(80, order=order)
    assert shop.paid() == {"1001": 80, "ch_10": 80}
    assert "Order 1001 may be the same purchase" in shown(shop.card)


def row(**cells):
    cells = {"order_id": "1", "total": "50", "currency": "USD"} | cells
    layouts.OURS.translate(cells)
    return RowReader().read(cells)


SILENT = st.builds(
    row,
    email=st.just(""),
    status=st.sampled_from(["", "pending", "processing", "shipped", "delivered", "completed", "cancelled", "on hold"]),
    created_at=st.sampled_from(["", "2030-01-02"]),
    payment_method=st.sampled_from(["", "cod", "PayPal", "Invoice"]),
)


@given(st.lists(SILENT, min_size=1, max_size=4))
def test_no_run_of_files_that_are_silent_on_it_clears_a_dispute_an_owner_an_unpaid_mark_or_an_age(later):
    first = order = row(email="ann@example.com", status="unpaid", dispute="lost", created_at="2021-03-03")
    for each in later:
        order = updates.updated(order, each, is_live=False)
    assert order.status == "disputed"
    assert order.email == first.email
    assert order.unpaid == first.total
    assert order.placed_at == first.placed_at
