import asyncio

import pytest

from tests.support.model import says
from tests.support.shop import ADMIN, ANN, DIRECTOR, EVE, MAX, MAY, request_id, until
from tests.support.slack import APPROVALS, markup, shown


async def test_the_card_has_what_a_decision_needs(shop):
    await shop.ask_refund(120)
    thread = await shop.ask_refund(800)
    card = shop.card
    facts, claims = shown(card).split("What the customer says")
    for fact in ("$800.00 on order A-1", "$3,000.00", "shipped", "$120.00, recorded", "over the threshold of $500.00"):
        assert fact in facts
    assert "Please refund 800" in claims
    assert "It broke" in claims
    assert "2030-03-02 09:00 UTC" in shown(card)
    assert f"/archives/{thread.channel}/p{thread.ts.replace('.', '')}" in markup(card)
    assert f"<@{MAY}>, <@{MAX}>" in markup(card)
    assert shop.paid() == {"A-1": 120}


async def test_approval_records_the_refund_and_tells_everyone(shop):
    thread = await shop.ask_refund(800)
    card = shop.card
    await shop.approve(MAY)
    waiting, outcome = shop.answers(thread)
    assert "is waiting for approval" in waiting
    assert "$800.00 on order A-1 is recorded for our finance team to pay" in outcome
    assert shop.paid() == {"A-1": 800}
    assert f"Approved* by <@{MAY}>" in shown(shop.current(card))
    assert "recorded for finance" in shown(shop.current(card))
    assert not shop.open_cards
    trail = [(row["event"], row["actor"], row["amount"]) for row in shop.audit() if row["request_id"]]
    assert trail == [("requested", ANN, "800.00"), ("approved", MAY, "800.00"), ("refund_recorded", None, "800.00")]


async def test_rejection_gives_the_customer_the_reason(shop):
    thread = await shop.ask_refund(800)
    card = shop.card
    await shop.reject(MAX, "Outside the window")
    assert "$800.00 on order A-1 was rejected" in shop.answers(thread)[-1]
    assert "Outside the window" in shop.answers(thread)[-1]
    assert f"Rejected* by <@{MAX}>" in shown(shop.current(card))
    assert "Outside the window" in shown(shop.current(card))
    assert (shop.paid(), shop.open_cards) == ({}, [])

    shop.model.will(says("As they said."))
    await shop.write(ANN, "Why?", thread)
    assert "Outside the window" in shop.model.system_prompt


async def test_a_rejection_needs_a_reason(shop):
    await shop.ask_refund(800)
    assert await shop.slack.submit(MAY, await shop.press(MAY, shop.card, "Reject"), {"reason": "  "})
    assert not shop.audit("rejected")


@pytest.mark.parametrize("user", [EVE, ADMIN, DIRECTOR])
async def test_only_approvers_decide(shop, user):
    await shop.ask_refund(800)
    await shop.approve(user)
    modal = await shop.press(user, shop.card, "Reject")
    await shop.settle()
    assert (shop.paid(), len(shop.open_cards), modal) == ({}, 1, None)
    assert ["Only an approver" in whisper for whisper in shop.whispers(user)] == [True, True]
    assert [row["actor"] for row in shop.audit("decision_refused")] == [user, user]


async def test_nobody_decides_their_own_request(shop):
    await shop.ask_refund(800, "M-9", MAY)
    await shop.approve(MAY)
    assert "their own request" in shop.whispers(MAY)[0]
    assert "their own request" in await shop.command(MAY, f"approve {request_id(shop.card)}")
    assert shop.paid() == {}
    await shop.approve(MAX)
    assert shop.paid() == {"M-9": 800}


async def test_a_later_click_is_told_who_decided(shop):
    await shop.ask_refund(800)
    card = shop.card
    modal = await shop.press(MAX, card, "Reject")
    await shop.approve(MAY, card)
    await shop.approve(MAX, card)
    await shop.slack.submit(MAX, modal, {"reason": "Typed too slowly"})
    await shop.settle()
    assert [f"already approved by <@{MAY}>" in whisper for whisper in shop.whispers(MAX)] == [True, True]
    assert shop.paid() == {"A-1": 800}


async def test_an_old_card_cant_approve_the_next_request(shop):
    thread = await shop.ask_refund(800)
    old = shop.card
    await shop.approve(MAY)
    await shop.ask_refund(900, thread=thread)
    await shop.approve(MAX, old)
    assert shop.paid() == {"A-1": 800}
    assert "$900.00" in shown(shop.card)


async def test_simultaneous_clicks_pay_once(shop):
    thread = await shop.ask_refund(800)
    await asyncio.gather(*(shop.approve(user, shop.card) for user in (MAY, MAX, MAY, MAX)))
    assert shop.paid() == {"A-1": 800}
    assert (len(shop.audit("approved")), len(shop.audit("decision_refused"))) == (1, 3)
    assert len(shop.answers(thread)) == 2


@pytest.mark.parametrize("rejection_first", [True, False])
async def test_approval_racing_rejection_has_one_winner(shop, rejection_first):
    thread = await shop.ask_refund(800)
    modal = await shop.press(MAX, shop.card, "Reject")
    race = [shop.press(MAY, shop.card, "Approve"), shop.slack.submit(MAX, modal, {"reason": "No"})]
    await asyncio.gather(*(reversed(race) if rejection_first else race))
    await shop.settle()
    [decision] = shop.audit("approved") + shop.audit("rejected")
    [_, outcome] = shop.answers(thread)
    assert bool(shop.paid()) == (decision["event"] == "approved") == ("recorded" in outcome)


async def test_the_customer_talks_on_and_the_agent_knows_where_things_stand(shop):
    thread = await shop.ask_refund(800)
    shop.model.will(says("It left on Monday."), says("You're welcome."))
    await shop.write(ANN, "When did it ship?", thread)
    assert "$800.00 on order A-1 is waiting for approval" in shop.model.system_prompt
    await shop.approve(MAY)
    await shop.write(ANN, "Good to hear", thread)
    assert "$800.00 on order A-1 is recorded" in shop.model.system_prompt


async def test_an_outcome_doesnt_wait_for_a_slow_turn(shop):
    thread = await shop.ask_refund(800)

    async def approved_meanwhile(request):
        await shop.press(MAY, shop.card, "Approve")
        await until(lambda: len(shop.answers(thread)) == 2)
        return says("Let me look.")

    shop.model.will(approved_meanwhile)
    await shop.write(ANN, "And my refund?", thread)
    _, outcome, answer = shop.answers(thread)
    assert "is recorded" in outcome
    assert "is recorded" in answer


async def test_a_user_group_decides(shop):
    shop.workspace.add_group("SLEADS", "leads", EVE)
    await shop.start(approvers=["SLEADS"])
    await shop.ask_refund(800)
    assert "<!subteam^SLEADS>" in markup(shop.card)
    await shop.approve(MAY)
    assert shop.paid() == {}
    await shop.approve(EVE)
    assert shop.paid() == {"A-1": 800}


async def test_a_group_that_cant_be_read_lets_nobody_in_and_keeps_nobody_else_out(shop):
    await shop.start(approvers=["SLEADS", MAY])
    await shop.ask_refund(800)
    await shop.approve(EVE)
    assert "Try again" in shop.whispers(EVE)[0]
    await shop.approve(MAY)
    assert [row["actor"] for row in shop.audit("approved")] == [MAY]


async def test_a_new_config_frees_no_waiting_request_but_can_remove_an_approver(shop):
    await shop.ask_refund(800)
    await shop.start(approvers=[MAX], approvals="refunds_over = 5000")
    await shop.approve(MAY)
    assert shop.paid() == {}
    await shop.reject(MAX)
    assert (shop.paid(), shop.open_cards) == ({}, [])


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("A-1,bob@example.com,3000.00,USD,shipped", "no longer belongs"),
        ("A-1,ann@example.com,700.00,USD,shipped", "less than that"),
        ("A-1,ann@example.com,3000.00,USD,shipped,,,2500.00", "less than that"),
        ("A-1,ann@example.com,3000.00,USD,returned", "has become “returned”"),
    ],
)
async def test_an_order_that_changed_under_the_card_isnt_paid(shop, row, cause):
    thread = await shop.ask_refund(800)
    card = shop.card
    shop.import_orders(row, overwrite=True)
    await shop.approve(MAY)
    assert shop.paid() == {}
    assert "could not be made" in shop.answers(thread)[-1]
    assert cause in shown(shop.current(card))
    assert cause in shown(shop.posts(APPROVALS)[-1])
    assert len(shop.audit("refund_failed")) == 1


async def test_a_waiting_request_survives_the_loss_of_its_checkpoint(shop):
    await shop.ask_refund(800)
    await shop.stop()
    (shop.folder / "data/signoff.checkpoints.db").unlink()
    await shop.start()
    await shop.approve(MAY)
    assert shop.paid() == {"A-1": 800}
