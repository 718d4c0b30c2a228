"""Settling an outcome that nobody knows, with a Python function that pays refunds."""

import sys
from decimal import Decimal

import pytest

from bot.base.errors import SignoffError
from tests.support.shop import ADMIN, DIRECTOR, MAX, MAY
from tests.support.slack import button, shown

TILL = '''
from decimal import Decimal

paid, lost_answers = [], [1, 2]

def apply_refund(order_id: str, amount: Decimal, currency: str) -> str:
    """Pay it."""
    paid.append((amount, currency))
    if lost_answers:
        raise ConnectionError(lost_answers.pop())
    return "ok"
'''
PAYS = '[agents.order]\ntools = ["till:apply_refund"]'


@pytest.fixture
async def shop(closed_shop, module):
    module("till", TILL)
    await closed_shop.start(tables=PAYS)
    return closed_shop


def paid():
    return sys.modules["till"].paid


async def test_each_try_has_its_own_card_and_an_old_one_settles_nothing(shop):
    thread = await shop.ask_refund(19.99)
    first = shop.card
    await shop.click(MAY, first, "Try again")
    await shop.click(MAX, first, "Try again")
    assert (len(paid()), "settled already" in shop.whispers(MAX)[0], shop.card.ts != first.ts) == (2, True, True)
    await shop.click(MAX, shop.card, "Try again")
    assert (paid(), "has been made" in shop.answers(thread)[-1]) == ([(Decimal("19.99"), "USD")] * 3, True)


async def test_giving_up_frees_the_amount_and_calls_the_staff(shop):
    thread = await shop.ask_refund(3000)
    await shop.approve(MAY)
    await shop.click(MAX, shop.card, "Give up")
    assert ("could not be made" in shop.answers(thread)[-1], len(shop.tickets())) == (True, 1)
    await shop.ask_refund(3000)
    assert (len(shop.undecided), len(paid())) == (1, 1)


async def test_trying_again_checks_the_order_again(shop):
    await shop.ask_refund(100)
    shop.import_orders("A-1,bob@example.com,3000.00,USD,shipped,ZX-111", overwrite=True)
    await shop.click(MAY, shop.card, "Try again")
    assert (len(paid()), "no longer belongs" in shop.tickets()[0]["summary"]) == (1, True)


async def test_an_approver_who_has_since_been_linked_to_the_order_cant_settle_it(shop):
    await shop.ask_refund(100)
    await shop.command(ADMIN, f"link <@{MAX}> ann@example.com")
    await shop.click(MAX, shop.card, "Try again")
    assert len(paid()) == 1
    assert [row["detail"]["cause"] for row in shop.audit("decision_refused")] == ["own_outcome"]


async def test_one_that_was_recovered_after_a_restore_can_be_tried_again(shop):
    saved = shop.back_up()
    await shop.ask_refund(100)
    lost_card = shop.card
    await shop.restore(saved)
    await shop.start(tables=PAYS)
    await shop.click(MAY, max([lost_card, *shop.open_cards], key=lambda card: card.ts), "Try again")
    assert len(paid()) == 2


async def test_it_never_expires_and_is_brought_up_until_it_is_settled(shop):
    await shop.ask_refund(100)
    card = shop.card
    await shop.start(tables=PAYS)
    for _ in range(3):
        await shop.wait(days=1, minutes=1)
    assert [DIRECTOR in reminder for reminder in shop.answers(card)] == [True] * 3
    assert "outcome unknown" in await shop.command(MAY, "pending")

    await shop.slack.press(MAY, button(await shop.home(MAY), "It happened"), None)
    await shop.wait(days=2)
    assert (len(shop.answers(card)), shop.open_cards, len(paid())) == (3, [], 1)
    assert "unknown" not in shown(await shop.home(MAY))


@pytest.mark.parametrize(
    "change", [("amount: Decimal", "amount: int"), ("currency: str", "charge: str"), ("order_id", "id")]
)
async def test_a_namesake_that_couldnt_be_paid_exactly_stops_the_start(closed_shop, module, change):
    module("till", TILL.replace(*change))
    with pytest.raises(SignoffError, match="must take amount and order_id"):
        await closed_shop.start(tables=PAYS)
