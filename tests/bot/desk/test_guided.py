import asyncio
import tempfile
from collections import Counter
from decimal import Decimal
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bot.sandbox.slack.workspace import BOT
from tests.support.shop import ANN, BOB, EVE, MAY, open_shop
from tests.support.slack import APPROVALS, SUPPORT, button, buttons, fields, markup, shown

LABELS = ["My orders", "Request a refund", "Make a complaint", "Talk to a person"]


@pytest.fixture
def shop(guided_shop):
    return guided_shop


async def refund_form(shop, text="Hello", user=ANN):
    return await shop.press(user, shop.menu(await shop.write(user, text)), "Request")


async def test_an_order_that_is_named_is_answered_from_the_records_with_the_buttons(shop):
    [answer] = shop.replies(await shop.write(ANN, "where is #a-1?"))
    assert "Order A-1: $3,000.00, shipped, tracking number ZX-111" in shown(answer)
    assert "A-2" not in shown(answer)
    assert [button["text"]["text"] for button in buttons(answer)] == LABELS
    assert shop.model.requests == []


async def test_someone_elses_order_is_answered_like_one_that_doesnt_exist(shop):
    theirs, nobodys = [await shop.write(BOB, f"Where is my order {order}?") for order in ("A-1", "A-99")]
    assert shop.answers(theirs) == shop.answers(nobodys)
    assert "ZX-111" not in str(shop.workspace.messages + shop.workspace.whispers)


async def test_the_list_of_orders_is_private_whether_asked_for_in_words_or_by_button(shop):
    thread = await shop.write(ANN, "Where is my parcel?")
    await shop.choose(ANN, thread, "My orders")
    in_words, by_button = shop.whispers(ANN)
    assert in_words == by_button
    assert ("ZX-111" in in_words, "ZX-222" in in_words, "B-7" in in_words) == (True, True, False)
    assert "A-" not in str(shop.answers(thread))


async def test_a_follow_up_is_about_the_order_that_the_thread_named(shop):
    thread = await shop.ask_by_form(800)
    await shop.write(ANN, "Any news on my refund?", thread)
    assert "$800.00 on order A-1 is waiting" in shop.answers(thread)[-1]


async def test_a_small_refund_is_recorded_and_a_large_one_needs_sign_off(shop):
    thread = await shop.ask_by_form("19.99")
    assert "$19.99 on order A-1 is recorded" in shop.answers(thread)[-1]
    await shop.ask_by_form(800, "A-2", thread=thread)
    assert ("is waiting" in shop.answers(thread)[-1], "It broke" in shown(shop.card)) == (True, True)
    assert shop.paid() == {"A-1": Decimal("19.99")}
    await shop.approve(MAY)
    assert shop.paid() == {"A-1": Decimal("19.99"), "A-2": 800}


async def test_policies_apply_to_a_form(shop):
    await shop.start(tables=f'[[policies]]\ntool = "apply_refund"\nstages = [{{ approvers = ["{EVE}"] }}]')
    await shop.ask_by_form(1)
    assert (shop.paid(), f"<@{EVE}>" in markup(shop.card)) == ({}, True)


@pytest.mark.parametrize(
    ("name", "value", "objection"),
    [
        ("amount", "3000.01", "more than the $3,000.00 left"),
        ("amount", "0", "more than zero"),
        ("amount", "-5", "more than zero"),
        ("amount", "1.005", "multiple of $0.01"),
        *[("amount", unreadable, "as a number") for unreadable in ("", "all", "1,000", "NaN", "1e400")],
        ("order_id", "B-7", "No order with that number"),
        ("order_id", "", "Choose an order"),
        ("reason", " ", "why"),
    ],
)
async def test_a_form_stays_open_until_it_is_right(shop, name, value, objection):
    entered = {"order_id": "A-1", "amount": "5", "reason": "It broke", name: value}
    errors = await shop.choose(ANN, await shop.write(ANN, "Hello"), "Request", **entered)
    assert (list(errors), objection in errors[name], shop.audit("requested")) == ([name], True, [])


async def test_a_form_that_is_sent_twice_counts_once(shop):
    form = await refund_form(shop, "A-1")
    for _ in range(2):
        await shop.slack.submit(ANN, form, {"amount": "5", "reason": "It broke"})
        await shop.settle()
    assert (shop.paid(), shop.open_cards) == ({"A-1": 5}, [])


async def test_of_two_forms_sent_together_one_waits_and_the_other_is_told_so(shop):
    forms = [await refund_form(shop, "A-1") for _ in range(2)]
    errors = await asyncio.gather(*(shop.slack.submit(ANN, form, {"amount": "2000", "reason": "x"}) for form in forms))
    await shop.settle()
    said = [*map(str, errors), *(shown(message) for message in shop.workspace.messages)]
    assert (len(shop.open_cards), sum("already waiting" in text for text in said)) == (1, 1)


@pytest.mark.parametrize("label", LABELS)
@pytest.mark.parametrize("intruder", [BOB, MAY])
async def test_only_the_customer_who_was_offered_a_button_can_use_it(shop, intruder, label):
    thread = await shop.write(ANN, "Where is A-1?")
    assert await shop.press(intruder, shop.menu(thread), label) is None
    await shop.settle()
    assert ["someone else's" in whisper for whisper in shop.whispers(intruder)] == [True]
    assert (len(shop.answers(thread)), shop.whispers(ANN), shop.tickets()) == (1, [], [])


async def test_a_form_cant_be_sent_into_someone_elses_thread(shop):
    await shop.slack.submit(BOB, await refund_form(shop), {"order_id": "B-7", "amount": "5", "reason": "Mine"})
    await shop.settle()
    assert shop.audit("requested") == []


async def test_a_forged_button_shows_no_one_elses_order(shop):
    thread = await shop.write(BOB, "Hello")
    real = button(shop.menu(thread), "Request")
    form = await shop.slack.press(BOB, real | {"value": real["value"] + "A-1"}, shop.menu(thread))
    assert [option["value"] for option in fields(form)["order_id"]["options"]] == ["B-7"]


async def test_someone_without_orders_gets_no_form_but_the_reason(shop):
    assert await refund_form(shop, user=EVE) is None
    await shop.settle()
    assert "no orders" in shop.whispers(EVE)[0]


async def test_a_customer_with_more_orders_than_a_menu_holds_reaches_any_by_naming_it(shop):
    shop.import_orders(*(f"Z-{n:090},ann@example.com,5.00,USD,shipped" for n in range(150)))
    assert "A-1" not in str(await refund_form(shop))
    assert fields(await refund_form(shop, "Refund A-1"))["order_id"]["initial_option"]["value"] == "A-1"


async def test_a_complaint_calls_the_staff_and_isnt_repeated_in_the_thread(shop):
    thread = await shop.write(ANN, "I want to complain")
    assert await shop.choose(ANN, thread, "Make a complaint", summary=" ")
    await shop.choose(ANN, thread, "Make a complaint", summary="Left at 1 Elm St <!channel> &amp; wet")
    [ticket], [call] = shop.tickets(), shop.posts(APPROVALS)
    assert ticket["summary"] == "Left at 1 Elm St <!channel> &amp; wet"
    assert ("Elm St" in shown(call), "<!channel>" in markup(call)) == (True, False)
    assert ("T-1" in shop.answers(thread)[-1], "Elm St" in str(shop.answers(thread))) == (True, False)


async def test_asking_for_a_person_calls_the_staff_once_with_what_was_said(shop):
    thread = await shop.write(ANN, "The lid rattles", channel=f"D{ANN}")
    for _ in range(2):
        await shop.choose(ANN, thread, "Talk to a person")
    [call] = shop.posts(APPROVALS)
    assert ("The lid rattles" in shown(call), f"<@{MAY}>" in markup(call)) == (True, True)
    assert ["asked a person" in answer for answer in shop.answers(thread)] == [False, True, True]


async def test_a_reason_that_is_only_thanks_is_still_a_request(shop):
    await shop.choose(ANN, await shop.write(ANN, "A-1"), "Request", amount="5", reason="thanks")
    assert shop.paid() == {"A-1": 5}


async def test_buttons_count_towards_the_limit_on_messages(shop):
    await shop.start(limits="messages_per_user_per_minute = 3")
    thread = await shop.write(ANN, "Hello")
    for _ in range(5):
        await shop.choose(ANN, thread, "My orders")
    assert ["too many" in whisper for whisper in shop.whispers(ANN)] == [False, False, True]


async def test_where_several_organisations_read_along_the_answer_and_its_buttons_are_private(shop):
    shop.workspace.channels[SUPPORT] |= {"is_ext_shared": True}
    thread = await shop.write(ANN, "Where is A-1?")
    await shop.ask_by_form(5, thread=thread)
    public = [m.body for m in shop.workspace.messages if (m.channel, m.user) == (SUPPORT, BOT)]
    assert (shop.paid(), "A-1" in str(public)) == ({"A-1": 5}, False)


forms = st.tuples(
    st.sampled_from([ANN, ANN, BOB]),
    st.sampled_from(["A-1", "A-2", "A-2", "B-7"]),
    st.one_of(st.decimals(-1, 1100, places=2).map(str), st.sampled_from(["500", "600", "1e3"]), st.text(max_size=4)),
)


@settings(max_examples=15)
@given(st.lists(st.lists(forms, min_size=1, max_size=4), min_size=2, max_size=5))
def test_whatever_forms_hold_only_a_customers_own_orders_are_paid_and_never_past_their_total(rounds):
    async def play(folder):
        async with open_shop(folder) as shop:
            del shop.environment["OPENAI_MODEL"]
            await shop.start()
            threads = {user: await shop.write(user, "Hello") for user in (ANN, BOB)}
            for together in rounds:
                await asyncio.gather(
                    *(shop.choose(u, threads[u], "Request", order_id=o, amount=a, reason="x") for u, o, a in together)
                )
                for card in shop.open_cards:
                    await shop.approve(MAY, card)
            return shop.audit("requested"), shop.paid()

    with tempfile.TemporaryDirectory() as folder:
        requests, paid = asyncio.run(play(Path(folder)))
    asked = Counter()
    for request in requests:
        assert request["actor"] == (BOB if request["order_id"] == "B-7" else ANN)
        asked[request["order_id"]] += Decimal(request["amount"])
    assert paid == asked
    assert all(0 < amount <= (1000 if order == "A-2" else 3000) for order, amount in paid.items())
