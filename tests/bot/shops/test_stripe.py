"""Stripe's own library, against a stand-in."""

import json
import re

import pytest

from tests.support.kills import play_with_each_kill
from tests.support.model import passes_the_doctor, refunds, says
from tests.support.shop import ANN, MAX, MAY, request_id, until
from tests.support.slack import APPROVALS, shown
from tests.support.stripe import open_stripe

HEADER = "order_id,email,total,currency,status,payment_id"


@pytest.fixture
async def stripe():
    async with open_stripe() as stripe:
        stripe.charge("ch_1", 300_000)
        yield stripe


@pytest.fixture
async def shop(stripe, closed_shop):
    closed_shop.environment |= stripe.environment
    closed_shop.import_orders("A-1,ann@example.com,3000,USD,shipped,ch_1", header=HEADER)
    await closed_shop.start()
    return closed_shop


def states(shop):
    return [refund["state"] for refund in shop.refunds()]


@pytest.mark.parametrize("payment", ["ch_1", "pi_1"])
async def test_an_approved_refund_is_paid_with_its_id_as_key_and_metadata(shop, stripe, payment):
    shop.import_orders(f"A-1,ann@example.com,3000,USD,shipped,{payment}", header=HEADER)
    thread = await shop.ask_refund(800.29)
    card = shop.card
    assert stripe.refunds == []
    await shop.approve(MAY)
    [made], [listed] = stripe.refunds, shop.refunds()
    assert (made["amount"], made["metadata"], list(stripe.keys)) == (
        80029,
        {"signoff_request": request_id(card)},
        [request_id(card)],
    )
    assert [listed[name] for name in ("state", "paid_via", "reference", "approvers")] == ["paid", "stripe", "re_1", MAY]
    assert ("$800.29 on order A-1 has been made" in shop.answers(thread)[-1], "re_1" in shown(shop.current(card))) == (
        True,
        True,
    )


async def test_an_order_with_no_payment_and_a_refund_from_before_the_key_stay_with_finance(shop, stripe):
    await shop.ask_refund(5, order="A-2")
    del shop.environment["STRIPE_API_KEY"]
    await shop.start()
    await shop.ask_refund(6)
    shop.environment |= stripe.environment
    await shop.start()
    await shop.wait(days=2)
    assert (shop.paid(), stripe.calls) == ({"A-2": 5, "A-1": 6}, [])

    stripe.refund("ch_1", 600)  # finance pays it in the dashboard
    await shop.ask_refund(2995, then=[says("Sorry.")])
    assert ("$2,994.00 left" in shop.model.heard("tool")[0], len(shop.announced("need checking"))) == (True, 1)


@pytest.mark.parametrize("fault", ["lost answer", 500, 429])
async def test_after_a_fault_it_is_looked_up_and_paid_once_even_if_the_key_has_expired(shop, stripe, fault):
    stripe.faults.append(fault)
    thread = await shop.ask_refund(100)
    assert ("being processed" in shop.answers(thread)[-1], states(shop)) == (True, ["running"])
    for _ in range(3):  # which puts ours on a later page
        stripe.refund("ch_1", 1)
    stripe.keys.clear()
    await shop.wait(days=2)
    assert ([r["amount"] for r in stripe.refunds if r["metadata"]], "has been made" in shop.answers(thread)[-1]) == (
        [10000],
        True,
    )


async def test_a_pending_refund_stays_reserved_and_is_called_made_only_once_it_is(shop, stripe):
    stripe.next_status = "pending"
    thread = await shop.ask_refund(2000)
    await shop.approve(MAY)
    await shop.ask_refund(1001, then=[says("Sorry.")])
    assert "$1,000.00 left" in shop.model.heard("tool")[0]
    await shop.start()
    await shop.wait(days=8)
    assert (states(shop), "hasn't confirmed" in shop.answers(thread)[-1], len(shop.announced("over a week"))) == (
        ["pending"],
        True,
        1,
    )
    stripe.refunds[0]["status"] = "succeeded"
    for _ in range(2):
        await shop.wait(hours=1)
    assert ["has been made" in answer for answer in shop.answers(thread)] == [False, False, True]


@pytest.mark.parametrize("first", ["pending", "requires_action", "succeeded"])
async def test_one_that_fails_later_frees_its_amount_and_goes_to_staff_with_the_reason(shop, stripe, first):
    stripe.next_status = first
    thread = await shop.ask_refund(3000)
    await shop.approve(MAY)
    await shop.wait(days=10)
    stripe.refunds[0] |= {"status": "failed", "failure_reason": "expired_or_canceled_card"}
    await shop.wait(days=3)
    assert (
        "could not be made" in shop.answers(thread)[-1],
        "expired_or_canceled_card" in shop.tickets()[0]["summary"],
    ) == (True, True)
    await shop.ask_refund(3000)
    assert states(shop) == ["failed", "waiting"]


async def test_one_that_has_succeeded_is_left_alone_after_five_weeks(shop, stripe):
    await shop.ask_refund(100)
    await shop.wait(days=36)
    stripe.calls.clear()
    await shop.wait(days=36)
    assert (stripe.calls, states(shop)) == ([], ["paid"])


async def test_what_was_refunded_in_the_dashboard_counts_when_it_is_asked_for_and_when_it_is_paid(shop, stripe):
    await shop.ask_refund(100)
    stripe.refund("ch_1", 10000)
    stripe.refund("ch_1", 50000, "failed")
    await shop.ask_refund(2801, then=[says("Sorry.")])
    assert "$2,800.00 left" in shop.model.heard("tool")[0]
    await shop.ask_refund(2800)
    stripe.refund("ch_1", 1)
    await shop.approve(MAY)
    assert (states(shop), "less than that is now left" in shop.tickets()[0]["summary"]) == (["paid", "failed"], True)


async def test_only_what_was_captured_can_be_asked_for(shop, stripe):
    stripe.charge("ch_1", 300_000, amount_captured=10_000)
    await shop.ask_refund(101, then=[says("Sorry.")])
    assert "more than the $100.00 left" in shop.model.heard("tool")[0]
    await shop.ask_refund(100)
    assert stripe.refunded("ch_1") == 10_000


async def test_a_refund_that_stripe_refuses_fails_with_its_words(shop, stripe):
    stripe.faults.append(400)
    await shop.ask_refund(5)
    assert states(shop) == ["failed"]
    assert "Try later" in shop.tickets()[0]["summary"]


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        ({"amount_captured": 50000}, "less than that"),
        ({"currency": "eur"}, "is in EUR, not USD"),
        ({"disputed": True}, "disputed"),
        ({"captured": False}, "less than that"),
        (None, "No such charge"),
    ],
)
async def test_a_payment_that_cant_be_refunded_fails_with_the_reason(shop, stripe, change, reason):
    await shop.ask_refund(800)
    stripe.charges = {"ch_1": stripe.charges["ch_1"] | change} if change else {}
    await shop.approve(MAY)
    assert (states(shop), stripe.refunds, reason in shop.tickets()[0]["summary"]) == (["failed"], [], True)


async def test_stripes_own_export_confirms_a_refund_which_then_counts_once(shop, stripe, cli):
    await shop.ask_refund(3000)
    await shop.approve(MAY)
    header = "id,order_id,Amount,Amount Refunded,Currency,Status,Customer Email"
    (shop.folder / "stripe.csv").write_text(f"{header}\nch_1,A-1,3000.00,3000.00,usd,Refunded,ann@example.com")
    await cli("orders", "import", "stripe.csv", "--map", "order_id=order_id")
    await shop.ask_refund(1, then=[says("Sorry.")])
    listed = json.loads((await cli("orders", "list", "--json")).stdout)[0]
    assert (listed["refunded"], shop.refunds()[0]["in_shop_figure"]) == ("3000.00", "confirmed")


async def test_a_payment_that_has_gone_through_since_the_import_can_be_refunded(shop, stripe):
    shop.import_orders("A-1,ann@example.com,3000,USD,uncaptured,ch_1", header=HEADER)
    await shop.ask_refund(5)
    await shop.approve(MAY)
    assert states(shop) == ["paid"]


async def test_a_wrong_key_is_named_by_the_doctor_and_to_staff_without_being_repeated(shop, stripe, cli):
    shop.model.otherwise = passes_the_doctor
    assert re.search("note +Stripe +The key works", (await cli("doctor")).stdout)
    shop.environment["STRIPE_API_KEY"] = "sk_live_wrong"
    examined = (await cli("doctor")).stdout
    await shop.start()
    await shop.ask_refund(5)
    for text in (examined, shop.tickets()[0]["summary"]):
        assert ("STRIPE_API_KEY is refused" in text, "sk_live_wrong" in text) == (True, False)


async def test_an_outage_is_waited_out_for_an_hour_and_then_an_unsent_refund_has_failed(shop, stripe):
    stripe.is_down = True
    await shop.ask_refund(5)
    stripe.is_down = False
    await shop.wait(minutes=30)
    stripe.is_down = True
    await shop.ask_refund(6)
    await shop.wait(minutes=61)
    assert states(shop) == ["paid", "failed"]


async def test_one_that_was_sent_is_then_unknown_and_trying_again_looks_first(shop, stripe):
    stripe.faults.append("lost answer")
    await shop.ask_refund(5)
    stripe.is_down = True
    await shop.wait(minutes=61)
    assert (states(shop), "unknown" in shown(shop.card)) == (["unknown"], True)
    stripe.is_down, stripe.keys = False, {}
    await shop.click(MAX, shop.card, "Try again")
    assert (states(shop), len(stripe.refunds)) == (["paid"], 1)


@pytest.mark.parametrize(
    ("currency", "charged", "amount", "sent"),
    [
        ("JPY", 9000, "1200", 1200),
        ("MGA", 9000, "1200", 1200),
        ("HUF", 900_000, "1200", 120_000),
        ("ISK", 900_000, "1200", 120_000),
        ("UGX", 900_000, "12", 1200),
        ("UGX", 9000, "12", None),
        ("KWD", 9_000_000, "5.12", 5120),
    ],
)
async def test_amounts_are_in_stripes_units_and_never_rounded(shop, stripe, currency, charged, amount, sent):
    stripe.charge("ch_2", charged, currency.lower())
    shop.import_orders(f"F-1,ann@example.com,9000,{currency},shipped,ch_2", header=HEADER)
    await shop.ask_refund(amount, order="F-1")
    await shop.approve(MAY)
    assert ([refund["amount"] for refund in stripe.refunds], states(shop)) == (
        ([sent], ["paid"]) if sent else ([], ["failed"])
    )


async def test_an_amount_that_stripe_cant_pay_is_refused_when_it_is_asked_for(shop, stripe):
    stripe.charge("ch_2", 9_000_000, "kwd")
    shop.import_orders("F-1,ann@example.com,9000,KWD,shipped,ch_2", header=HEADER)
    await shop.ask_refund("12.345", order="F-1", then=[says("I can't ask for that.")])
    assert "must be a multiple of KWD0.01" in shop.model.heard("tool")[0]
    assert shop.refunds() == []


@pytest.mark.parametrize("kind", ["commit", "checkpoint", "stripe"])
async def test_a_kill_at_any_step_ends_with_exactly_one_refund(tmp_path, stripe, kind):
    class Forgetful(dict):
        """As if each key had expired at once."""

        def __setitem__(self, key, value):
            pass

    async def story(shop):
        stripe.refunds, stripe.keys, stripe.next_status = [], Forgetful(), "pending"
        shop.import_orders("A-1,ann@example.com,3000,USD,shipped,ch_1", header=HEADER)
        shop.model.otherwise = lambda request: refunds("A-1", 100)
        thread = shop.compose(ANN, "Refund 100 on A-1")
        await shop.deliver(thread)
        await until(lambda: "hasn't confirmed" in str(shop.answers(thread)))
        stripe.refunds[0]["status"] = "succeeded"
        shop.clock.seconds.value += 120
        await until(lambda: "has been made" in str(shop.answers(thread)) and not shop.query("SELECT 1 FROM outbox"))
        assert ([refund["amount"] for refund in stripe.refunds], states(shop)) == ([10000], ["paid"])
        assert (len(shop.answers(thread)), shop.posts(APPROVALS)) == (2, [])

    await play_with_each_kill(tmp_path, story, kind, environment=stripe.environment)


async def test_a_refund_that_was_paid_after_a_backup_isnt_paid_again_even_if_slack_has_lost_the_thread(shop, stripe):
    thread, card = await shop.ask_refund(800), shop.card
    saved = shop.back_up()
    await shop.approve(MAY)
    shop.workspace.delete(shop.replies(thread)[-1].ts)
    stripe.keys.clear()
    await shop.restore(saved)
    await shop.start()
    await shop.approve(MAY, card)
    assert (len(stripe.refunds), states(shop)) == (1, ["paid"])
