from datetime import UTC, datetime, timedelta

import pytest

from bot.sandbox.slack.workspace import BOT
from tests.support.shop import ADMIN, ANN, BOB, DIRECTOR, EVE, MAX, MAY, policy
from tests.support.slack import APPROVALS, markup, shown

LADDER = 'escalate = [{ after = "2h", to = ["UEVE"] }, { after = "30m", to = ["UDIRECTOR"] }]\nexpire_after = "3h"'


async def test_silence_climbs_the_ladder_once_a_rung_and_then_expires(shop):
    await shop.start(approvals=LADDER)
    thread = await shop.ask_refund(800)
    card = shop.card

    async def mentioned_after(minutes):
        await shop.wait(minutes=minutes)
        return [escalation.split()[0] for escalation in shop.escalations(card)]

    assert await mentioned_after(29) == []
    assert await mentioned_after(1) == [f"<@{DIRECTOR}>"]
    assert await mentioned_after(89) == [f"<@{DIRECTOR}>"]
    assert await mentioned_after(1) == [f"<@{DIRECTOR}>", f"<@{EVE}>"]
    await shop.wait(minutes=59)
    assert shop.open_cards
    await shop.wait(minutes=1)

    assert "$800.00 on order A-1 expired" in shop.answers(thread)[-1]
    assert "A person will follow up" in shop.answers(thread)[-1]
    [ticket] = shop.tickets()
    assert f"Ticket {ticket['id']}" in shown(shop.current(card))
    await shop.approve(MAY, card)
    assert "expired" in shop.whispers(MAY)[0]
    assert (shop.paid(), shop.open_cards) == ({}, [])
    assert [row["event"] for row in shop.audit() if row["request_id"]] == [
        *("requested", "reminded", "escalated", "escalated", "expired", "decision_refused")
    ]


async def test_whoever_it_escalates_to_may_then_decide(shop):
    await shop.ask_refund(800)
    await shop.wait(minutes=30)
    await shop.approve(DIRECTOR)
    assert shop.paid() == {"A-1": 800}


async def test_with_no_ladder_it_goes_to_the_admins_after_30_minutes(shop):
    await shop.start(approvals="")
    await shop.ask_refund(800)
    await shop.wait(minutes=30)
    assert f"<@{ADMIN}>" in markup(shop.replies(shop.card)[0])
    await shop.approve(ADMIN)
    assert shop.paid() == {"A-1": 800}


async def test_a_decided_request_pings_nobody(shop):
    await shop.ask_refund(800)
    card = shop.card
    await shop.approve(MAY)
    await shop.wait(days=2)
    assert (shop.replies(card), shop.tickets()) == ([], [])


async def test_an_escalation_missed_in_downtime_is_sent_and_gets_its_full_time(shop):
    await shop.ask_refund(800)
    await shop.stop()
    await shop.wait(days=10)
    await shop.start(approvals='expire_after = "1m"')  # which is for new requests only
    assert len(shop.replies(shop.card)) == 1
    assert "2030-03-12 08:30 UTC" in shown(shop.card)
    await shop.wait(hours=23, minutes=29)
    assert shop.open_cards
    await shop.wait(minutes=1)
    assert not shop.open_cards


async def test_an_expiry_missed_in_downtime_happens_at_the_start(shop):
    thread = await shop.ask_refund(800)
    await shop.wait(minutes=30)
    await shop.stop()
    await shop.wait(days=2)
    await shop.start()
    assert "expired" in shop.answers(thread)[-1]


async def test_a_click_after_the_deadline_is_too_late_even_before_the_sweep(shop):
    await shop.start(approvals='expire_after = "10m"')
    await shop.ask_refund(800)
    card = shop.card
    shop.clock.now += timedelta(minutes=10)
    await shop.approve(MAY, card)
    assert (shop.paid(), shop.open_cards) == ({}, [])


async def test_the_clock_starts_when_the_card_is_delivered(shop):
    shop.workspace.members[APPROVALS].remove(BOT)
    await shop.ask_refund(800)
    await shop.wait(days=2)
    shop.workspace.members[APPROVALS].add(BOT)
    await shop.wait(minutes=15)
    await shop.wait(minutes=29)
    assert not shop.escalations(shop.card)
    await shop.wait(minutes=1)
    assert shop.escalations(shop.card)


async def test_a_request_whose_card_can_never_be_delivered_still_ends(shop):
    shop.workspace.channels[APPROVALS]["is_archived"] = True
    thread = await shop.ask_refund(800)
    await shop.wait(days=4)
    assert "expired" in shop.answers(thread)[-1]


@pytest.mark.parametrize(("setting", "minutes"), [("", 15), ('remind_after = "5m"', 5)])
async def test_the_approvers_are_reminded_once_before_the_first_escalation(shop, setting, minutes):
    await shop.start(approvals=setting)
    await shop.ask_refund(800)
    await shop.wait(minutes=minutes - 1)
    assert shop.answers(shop.card) == []
    await shop.wait(minutes=1)
    await shop.wait(minutes=29 - minutes)
    [reminder] = shop.answers(shop.card)
    assert reminder.startswith(f"<@{MAY}>, <@{MAX}> a reminder")
    assert "2030-03-01 09:30 UTC" in reminder
    await shop.wait(minutes=1)
    assert shop.escalations(shop.card)


async def test_the_customer_is_told_when_to_expect_an_answer_allowing_for_every_stage(shop):
    await shop.start(tables=policy([MAY], [DIRECTOR], when="amount > 2000"))
    assert "2030-03-02 09:00 UTC" in shop.answers(await shop.ask_refund(800, "A-2"))[0]
    assert "2030-03-03 09:00 UTC" in shop.answers(await shop.ask_refund(2500))[0]


async def test_the_clock_counts_business_hours_over_a_weekend_with_a_change_of_time_and_a_holiday(shop):
    shop.clock.now = datetime(2030, 3, 29, 15, 50, tzinfo=UTC)  # a Friday, 16:50 in Berlin
    hours = '[business_hours]\ntimezone = "Europe/Berlin"\nclosed = [2030-04-01]'
    await shop.start(tables=hours, approvals='expire_after = "8h"')
    thread = await shop.ask_refund(800)
    assert "2030-04-02 14:50 UTC" in shop.answers(thread)[0]
    await shop.wait(hours=20)
    assert "Our team is away until" in shop.answers(await shop.ask_refund(700, "B-7", BOB))[0]

    card, shop.clock.now = shop.open_cards[0], datetime(2030, 4, 2, 6, 59, tzinfo=UTC)  # 08:59, in summer time
    await shop.wait()
    assert shop.replies(card) == []
    await shop.wait(minutes=20)
    assert (len(shop.replies(card)), shop.escalations(card)) == (1, [])
    await shop.wait(minutes=2)
    assert shop.escalations(card)
    await shop.wait(hours=7, minutes=31)
    assert "expired" in shop.answers(thread)[-1]


async def test_nobody_is_paged_for_an_unclaimed_call_outside_business_hours(shop):
    await shop.start(tables='[business_hours]\ntimezone = "America/New_York"')  # where it is 04:00
    await shop.write(ANN, "I want to talk to a person")
    await shop.wait(hours=5)
    assert shop.replies(shop.card) == []
    await shop.wait(minutes=31)
    assert shop.replies(shop.card)
