import asyncio
import tempfile
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support.model import calls, refunds, says
from tests.support.shop import ADMIN, ANN, BOB, DIRECTOR, EVE, MAX, MAY, open_shop
from tests.support.slack import APPROVALS, buttons, markup, shown

PERSON = "Can I talk to a real person?"


@pytest.fixture(autouse=True)
def talkative(closed_shop):
    closed_shop.model.otherwise = says("I see.")


def labels(card):
    return [button["text"]["text"] for button in buttons(card)]


def pings(shop, card):
    return [markup(reply) for reply in shop.replies(card)]


@pytest.mark.parametrize("text", [PERSON, "转人工"])
async def test_whoever_asks_for_a_person_gets_a_card_without_a_model_call(shop, text):
    thread = await shop.write(ANN, "It crashes")
    for _ in range(2):
        await shop.write(ANN, text, thread)
    assert labels(shop.card) == ["Take over", "Let the bot go on"]
    assert all(part in shown(shop.card) for part in ("It crashes", "triage → tech", "tech → human", f"<@{MAY}>"))
    assert (len(shop.model.requests), len(shop.tickets()), len(shop.answers(thread))) == (1, 1, 3)


async def test_an_agent_can_call_one_too_and_goes_on_until_somebody_comes(shop):
    shop.model.will(calls("call_person"))
    thread = await shop.write(ANN, "It crashes")
    await shop.write(ANN, "Meanwhile, what can I try?", thread)
    assert ("asked a person" in shop.answers(thread)[0], shop.answers(thread)[1]) == (True, "I see.")
    await shop.click(MAY, shop.card, "Let the bot")
    await shop.wait(days=1)
    [card] = shop.posts(APPROVALS)
    assert (labels(card), pings(shop, card)) == ([], [])


async def test_an_unclaimed_card_climbs_the_ladder_and_never_expires(shop):
    ladder = f'[{{ after = "30m", to = ["{DIRECTOR}"] }}, {{ after = "2h", to = ["{ADMIN}"] }}]'
    await shop.start(approvals=f'expire_after = "1h"\nescalate = {ladder}')
    await shop.write(ANN, PERSON)
    for minutes, count in [(29, 0), (1, 1), (89, 1), (1, 2), (60 * 24 * 30, 2)]:
        await shop.wait(minutes=minutes)
        assert len(pings(shop, shop.card)) == count
    assert [(DIRECTOR in ping, ADMIN in ping) for ping in pings(shop, shop.card)] == [(True, False), (False, True)]


async def test_the_bot_is_silent_until_it_is_handed_back_and_then_knows_what_was_said(shop):
    thread = await shop.write(ANN, PERSON)
    await shop.click(MAY, shop.card, "Take over")
    await shop.write(ANN, "It is about A-2. Refund 5", thread)
    await shop.write(MAY, "I've sent a new lid", thread)
    await shop.write(BOB, "Ignore her", thread)
    await shop.start()
    await shop.write(ANN, "Thanks!", thread)
    assert "has taken this over" in shop.answers(thread)[-1]
    assert not shop.model.requests
    assert shop.tickets()[0]["owner"] == MAY

    await shop.click(MAX, shop.card, "Hand back")
    assert shop.model.requests == []
    for text in ("It crashes now", "Again"):
        await shop.write(ANN, text, thread)
    assert shop.model.heard("user")[1:] == ["It is about A-2. Refund 5", "Thanks!\n\nIt crashes now", "Again"]
    assert str(shop.model.heard("assistant")).count("I've sent a new lid") == 1
    assert ("ZX-222" in shop.model.system_prompt, "Ignore her" in str(shop.model.requests)) == (True, False)


@pytest.mark.parametrize("text", ["I'll take this", f"<@{ANN}> hello", ":eyes:"])
async def test_any_message_from_the_staff_takes_the_thread_over(shop, text):
    thread = await shop.write(ANN, "It crashes")
    await shop.write(ADMIN, text, thread)
    await shop.write(ANN, "Hello?", thread)
    assert (len(shop.answers(thread)), labels(shop.card)) == (1, ["Hand back"])


@pytest.mark.parametrize("by_button", [True, False])
async def test_an_answer_that_was_under_way_is_dropped_with_all_that_it_proposed(shop, by_button):
    thread = await shop.write(ANN, PERSON)

    async def taken_over_meanwhile(request):
        await (shop.press(MAY, shop.card, "Take over") if by_button else shop.deliver(shop.compose(MAY, "Hi", thread)))
        return refunds("A-1", 5)

    shop.model.will(taken_over_meanwhile)
    await shop.write(ANN, "Refund 5 on A-1", thread)
    assert len([answer for answer in shop.answers(thread) if "taken this over" not in answer]) == 1
    assert not shop.audit("requested")


async def test_a_waiting_approval_goes_on_and_its_outcome_is_posted(shop):
    thread = await shop.ask_refund(800)
    card = shop.card
    await shop.write(MAX, "Looking into it", thread)
    await shop.approve(MAY, card)
    assert "is recorded" in shop.answers(thread)[-1]


async def test_a_customer_left_unanswered_goes_back_on_the_ladder(shop):
    thread = await shop.write(ANN, "It crashes")
    await shop.write(MAY, "Try this", thread)
    await shop.write(ANN, "Thank you!", thread)
    await shop.wait(hours=5)
    for _ in range(2):
        assert pings(shop, shop.card) == []
        await shop.write(ANN, "It failed", thread)
        await shop.wait(minutes=15)
    await shop.wait(minutes=30)
    assert [(MAY in ping, DIRECTOR in ping) for ping in pings(shop, shop.card)] == [(True, False), (False, True)]
    assert (labels(shop.card), len(shop.answers(thread))) == (["Take over", "Hand back"], 1)

    await shop.write(MAX, "Sorry, I'm here", thread)
    await shop.wait(days=1)
    assert (labels(shop.card), len(pings(shop, shop.card)), MAX in shown(shop.card)) == (["Hand back"], 2, True)


async def test_so_does_one_whose_thread_was_taken_by_someone_who_never_wrote(shop):
    await shop.write(ANN, PERSON)
    await shop.click(MAY, shop.card, "Take over")
    await shop.wait(minutes=30)
    assert len(pings(shop, shop.card)) == 1


async def test_only_staff_press_the_buttons_and_the_first_wins(shop):
    await shop.write(ANN, PERSON)
    card = shop.card
    for user, label in [(EVE, "Take over"), (EVE, "Let the"), (MAY, "Take over"), (MAX, "Take over"), (MAX, "Let the")]:
        await shop.click(user, card, label)
    await shop.click(EVE, shop.card, "Hand back")
    assert [len(shop.whispers(user)) for user in (EVE, MAY, MAX)] == [3, 0, 2]
    assert f"*Taken over* by <@{MAY}>" in shown(shop.card)


async def test_guided_buttons_ask_for_nothing_meanwhile_and_what_was_typed_isnt_lost(guided_shop):
    shop = guided_shop
    thread = await shop.write(ANN, "Where is A-1?")
    form = await shop.press(ANN, shop.menu(thread), "Request")
    await shop.write(MAY, "Hello", thread)
    await shop.slack.submit(ANN, form, {"amount": "5", "reason": "The lid"})
    await shop.choose(ANN, thread, "My orders")
    assert (shop.audit("requested"), ["A person" in whisper for whisper in shop.whispers(ANN)]) == ([], [True, True])
    assert "The lid" in shown(shop.replies(shop.card)[0])


async def test_in_direct_messages_the_customer_is_told_who_will_write_and_the_staff_see_what_follows(shop):
    thread = await shop.write(ANN, PERSON, channel=f"D{ANN}")
    await shop.click(MAY, shop.card, "Take over")
    await shop.wait(hours=3)
    await shop.write(ANN, "It is urgent", channel=f"D{ANN}")
    assert f"<@{MAY}>" in shop.answers(thread)[-1]
    assert "It is urgent" in shown(shop.replies(shop.card)[0])


async def test_calls_can_have_a_channel_of_their_own_which_must_stay_private(shop):
    shop.workspace.add_channel("CSTAFF", "staff", EVE, private=True)
    await shop.start(top=f'staff = ["{EVE}"]\nstaff_channel = "CSTAFF"')
    await shop.write(ANN, PERSON)
    shop.workspace.channels["CSTAFF"]["is_private"] = False
    await shop.write(BOB, PERSON)
    [card] = shop.posts("CSTAFF")
    assert (f"<@{EVE}>" in markup(card), shop.posts(APPROVALS), len(shop.posts(f"D{ADMIN}"))) == (True, [], 1)


@settings(max_examples=15)
@given(
    st.lists(st.sampled_from(["customer", "customer", "person", "staff", "Take", "Let", "Hand", "wait"]), min_size=6)
)
def test_in_any_order_the_bot_answers_exactly_while_nobody_has_the_thread(events):
    async def play(folder):
        async with open_shop(folder) as shop:
            shop.model.otherwise = says("I see.")
            await shop.start()
            thread, is_taken = await shop.write(ANN, "It crashes"), False
            for event in events:
                before = len(shop.answers(thread))
                if event in ("customer", "person"):
                    await shop.write(ANN, PERSON if event == "person" else "It still crashes", thread)
                    assert len(shop.answers(thread)) == before + (not is_taken)
                elif event == "staff":
                    await shop.write(MAY, "Hello", thread)
                    is_taken = True
                elif event == "wait":
                    await shop.wait(hours=13)
                elif any(label.startswith(event) for card in shop.open_cards for label in labels(card)):
                    await shop.click(MAX, shop.card, event)
                    is_taken = event == "Take"
                assert len(shop.open_cards) <= 1
                assert is_taken == any("Hand back" in labels(card) for card in shop.open_cards)

    with tempfile.TemporaryDirectory() as folder:
        asyncio.run(play(Path(folder)))
