import json

import pytest

from tests.support import credits
from tests.support.credits import SMALL_ONES_FREED, ask_credit
from tests.support.postgres import on_both_databases
from tests.support.shop import BOB, EVE, MAY
from tests.support.stripe import open_stripe

DAY = 86_400


@pytest.fixture
async def stripe(shop):
    """Signoff has refunded $10, $20 and $30 through it, which is more than a page."""
    async with open_stripe(shop.clock) as stripe:
        stripe.charge("ch_1", 300_000)
        stripe.charge("ch_2", 300_000)
        shop.environment |= stripe.environment
        shop.import_orders(
            "A-1,ann@example.com,3000,USD,shipped,ch_1", header="order_id,email,total,currency,status,payment_id"
        )
        await shop.start(tables=SMALL_ONES_FREED)
        for amount in (10, 20, 30):
            await shop.ask_refund(amount)
        yield stripe


async def differences(cli, month="2030-03"):
    result = await cli("reconcile", month, "--json")
    found = [(row["difference"], row["amount"], row["detail"]) for row in json.loads(result.stdout)]
    assert result.exit_code == bool(found)
    return found


@on_both_databases
async def test_a_month_that_agrees(shop, stripe, cli):
    await ask_credit(shop, 5, EVE)
    stripe.refund("ch_2", 999)["created"] -= 5 * DAY
    stripe.refund("ch_2", 999, "failed")
    result = await cli("reconcile", "2030-03")
    assert result.exit_code == 0
    assert result.stdout.splitlines() == [
        "The same on both sides: 3 payments, for $60.00.",
        "Not paid through Stripe, and so not compared: 1 payment, for $5.00.",
        "For March 2030, the ledger agrees with Stripe.",
    ]


async def test_what_only_one_side_has(stripe, cli):
    stripe.refund("ch_2", 4200)
    stripe.refund("ch_1", 1000, metadata=stripe.refunds[0]["metadata"])
    stripe.refund("ch_1", 7, metadata={"signoff_request": "R-ELSEWHERE"})
    del stripe.refunds[1]
    assert sorted(await differences(cli)) == [
        ("only at Stripe", "0.07", "The ledger lacks its request. It is on the payment ch_1."),
        ("only at Stripe", "10.00", "It is a second refund for its request. It is on the payment ch_1."),
        ("only at Stripe", "42.00", "It wasn't made by Signoff. It is on the payment ch_2."),
        ("only in the ledger", "20.00", "The ledger says paid, but Stripe has no such refund."),
    ]


@pytest.mark.parametrize(
    ("change", "detail"),
    [
        ({"amount": 2001}, "The ledger has $20.00, and Stripe has $20.01."),
        ({"currency": "jpy"}, "The ledger has $20.00, and Stripe has ¥2,000."),
        ({"status": "failed"}, "The ledger says paid, and Stripe says failed."),
        ({"status": "requires_action"}, "The ledger says paid, and Stripe says pending."),
        ({"charge": "ch_2"}, "The order's payment is ch_1, and Stripe has refunded ch_2."),
    ],
)
async def test_what_differs(stripe, cli, change, detail):
    stripe.refunds[1] |= change
    assert await differences(cli) == [("different", "20.00", detail)]


async def test_one_that_the_ledger_gave_up_but_stripe_paid(shop, stripe, cli):
    stripe.next_status = "failed"
    await shop.ask_refund(40)
    assert await differences(cli) == []
    stripe.refunds[-1]["status"] = "succeeded"
    assert await differences(cli) == [("different", "40.00", "The ledger says failed, and Stripe says paid.")]


@pytest.mark.parametrize("month", ["2030-03", "2030-04"])
async def test_one_that_stripe_dates_in_the_next_month_is_no_difference_in_either(stripe, cli, month):
    stripe.refunds[1]["created"] += 31 * DAY
    result = await cli("reconcile", month)
    assert result.exit_code == 0
    assert "on one side: 1 payment, for $20.00." in result.stdout


async def test_what_finance_or_a_tool_paid_at_stripe_is_matched_by_its_reference(shop, stripe, cli):
    credits.answers.append({"id": stripe.refund("ch_2", 500)["id"]})
    await ask_credit(shop, 5, EVE)
    await shop.ask_refund(70, "B-7", BOB)
    await shop.wait(days=31)
    await shop.command(MAY, f"paid {shop.ledger()[-1].id} {stripe.refund('ch_2', 7000)['id']}")
    assert await differences(cli) == []
    assert await differences(cli, "2030-04") == []
    stripe.refunds.pop()
    assert await differences(cli) == [
        ("only in the ledger", "70.00", "The ledger says paid, but Stripe has no such refund.")
    ]


async def test_if_stripe_cant_be_read_nothing_is_called_a_difference(shop, stripe, cli):
    shop.environment["STRIPE_API_KEY"] = "sk_test_wrong"
    result = await cli("reconcile", "2030-03")
    assert result.exit_code == 1
    assert result.stdout == ""
    assert "nothing was compared: STRIPE_API_KEY is refused" in result.stderr
    assert "sk_test_wrong" not in result.stderr
