import re

from tests.support.model import calls
from tests.support.postgres import on_both_databases
from tests.support.shop import ADMIN, ANN, BOB, DIGEST, DIRECTOR, EVE, MAX, MAY, policy, request_id
from tests.support.slack import shown

TABLES = policy([MAY], [DIRECTOR], when="amount > 2000", more='name = "large"')


async def test_stats_and_the_digest_add_up(shop):
    await shop.start(top='staff = ["UEVE"]', tables=TABLES)
    await shop.ask_refund(40, "B-7", BOB)
    await shop.ask_refund(2500)
    await shop.wait(minutes=2)
    await shop.approve(MAY)
    await shop.reject(DIRECTOR)
    await shop.ask_refund(800)
    await shop.wait(minutes=10)
    await shop.fill_in(MAY, "Lower", amount="600")
    await shop.ask_refund(900, "A-2")
    await shop.wait(minutes=40)
    await shop.approve(DIRECTOR)
    await shop.command(ADMIN, "threshold 600")
    await shop.approve(MAY)
    await shop.write(ANN, "Cancel my request", await shop.ask_refund(100))
    await shop.ask_refund(700, "B-7", BOB)

    figures = [
        "Requests: 6 (5 needed a person)",
        "Outcomes: 2 approved, 1 rejected, 1 withdrawn; 1 waiting now",
        "Times lowered or edited: 1",
        "Time to decision: median 10 min, 90th percentile 40 min",
        "Escalations: 1",
        "Money out: $1,540.00 ($40.00 automatically)",
        "Pass rate by stage:",
        "• apply refund: stage 1: 100% of 2",
        "• large: stage 1: 100% of 1",
        "• large: stage 2: 0% of 1",
    ]
    assert (await shop.command(MAY, "stats")).endswith("\n".join(figures))
    assert "Money out" not in await shop.command(EVE, "stats")
    await shop.wait(hours=24)
    assert "Money out: none" in await shop.command(MAY, "stats 1d")
    assert figures[5] in shop.announced(DIGEST)[0]


async def test_the_digest_comes_once_a_day_at_the_teams_time_and_covers_a_weekend_or_an_outage(shop):
    config = {"approvals": 'digest_at = "8:30"', "tables": '[business_hours]\ntimezone = "Europe/Berlin"'}
    await shop.start(**config)  # on a Friday, at 10:00 there
    await shop.ask_refund(40)
    await shop.command(MAY, f"paid {shop.refunds()[0]['id']}")
    await shop.wait(days=2, hours=22, minutes=29)
    assert shop.announced(DIGEST) == []
    await shop.wait(minutes=2)
    await shop.start(**config)
    [digest] = shop.announced(DIGEST)
    assert re.search(r"--hash (\w+)", digest)[1] == shop.audit()[-1]["hash"]

    await shop.wait(days=1)
    assert len(shop.announced(DIGEST)) == 1, "nothing has happened"
    await shop.ask_refund(25)
    await shop.stop()
    await shop.wait(days=3)
    await shop.start(**config)
    assert ["Money out: $25.00" in digest for digest in shop.announced(DIGEST)] == [False, True]


async def test_the_digest_can_be_turned_off(shop):
    await shop.start(approvals='digest_at = "off"')
    await shop.wait(days=2)
    assert shop.announced(DIGEST) == []


async def assert_everywhere(shop, *lines):
    """In `stats`, in Home and in the next digest."""
    expected = "\n".join(lines)
    assert expected in await shop.command(ADMIN, "stats")
    assert expected in shown(await shop.home(ADMIN))
    await shop.wait(days=1)
    assert expected in shop.announced(DIGEST)[-1]


@on_both_databases
async def test_a_request_that_is_lowered_twice_has_one_outcome(shop):
    await shop.start(tables=policy(([MAY, MAX], 2)))
    await shop.ask_refund(900)
    await shop.fill_in(MAY, "Lower", amount="800")
    await shop.fill_in(MAX, "Lower", amount="700")
    await shop.reject(MAY)
    await assert_everywhere(
        shop, "Requests: 1 (1 needed a person)", "Outcomes: 1 rejected; 0 waiting now", "Times lowered or edited: 2"
    )


async def test_a_waiting_change_of_settings_is_counted_apart(shop):
    await shop.start(approvals='expire_after = "3d"')
    await shop.command(ADMIN, "threshold 900")
    await assert_everywhere(
        shop, "Requests: 0 (0 needed a person)", "Outcomes: none; 0 waiting now", "Changes of settings to decide: 1"
    )


async def test_a_customers_change_of_amount_is_one_request_withdrawn_and_another_made(shop):
    await shop.start(approvals='expire_after = "3d"')
    thread = await shop.ask_refund(900)
    shop.model.will(calls("change_refund", request_id=request_id(shop.card), amount=800, reason="Less"))
    await shop.write(ANN, "Make that refund 800", thread)
    await assert_everywhere(shop, "Requests: 2 (2 needed a person)", "Outcomes: 1 withdrawn; 1 waiting now")


@on_both_databases
async def test_requests_from_before_the_period_are_counted_apart_even_if_lowered_in_it(shop):
    await shop.start(approvals='expire_after = "3d"')
    await shop.ask_refund(900)
    card = shop.card
    await shop.ask_refund(700, "B-7", BOB)
    await shop.wait(hours=25)
    await shop.fill_in(MAY, "Lower", card, amount="800")
    expected = "Requests: 0 (0 needed a person), and 2 still open from before\nOutcomes: 1 approved; 1 waiting now"
    assert expected in await shop.command(MAY, "stats 1d")
    await shop.wait(days=1)
    assert expected in shop.announced(DIGEST)[-1]


async def test_a_day_on_which_only_a_change_of_settings_waits_has_a_digest(shop):
    await shop.start(approvals='expire_after = "3d"')
    await shop.command(ADMIN, "threshold 900")
    await shop.wait(hours=1)
    for _ in range(2):
        await shop.wait(days=1)
    assert len(shop.announced(DIGEST)) == 2
