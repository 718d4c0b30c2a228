import csv
import io
from pathlib import Path

import pytest

from tests.support.shop import DIGEST, DIRECTOR, EVE, MAX, MAY, request_id
from tests.support.slack import FINANCE, buttons, shown

WITH_FINANCE = f'finance_channel = "{FINANCE}"\nfinance = ["UBOB"]'


@pytest.fixture
async def shop(closed_shop):
    await closed_shop.start(top=WITH_FINANCE)
    return closed_shop


def rows(text):
    return list(csv.DictReader(io.StringIO(text)))


async def test_a_recorded_refund_is_in_each_digest_until_someone_else_marks_it_paid(shop):
    thread = await shop.ask_refund(800, order="M-9", user=MAY)
    await shop.approve(MAX)
    [card] = shop.posts(FINANCE)
    assert ("$800.00 on order M-9" in shown(card), MAX in shown(card)) == (True, True)
    for _ in range(2):
        await shop.wait(days=1)
    for user in (MAY, EVE):
        await shop.click(user, card, "Mark paid")
    assert (shop.refunds()[0]["state"], len(shop.whispers(MAY)), len(shop.whispers(EVE))) == ("recorded", 1, 1)

    await shop.click("UBOB", card, "Mark paid")
    assert "which is paid" in await shop.command(MAX, f"paid {request_id(card)}")
    await shop.wait(days=1)
    assert [request_id(card) in digest for digest in shop.announced(DIGEST)] == [True, True, False]
    assert ["has been made" in answer for answer in shop.answers(thread)] == [False, False, True]
    assert (buttons(card), len(shop.posts(FINANCE))) == ([], 1)


async def test_an_export_has_each_payout_once_and_no_formula(shop, cli):
    shop.import_orders("=1+2,ann@example.com,100,USD,paid")
    await shop.confirm(await shop.ask_refund(5, order="=1+2"))
    await shop.ask_refund(6)
    await shop.command(MAY, f"paid {shop.refunds()[1]['id']} =HYPERLINK(1)")
    await shop.ask_refund(800)
    assert [(row["order_id"], row["state"]) for row in rows(cli("refunds", "export"))] == [("'=1+2", "recorded")]

    await shop.approve(MAY)
    cli("refunds", "export", "pay.csv")
    assert "File exists" in cli("refunds", "export", "pay.csv", fails=True)
    assert [(row["amount"], row["approvers"]) for row in rows(Path("pay.csv").read_text())] == [("800.00", MAY)]
    assert rows(cli("refunds", "export")) == []
    everything = rows(cli("refunds", "export", "--all"))
    assert [(row["state"], row["reference"]) for row in everything] == [
        ("recorded", ""),
        ("paid", "'=HYPERLINK(1)"),
        ("recorded", ""),
    ]
    assert rows(cli("refunds", "list", "--csv")) == everything


async def test_one_that_would_overpay_is_held_back_until_it_is_voided(shop, cli):
    thread = await shop.ask_refund(400)
    shop.import_orders("A-1,ann@example.com,3000,USD,refunded")
    await shop.wait(seconds=1)
    exported, refund = cli("refunds", "export"), shop.refunds()[0]["id"]
    assert (f"{refund} is held back" in exported, "400.00" in exported) == (True, False)
    assert ("Check before paying" in shown(shop.posts(FINANCE)[0]), len(shop.announced("need checking"))) == (True, 1)
    await shop.command(MAY, f"void {refund}")
    assert ("Don't pay it" in shown(shop.posts(FINANCE)[0]), "could not be made" in shop.answers(thread)[-1]) == (
        True,
        True,
    )
    assert cli("orders", "list", "--json")[0]["refunded"] == "3000.00"


async def test_a_void_after_an_export_says_so_to_everyone_and_the_next_refund_needs_a_person(shop, cli):
    await shop.start(top=f'finance = ["{DIRECTOR}"]')
    await shop.ask_refund(400)
    [exported] = rows(cli("refunds", "export"))
    assert "Finance has already been sent it" in await shop.command(MAY, f"void {exported['id']}")
    assert "Don't pay" in shop.direct_messages(DIRECTOR)[-1]
    assert "had been sent to finance" in shop.tickets()[0]["summary"]
    await shop.ask_refund(400)
    assert "An earlier refund on this order failed" in shown(shop.card_with("Approve"))
    assert rows(cli("refunds", "export")) == []
