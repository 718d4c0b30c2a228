import pytest

from bot.sandbox.slack.workspace import BOT
from tests.support.model import says
from tests.support.shop import ADMIN, ANN, BOB, MAY
from tests.support.slack import APPROVALS, SUPPORT, shown


@pytest.mark.parametrize("fault", ["lost answer", 500, 429, "internal_error"])
async def test_each_message_is_posted_once_whatever_goes_wrong(shop, fault):
    shop.model.otherwise = says("Hello.")
    thread = await shop.write(ANN, "Where is A-1?")
    await shop.write(ANN, "And so that the thread has pages?", thread)
    shop.faults["chat.postMessage"] = [fault, fault]
    await shop.ask_refund(800, thread=thread)
    for _ in range(4):
        shop.workspace.post(APPROVALS, MAY, {"text": "Chatter, so that the card isn't on the first page"})
    await shop.wait(minutes=1)
    assert (len(shop.answers(thread)), len(shop.posts(APPROVALS))) == (3, 1)

    shop.faults["chat.update"] = [fault]
    await shop.approve(MAY)
    await shop.wait(minutes=1)
    assert (len(shop.answers(thread)), len(shop.posts(APPROVALS)), shop.open_cards) == (4, 1, [])


async def test_a_card_whose_post_seemed_lost_can_be_decided_meanwhile(shop):
    shop.faults["chat.postMessage"] = ["lost answer", "lost answer"]
    await shop.ask_refund(800)
    await shop.approve(MAY)
    await shop.wait(minutes=1)
    assert (len(shop.posts(APPROVALS)), shop.open_cards, shop.paid()) == (1, [], {"A-1": 800})


async def test_a_rate_limit_is_waited_out_by_the_whole_channel_and_order_is_kept(shop):
    shop.faults["chat.postMessage"] = [429]
    shop.model.will(says("One."), says("Two."), says("Other."))
    thread = await shop.write(ANN, "It crashes")
    await shop.write(ANN, "Again", thread)
    other = await shop.write(BOB, "It crashes")
    await shop.wait(seconds=29)
    assert shop.faults.calls.count("chat.postMessage") == 1
    await shop.wait(seconds=1)
    assert (shop.answers(thread), shop.answers(other)) == (["One.", "Two."], ["Other."])


@pytest.mark.parametrize("admins", [[ADMIN], ["SADMINS"]])
async def test_what_a_channel_refuses_is_kept_and_the_admins_are_told_once(shop, admins):
    shop.workspace.add_group("SADMINS", "admins", ADMIN)
    await shop.start(admins=admins)
    shop.workspace.members[SUPPORT].remove(BOT)
    thread = await shop.ask_refund(800)
    await shop.approve(MAY)
    await shop.wait(minutes=20)
    [alert] = shop.posts(f"D{ADMIN}")
    assert "Invite Signoff" in shown(alert)

    shop.workspace.members[SUPPORT].add(BOT)
    await shop.wait(minutes=20)
    assert ["waiting" in answer for answer in shop.answers(thread)] == [True, False]


async def test_a_deleted_card_comes_back_when_it_escalates(shop):
    await shop.ask_refund(800)
    shop.workspace.messages.remove(shop.card)
    await shop.wait(minutes=30)
    await shop.approve(MAY)
    assert (shop.paid(), shop.open_cards) == ({"A-1": 800}, [])


@pytest.mark.parametrize("teams", [["THOME", "TONE", "TTWO"], []])
async def test_where_several_organisations_read_along_orders_and_outcomes_are_private(shop, teams):
    shop.workspace.channels[SUPPORT] |= {"is_ext_shared": True, "connected_team_ids": teams}
    shop.model.will(says("Its tracking number is ZX-111."))
    thread = await shop.write(ANN, "Where is A-1?")
    await shop.ask_refund(800, thread=thread)
    await shop.approve(MAY)
    [public] = shop.answers(thread)
    assert "only you" in public
    tracking, waiting, outcome = shop.whispers(ANN)
    assert ("ZX-111" in tracking, "waiting" in waiting, "recorded" in outcome) == (True, True, True)
    assert [shown(post) for post in shop.posts(f"D{ANN}")] == [outcome]


async def test_a_channel_shared_with_one_organisation_is_answered_openly(shop):
    shop.workspace.channels[SUPPORT] |= {"is_ext_shared": True, "connected_team_ids": ["THOME", "TONE"]}
    assert "$5.00" in shop.answers(await shop.ask_refund(5))[0]


async def test_messages_for_a_deactivated_admin_go_once_they_are_removed(shop):
    await shop.start(admins=["UADMIN", "UDIRECTOR"])
    shop.faults.otherwise = lambda method: "user_disabled" if method == "conversations.open" else None
    shop.model.otherwise = 400
    await shop.write(ANN, "It crashes")
    assert "Undelivered: 2" in await shop.command("UADMIN", "undelivered")
    await shop.edit(admins=["UADMIN"], approvals="")
    assert "Undelivered: 1" in await shop.command("UADMIN", "undelivered")
