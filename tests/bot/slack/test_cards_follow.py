"""A card shows what its approver needs to know, and follows every change."""

import pytest

from tests.support.model import refunds
from tests.support.shop import ADMIN, ANN, DIRECTOR, EVE, MAX, MAY, policy, request_id
from tests.support.slack import shown

TWO_STAGES = policy([MAY, DIRECTOR], [MAX], when="amount > 500")


@pytest.mark.parametrize("how", ["changed", "withdrawn and asked again"])
async def test_comments_and_votes_show_on_whatever_replaces_a_request(shop, how):
    await shop.start(tables=TWO_STAGES)
    thread, old = await shop.ask_refund(800), shop.card
    await shop.fill_in(MAX, "Comment", comment="A chargeback is under way")
    await shop.approve(MAY)
    if how != "changed":
        await shop.write(ANN, "Withdraw my request", thread)
    for amount in (799, 798):
        shop.model.will(refunds("A-1", amount))
        await shop.write(ANN, f"Please refund {amount} on A-1 instead", thread)
    assert "A chargeback is under way" in shown(shop.card)
    assert f"`{request_id(old)}`, $800.00 on order A-1 (withdrawn). It had been approved by <@{MAY}>" in shown(
        shop.card
    )


async def test_a_warning_isnt_shed_by_asking_for_less_than_the_limit(shop):
    thread = await shop.ask_refund(800)
    await shop.fill_in(MAX, "Comment", comment="A chargeback is under way")
    shop.model.will(refunds("A-1", 499))
    await shop.write(ANN, "Make it 499", thread)
    assert shop.paid() == {}
    assert "A chargeback is under way" in shown(shop.card)


async def test_a_later_stage_shows_who_has_approved_and_an_earlier_one_how_it_ended(shop):
    await shop.start(tables=TWO_STAGES)
    await shop.ask_refund(800)
    first = shop.card
    await shop.approve(MAY)
    assert f"Passed stage 1 of 2: <@{MAY}>" in shown(shop.card)
    await shop.reject(MAX)
    assert "*Rejected*, after it was approved" in shown(shop.current(first))


async def test_a_lowered_card_gives_true_reasons_and_the_old_one_its_id(shop):
    await shop.ask_refund(900)
    await shop.fill_in(MAY, "Lower", amount="300")
    old, new = shop.posts("CAPPROVALS")
    assert "over the threshold" not in shown(new)
    assert "the same approvals as the $900.00" in shown(new)
    assert f"which is {request_id(new)}" in shown(old)


async def test_an_escalation_passes_over_someone_who_has_voted(shop):
    await shop.start(tables=TWO_STAGES)
    await shop.ask_refund(800)
    await shop.approve(DIRECTOR)
    await shop.wait(minutes=31)
    [escalation] = shop.escalations(shop.card)
    assert escalation.startswith(f"<@{ADMIN}> nobody")
    await shop.approve(ADMIN)
    assert shop.paid() == {"A-1": 800}


async def test_an_open_card_follows_away_and_back(shop):
    await shop.start(top=f'staff = ["{EVE}"]')
    await shop.ask_refund(800)
    await shop.command(MAY, f"away <@{EVE}> 1d")
    assert f"<@{EVE}> stands in for <@{MAY}>" in shown(shop.card)
    await shop.command(MAY, "back")
    assert "stands in" not in shown(shop.card)


async def test_a_card_follows_a_void(shop):
    await shop.ask_refund(800)
    card = shop.card
    await shop.approve(MAY)
    assert "Finance has already" not in await shop.command(MAX, f"void {request_id(card)}")
    assert "made it void" in shown(shop.current(card))
    assert ":white_check_mark:" not in shown(shop.current(card))


async def test_a_card_with_every_kind_of_comment_stays_within_slacks_size(shop):
    long = "x" * 1000
    thread = await shop.ask_refund(800)
    for user in (MAY, MAX, MAY):
        await shop.fill_in(user, "Comment", comment=long)
    await shop.write(MAX, "I'll look into it", thread)
    for _ in range(2):
        await shop.write(ANN, long, thread)
    await shop.reword(thread, f"Please refund 800 on A-1. {long}")
    await shop.fill_in(MAY, "Ask", shop.card_with("Approve"), question=long)
    for _ in range(2):
        await shop.write(ANN, long, thread)
    text = shown(shop.card_with("Approve"))
    assert text.count("x…") == 9
    assert text.count("x") < 6100
