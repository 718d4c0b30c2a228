"""Whatever needs a person is on a clock."""

import pytest

from tests.support.accounts import ACME, GLOBEX, GUS, IVY, RAJ
from tests.support.model import calls, says
from tests.support.postgres import on_both_databases
from tests.support.shop import ADMIN, ANN, BOB, DIRECTOR, EVE, MAX, MAY
from tests.support.slack import APPROVALS, buttons, shown

SLA = '[sla]\nfirst_reply = { Enterprise = "30m", vip = "10m", default = "4h" }\n'


@pytest.fixture
async def shop(shop):
    await shop.start(tables=SLA, top=f'staff = ["{BOB}"]')
    return shop


async def calls_on_us(shop, user=IVY, channel=ACME):
    return await shop.write(user, f"<@{EVE}> our sign-in is down", channel=channel)


def told(shop):
    return [*map(shown, shop.posts(APPROVALS)), *shop.direct_messages(MAX)]


@on_both_databases
async def test_the_owner_is_warned_in_time_then_the_staff_are_called_and_then_the_ladder_climbs(shop):
    await calls_on_us(shop)
    await shop.wait(minutes=14)
    assert told(shop) == []
    await shop.wait(minutes=1)
    [warning] = shop.direct_messages(MAX)
    assert f"<@{IVY}> of Acme Ltd is waiting for a person" in warning
    assert shop.posts(APPROVALS) == []
    await shop.wait(minutes=15)
    assert "of Acme Ltd needs a person" in shown(shop.card)
    assert shown(shop.replies(shop.card)[0]).startswith(f"<@{BOB}>")
    await shop.wait(minutes=30)
    assert shown(shop.replies(shop.card)[-1]).startswith(f"<@{DIRECTOR}> nobody has taken over")


async def test_with_no_owner_the_staff_are_warned_by_the_default_time(shop):
    await calls_on_us(shop, GUS, GLOBEX)
    await shop.wait(minutes=119)
    assert told(shop) == []
    await shop.wait(minutes=1)
    assert f"<@{BOB}>: <@{GUS}> of Globex is waiting" in shown(shop.posts(APPROVALS)[0])


async def test_a_reply_stops_the_clock_and_their_next_question_starts_it_again(shop):
    thread = await calls_on_us(shop)
    await shop.wait(minutes=10)
    await shop.write(EVE, "Fixed", thread)
    await shop.write(IVY, "Thanks!", thread)
    await shop.wait(hours=5)
    assert shop.direct_messages(MAX) == []
    await shop.write(RAJ, "It is down again", thread)
    await shop.wait(minutes=30)
    assert "A reply was due" in shop.direct_messages(MAX)[0]
    assert "A reply was due" in shop.direct_messages(EVE)[0]
    assert "*Waiting for an answer*" in shown(shop.card)


async def test_neither_the_bots_answer_nor_pressing_take_over_is_a_reply(shop):
    thread = await shop.write(IVY, "I want to talk to a person", channel=ACME)
    shop.model.will(says("Someone is coming."))
    await shop.write(IVY, "It crashes", thread)
    await shop.click(MAY, shop.card, "Take over")
    await shop.wait(minutes=15)
    assert "A reply is due" in shop.direct_messages(MAY)[0]


async def test_a_ticket_that_calls_nobody_is_on_the_clock_until_it_is_resolved(shop):
    shop.model.will(calls("create_ticket", summary="A typo", priority="low"))
    await shop.write(IVY, "It crashes", channel=ACME)
    assert "1 waiting for a reply" in shown(await shop.home(BOB))
    await shop.command(MAY, "resolve T-1")
    assert "Nobody is waiting" in shown(await shop.home(BOB))


async def test_only_business_hours_count(shop):
    await shop.start(tables=SLA + '[business_hours]\ntimezone = "UTC"')
    await shop.wait(hours=7, minutes=50)  # ten to five on a Friday
    await calls_on_us(shop)
    await shop.wait(days=2, hours=16, minutes=14)
    assert shop.direct_messages(MAX) == []
    await shop.wait(minutes=1)
    assert "A reply is due" in shop.direct_messages(MAX)[0]


async def test_the_clock_runs_from_the_message_even_if_the_bot_was_down(shop):
    await shop.stop()
    shop.compose(IVY, f"<@{EVE}> our sign-in is down", channel=ACME)
    await shop.wait(minutes=31)
    await shop.start(tables=SLA)
    await shop.wait(seconds=1)
    assert "A reply was due" in shop.direct_messages(MAX)[0]


async def test_a_customer_in_no_account_goes_by_their_own_tier(shop):
    await shop.command(ADMIN, f"tier <@{ANN}> vip")
    await shop.write(ANN, "I want to talk to a person")
    assert "*10 min left*" in shown(await shop.home(BOB))


async def test_without_the_setting_an_account_has_four_hours_and_others_no_clock(shop):
    await shop.start()
    await calls_on_us(shop)
    await shop.write(ANN, "I want to talk to a person")
    home = shown(await shop.home(MAY))
    assert "1 waiting for a reply" in home
    assert "*4.0 h left*" in home


async def test_home_lists_the_least_time_left_first_and_an_owner_sees_only_their_own(shop):
    await shop.command(ADMIN, f"account <#{GLOBEX}> owner <@{EVE}>")
    await calls_on_us(shop, GUS, GLOBEX)
    await shop.wait(hours=1)
    await calls_on_us(shop)
    home = shown(await shop.home(BOB))
    assert home.index("Acme Ltd") < home.index("Globex")
    assert "Acme" not in (own := shown(await shop.home(EVE)))
    assert "Globex" in own
    assert "Need help?" in shown(await shop.home(IVY))


async def test_no_reply_needed_stops_the_clock_and_the_ladder_and_is_for_the_staff(shop):
    thread = await calls_on_us(shop)
    await shop.wait(minutes=30)
    [warning] = shop.posts(f"D{MAX}")
    await shop.slack.press(ANN, buttons(warning)[0], None)
    assert len(shop.open_cards) == 1
    await shop.click(MAX, warning, "No reply needed")
    assert shop.open_cards == []
    assert shop.direct_messages(MAX) == [f"<@{MAX}> found that no reply is needed."]
    shop.model.will(says("Try again."))
    await shop.write(IVY, "It crashes", thread)
    assert shop.answers(thread) == ["Try again."]


async def test_stats_and_the_report_give_reply_times_and_breaches_by_account(shop, cli):
    for minutes in (10, 20, 45):
        thread = await calls_on_us(shop)
        await shop.wait(minutes=minutes)
        await shop.write(EVE, "Fixed", thread)
    await calls_on_us(shop, GUS, GLOBEX)
    stats = await shop.command(MAY, "stats")
    assert "• Acme Ltd: 1 late of 3, median reply 20 min\n• Globex: 0 late of 1" in stats
    await shop.ask_refund(5, "C-1", RAJ, channel=ACME)
    assert (await cli("report", "2030-03", "--output", "report.html")).exit_code == 0
    page = " ".join((shop.folder / "report.html").read_text().split())
    assert "<th>Acme Ltd</th><td>3</td><td>1</td> <td>20 min</td><td>45 min</td>" in page
    assert "<th>Acme Ltd</th><td>$5.00</td>" in page
