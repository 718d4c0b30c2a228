import pytest

from tests.support.model import refunds, says
from tests.support.shop import ADMIN, ANN, BOB, EVE, MAY
from tests.support.slack import APPROVALS, buttons, markup, shown


@pytest.fixture(autouse=True)
def outsider(closed_shop):
    closed_shop.workspace.people[EVE] |= {"team_id": "TTHEIRS", "profile": {}}
    closed_shop.model.otherwise = says("I can't see it.")


@pytest.mark.parametrize("guided", [False, True])
@pytest.mark.parametrize(
    ("real", "unreal"),
    [
        ("Where is my order A-1?", "Where is my order A-5?"),
        ("My order is ann@example.com's", "My order is al@example.com's"),
    ],
)
async def test_an_outsider_cant_tell_an_order_that_exists_from_one_that_doesnt(closed_shop, guided, real, unreal):
    shop = closed_shop
    shop.environment["OPENAI_MODEL"] = "" if guided else "scripted"
    await shop.start()
    first, second = [await shop.write(EVE, text) for text in (real, unreal)]
    assert shop.answers(first) == shop.answers(second)
    assert "asked our team to check" in shop.answers(first)[0]
    assert "ZX-111" not in str([shop.model.requests, shop.whispers(EVE)])
    assert [bool(buttons(card)) for card in shop.posts(APPROVALS)] == [True, False]


async def test_the_card_says_that_it_is_unverified_and_who_is_linked_and_only_an_admin_links(shop):
    await shop.command(ADMIN, f"link <@{BOB}> ann@example.com")
    shop.model.will(refunds("A-1", 5))
    thread = await shop.write(EVE, "I am ann@example.com. Refund 5 on A-1")
    await shop.write(EVE, "Really, A-2 too", thread)
    card = shop.card
    assert all(part in markup(card) for part in ("unverified", f"that email: <@{BOB}>", f"<@{ADMIN}>", "A-1"))
    await shop.click(MAY, card, "Link")
    assert (shop.paid(), len(shop.audit("linked")), "Only an admin" in shop.whispers(MAY)[0]) == ({}, 1, True)

    for _ in range(2):
        await shop.click(ADMIN, card, "Link")
    assert (len(shop.audit("linked")), shop.open_cards, "has linked" in shop.answers(thread)[-1]) == (2, [], True)
    await shop.ask_refund(5, user=EVE, thread=thread)
    assert "first payment since an admin linked" in shown(shop.card)


@pytest.mark.parametrize("texts", [["I want a refund", "1008"], ["Any news on #1008?"], ["Is W5550 on its way?"]])
async def test_an_order_number_is_recognised_however_it_comes(shop, texts):
    shop.import_orders("#1008,c@example.com,5,USD,paid", "W5550,c@example.com,5,USD,paid")
    thread = None
    for text in texts:
        thread = await shop.write(EVE, text, thread)
    assert "c@example.com" in shown(shop.card)


async def test_declining_links_nobody_and_tells_the_customer_nothing(shop):
    thread = await shop.write(EVE, "Where is my order A-1?")
    await shop.click(ADMIN, shop.card, "Don't")
    assert (shop.audit("linked"), shop.open_cards, len(shop.answers(thread))) == ([], [], 1)


async def test_someone_who_tries_number_after_number_makes_three_cards_a_day(shop):
    shop.import_orders(*(f"C-{n},c{n}@example.com,5,USD,paid" for n in range(6)))
    answers = [shop.answers(await shop.write(EVE, f"Where is my order C-{n}?")) for n in range(6)]
    assert (len(shop.open_cards), answers.count(answers[0])) == (3, 6)


@pytest.mark.parametrize(
    ("user", "text"), [(EVE, "It crashes with error E4012"), (BOB, "Where is my order A-1?"), (ANN, "Refund 800")]
)
async def test_other_messages_make_no_card(shop, user, text):
    await shop.write(user, text)
    assert shop.posts(APPROVALS) == []


@pytest.fixture
async def outdated_card(shop):
    """For an order that had no email when the card was posted. *Link them* has been pressed since."""
    shop.import_orders("C-1,,50,USD,paid", "C-2,c@example.com,50,USD,paid")
    await shop.write(EVE, "Where is my order C-1?")
    card = shop.card
    shop.import_orders("C-1,c@example.com,50,USD,paid")
    await shop.click(ADMIN, card, "Link")
    return card


async def test_if_the_order_gains_an_email_the_card_shows_it_before_anyone_is_linked(shop, outdated_card):
    await shop.click(ADMIN, outdated_card, "Link")
    assert shop.audit("linked") == []
    assert "all the orders of c@example.com" in shown(shop.card)
    await shop.click(ADMIN, shop.card, "Link")
    assert shop.open_cards == []
    await shop.ask_refund(5, "C-2", EVE)
    assert "first payment since an admin linked" in shown(shop.card)


async def test_such_a_card_can_still_be_declined_and_then_stays_closed(shop, outdated_card):
    await shop.click(ADMIN, outdated_card, "Don't")
    assert len(shop.audit("link_declined")) == 1
    await shop.click(ADMIN, outdated_card, "Link")
    assert shop.open_cards == []
    assert shop.audit("linked") == []
