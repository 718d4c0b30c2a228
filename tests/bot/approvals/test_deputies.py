import pytest

from tests.support.shop import ADMIN, BOB, DIRECTOR, EVE, MAX, MAY, policy, request_id
from tests.support.slack import shown

STAFF = 'staff = ["UEVE", "UBOB"]'


async def away(shop, person, deputy, until="3d"):
    return await shop.command(person, f"away <@{deputy}|name> {until}")


async def test_a_deputy_decides_openly_in_a_group_members_place(shop):
    shop.workspace.add_group("SLEADS", "leads", MAY)
    await shop.start(top=STAFF, approvers=["SLEADS"])
    await away(shop, MAY, EVE)
    assert (len(shop.announced(f"<@{EVE}> can decide in their place")), len(shop.direct_messages(EVE))) == (1, 1)
    await shop.ask_refund(800)
    card = shop.card
    await shop.wait(minutes=15)
    assert (f"<@{EVE}> stands in for" in shown(card), f"<@{EVE}>" in shop.answers(card)[0]) == (True, True)
    assert "Approve $800.00" in shown(await shop.home(EVE))
    await shop.command(EVE, f"approve {request_id(card)}")
    assert (shop.paid(), f"by <@{EVE}> (for <@{MAY}>)" in shown(shop.current(card))) == ({"A-1": 800}, True)
    assert [(row["actor"], row["detail"]["for"]) for row in shop.audit("approved")] == [(EVE, MAY)]


@pytest.mark.parametrize("ending", ["time", "back", "removed", "off the staff"])
async def test_it_ends_with_its_time_or_the_return_or_either_persons_place(shop, ending):
    await shop.start(top=STAFF)
    await away(shop, MAY, EVE, "1h")
    await shop.ask_refund(800)
    await {
        "time": lambda: shop.wait(minutes=61),
        "back": lambda: shop.command(MAY, "back"),
        "removed": lambda: shop.command(ADMIN, f"approvers remove <@{MAY}>"),
        "off the staff": shop.edit,
    }[ending]()
    await shop.approve(EVE)
    assert (shop.paid(), "A-1" in shown(await shop.home(EVE))) == ({}, False)


@pytest.mark.parametrize("order", [(EVE, MAY, EVE), (MAY, EVE)])
async def test_the_two_have_one_vote_between_them(shop, order):
    await shop.start(top=STAFF, tables=policy(([MAY, MAX, DIRECTOR], 2)))
    await away(shop, MAY, EVE)
    await shop.ask_refund(800)
    for user in order:
        await shop.approve(user)
    assert (shop.paid(), "1 of 2" in shown(shop.card)) == ({}, True)


async def test_one_deputy_for_two_people_or_with_a_vote_of_their_own_counts_once(shop):
    await shop.start(tables=policy(([MAY, MAX, DIRECTOR], 2)))
    for person in (MAY, MAX):
        await away(shop, person, DIRECTOR)
    await shop.ask_refund(800)
    for _ in range(3):
        await shop.approve(DIRECTOR)
    assert (shop.paid(), "1 of 2" in shown(shop.card)) == ({}, True)


async def test_a_deputy_whom_a_later_stage_needs_cant_spend_their_vote_on_an_earlier_one(shop):
    await shop.start(tables=policy([MAY], [DIRECTOR]))
    await away(shop, MAY, DIRECTOR)
    await shop.ask_refund(800)
    await shop.approve(DIRECTOR)
    assert "a later stage" in shop.whispers(DIRECTOR)[0]


async def test_a_deputy_cant_delegate_further(shop):
    await shop.start(top=STAFF, approvers=[MAY])
    await away(shop, MAY, EVE)
    assert "can't delegate further" in await away(shop, EVE, BOB)
    await away(shop, MAY, DIRECTOR)
    assert "stays with you" in await away(shop, DIRECTOR, BOB)
    await shop.ask_refund(800)
    await shop.approve(BOB)
    assert shop.paid() == {}


async def test_neither_may_be_the_requester(shop):
    await shop.start(top=STAFF)
    await away(shop, MAY, BOB)
    await shop.ask_refund(700, "B-7", BOB)
    await shop.ask_refund(800, "M-9", MAY)
    for card in shop.open_cards:
        await shop.approve(BOB, card)
    assert (shop.paid(), ["own request" in text for text in shop.whispers(BOB)]) == ({}, [True, True])


@pytest.mark.parametrize(
    ("deputy", "until", "answer"),
    [
        (EVE, "3d", "isn't on the staff"),
        (MAY, "3d", "your own deputy"),
        (MAX, "31d", "30 days"),
        (MAX, "2030-02-20", "30 days"),
        (MAX, "9999-12-31", "can't tell when"),
        (MAX, "3/4", "could be"),
        (MAX, "5", "can't tell when"),
        (MAX, "soon", "can't tell when"),
        (MAX, "30m", "2030-03-01 09:30 UTC"),
        (MAX, "for 90 minutes", "2030-03-01 10:30 UTC"),
        (MAX, "30d", "2030-03-31 09:00 UTC"),
        (MAX, "2 weeks", "2030-03-15 09:00 UTC"),
        # A day ends at midnight in New York, where the clocks change on the 10th.
        (MAX, "tomorrow", "2030-03-03 05:00 UTC"),
        (MAX, "until Monday", "2030-03-05 05:00 UTC"),
        (MAX, "2030-03-12", "2030-03-13 04:00 UTC"),
        (MAX, "15 Mar", "2030-03-16 04:00 UTC"),
        (MAX, "15 Mar 2pm", "2030-03-15 18:00 UTC"),
    ],
)
async def test_who_and_until_when(shop, deputy, until, answer):
    shop.workspace.people[MAY]["tz"] = "America/New_York"
    assert answer in await away(shop, MAY, deputy, until)
    assert bool(shop.audit("went_away")) == ("UTC" in answer)
