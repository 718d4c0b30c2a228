import pytest

from bot.runtime import wiring
from tests.support.shop import ADMIN, ANN, BOB, MAY, request_id, until
from tests.support.slack import APPROVALS, SUPPORT, shown

PRIVATE = {"is_private": True, "is_ext_shared": False, "is_pending_ext_shared": False}


def alerts(shop):
    return [shown(post) for post in shop.posts(f"D{ADMIN}")]


@pytest.mark.parametrize(
    ("change", "alert"),
    [
        ({"is_private": False}, "is public"),
        ({"is_ext_shared": True}, "is shared"),
        ({"is_pending_ext_shared": True}, "is shared"),
    ],
)
async def test_once_it_is_exposed_nothing_is_written_there_until_it_is_private_again(shop, change, alert):
    await shop.ask_refund(800)
    shop.workspace.channels[APPROVALS] |= change
    await shop.ask_refund(900, "B-7", BOB)
    await shop.command(ADMIN, f"link <@{MAY}> ann@example.com")
    await shop.wait(minutes=45)
    assert len([message for message in shop.workspace.messages if message.channel == APPROVALS]) == 1
    assert [alert in text for text in alerts(shop)] == [True]

    shop.workspace.channels[APPROVALS] |= PRIVATE
    await shop.slack.socket.announce({"type": "message", "subtype": "channel_convert_to_private", "channel": APPROVALS})
    await shop.settle()
    assert [len(shop.replies(card)) for card in shop.open_cards] == [1, 0], "a held card's clock had not started"
    assert (len(shop.posts(APPROVALS)), "private again" in alerts(shop)[-1]) == (3, True)


async def test_a_held_request_can_be_decided_by_command_and_its_reason_stays_out_of_the_channel(shop):
    thread = await shop.ask_refund(800)
    shop.workspace.channels[APPROVALS]["is_private"] = False
    await shop.ask_refund(900, "B-7", BOB)
    await shop.command(MAY, f"reject {request_id(shop.card)} Looks like fraud")
    assert "Looks like fraud" in shop.answers(thread)[-1]
    assert "fraud" not in str(shop.posts(APPROVALS))


@pytest.mark.parametrize(
    "event", [{"type": "channel_shared"}, {"type": "message", "subtype": "channel_convert_to_public", "user": MAY}]
)
async def test_the_admins_hear_at_once_when_slack_announces_it(shop, event):
    shop.workspace.channels[APPROVALS] |= {"is_private": False}
    await shop.slack.socket.announce(event | {"channel": APPROVALS})
    await shop.settle()
    assert len(alerts(shop)) == 1


async def test_and_soon_when_it_doesnt(shop, monkeypatch):
    monkeypatch.setattr(wiring, "WATCH_SECONDS", 0.05)
    await shop.start()
    shop.workspace.channels[APPROVALS] |= {"is_pending_ext_shared": True}
    [alert] = await until(lambda: alerts(shop))
    assert "is shared" in alert


async def test_a_card_waits_while_slack_cant_say_who_would_read_it(shop):
    await shop.ask_refund(5)
    shop.faults["conversations.info"] = [500]
    await shop.ask_refund(800)
    assert shop.open_cards == []
    await shop.wait(seconds=1)
    assert len(shop.open_cards) == 1


async def test_a_support_channel_that_gains_an_organisation_turns_private_at_once(shop):
    thread = await shop.ask_refund(5)
    shop.workspace.channels[SUPPORT] |= {"is_ext_shared": True, "connected_team_ids": ["TONE", "TTWO"]}
    await shop.slack.socket.announce({"type": "channel_shared", "channel": SUPPORT})
    await shop.ask_refund(6, thread=thread)
    assert ("$6.00" in str(shop.answers(thread)), "$6.00" in shop.whispers(ANN)[0]) == (False, True)
