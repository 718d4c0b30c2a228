import pytest

from tests.support.shop import ANN, DIRECTOR, EVE, MAX, MAY, policy, request_id
from tests.support.slack import buttons, shown


async def test_only_the_lower_amount_is_paid_and_the_customer_hears_one_outcome(shop):
    thread, card = await shop.ask_refund(800), shop.card
    await shop.fill_in(MAY, "Lower", amount="650.50", comment="Only the jug broke")
    [_, outcome] = shop.answers(thread)
    assert ("$650.50 on order A-1 is recorded" in outcome, "lowered the amount from $800.00" in outcome) == (True, True)
    assert ("*Lowered*" in shown(shop.current(card)), buttons(shop.current(card))) == (True, [])
    await shop.approve(MAX, card)
    assert "was lowered" in shop.whispers(MAX)[0]
    assert shop.paid() == {"A-1": 650.5}
    assert "jug" not in str(shop.answers(thread))


@pytest.mark.parametrize("amount", ["800", "900", "0", "-5", "1.005", "NaN", "1e400", "lots", ""])
async def test_a_changed_amount_passes_the_same_checks(shop, amount):
    await shop.ask_refund(800)
    card = shop.card
    assert (await shop.fill_in(MAY, "Lower", amount=amount))["amount"]
    assert "You approved" not in await shop.command(MAY, f"lower {request_id(card)} {amount}")
    assert (shop.paid(), shop.card.ts) == ({}, card.ts)


async def test_what_is_left_of_the_order_is_checked_again(shop):
    await shop.ask_refund(800)
    shop.import_orders("A-1,ann@example.com,3000.00,USD,shipped,,,2500")
    assert "more than the $500.00 left" in (await shop.fill_in(MAY, "Lower", amount="600"))["amount"]


@pytest.mark.parametrize(
    ("typed", "paid"), [("$1,200.50", 1200.5), ("1200,50", 1200.5), ("1,200", 1200), ("1.200", None)]
)
async def test_a_typed_amount_is_read_as_people_write_it_or_not_at_all(shop, typed, paid):
    await shop.ask_refund(2000)
    answer = await shop.command(MAY, f"lower {request_id(shop.card)} {typed}")
    assert (shop.paid().get("A-1"), "could be" in answer) == (paid, paid is None)


async def test_only_someone_who_may_approve_can_lower(shop):
    await shop.ask_refund(800, "M-9", MAY)
    for user in (MAY, EVE, DIRECTOR):
        assert await shop.press(user, shop.card, "Lower") is None
        await shop.command(user, f"lower {request_id(shop.card)} 100")
    assert (shop.paid(), "$800.00" in shown(shop.card)) == ({}, True)


async def test_lowering_voids_the_votes_on_the_old_amount_and_keeps_the_policy(shop):
    await shop.start(tables=policy(([MAY, MAX], 2), when="amount > 2000"))
    thread = await shop.ask_refund(2500)
    await shop.approve(MAY)
    await shop.fill_in(MAX, "Lower", amount="100")
    assert (shop.paid(), f"1 of 2 approvals so far: <@{MAX}>" in shown(shop.card)) == ({}, True)
    assert "$100.00 on order A-1 is waiting" in shop.answers(thread)[-1]
    await shop.approve(MAY)
    assert shop.paid() == {"A-1": 100}


async def test_lowered_at_a_later_stage_it_goes_back_to_the_first_and_survives_a_restart(shop):
    tables = policy([MAY], [DIRECTOR])
    await shop.start(tables=tables)
    await shop.ask_refund(2500)
    await shop.approve(MAY)
    await shop.fill_in(DIRECTOR, "Lower", amount="2000")
    await shop.start(tables=tables)
    assert (shop.paid(), "stage 1 of 2" in shown(shop.card)) == ({}, True)
    await shop.approve(MAY)
    assert (shop.paid(), shop.open_cards) == ({"A-1": 2000}, [])


async def test_a_form_that_was_open_while_another_lowered_it_pays_nothing_more(shop):
    await shop.ask_refund(800)
    form = await shop.press(MAX, shop.card, "Lower")
    await shop.fill_in(MAY, "Lower", amount="300")
    await shop.slack.submit(MAX, form, {"amount": "700"})
    await shop.settle()
    assert shop.paid() == {"A-1": 300}


async def test_the_customer_cant_make_up_the_difference_without_a_person(shop):
    await shop.ask_refund(600)
    await shop.fill_in(MAY, "Lower", amount="100")
    await shop.ask_refund(200, user=ANN)
    assert (shop.paid(), "was lowered" in shown(shop.card)) == ({"A-1": 100}, True)


async def test_lowered_out_of_hours_the_customer_hears_when_the_team_is_back(shop):
    await shop.start(
        tables=policy(([MAY, MAX], 2)) + '[business_hours]\ntimezone = "UTC"\nopen = { mon = "09:00-17:00" }'
    )
    thread = await shop.ask_refund(2500)
    await shop.fill_in(MAX, "Lower", amount="100")
    assert all(words in shop.answers(thread)[-1] for words in ("$100.00", "Our team is away until"))
