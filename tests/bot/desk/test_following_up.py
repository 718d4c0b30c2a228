"""What a customer does next: a form, a yes, a button under a waiting request, or a question in another thread."""

import pytest

from tests.support.model import refunds, says
from tests.support.shop import ANN, BOB, MAX, MAY, policy
from tests.support.slack import button, buttons, fields, shown

KNOWLEDGE = '[knowledge]\npath = "articles"'
WITH_ITEMS = "order_id,email,total,currency,status,items"


@pytest.fixture
async def guided(closed_shop):
    (folder := closed_shop.folder / "articles").mkdir()
    (folder / "hours.md").write_text("# Opening hours\n\nNine to five.")
    del closed_shop.environment["OPENAI_MODEL"]
    await closed_shop.start(tables=KNOWLEDGE)
    return closed_shop


async def form_after(shop, text, thread=None, label="Request"):
    thread = await shop.write(ANN, text, thread)
    return fields(await shop.press(ANN, shop.menu(thread), label))


@pytest.mark.parametrize(
    ("text", "amount"),
    [
        ("Please refund 50 on A-1", "50.00"),
        ("I want my money back for A-1: $1,250.5", "1250.50"),
        ("A full refund on A-1, please", "3000.00"),
        ("Refund ３０ on A-1", "30.00"),
        ("Refund €50 on A-1", None),
        ("Refund $20 or $30 on A-1", None),
        ("Refund the 2 mugs on A-1", None),
    ],
)
async def test_a_form_opens_filled_in_and_nothing_is_asked_for_until_it_is_sent(guided, text, amount):
    form = await form_after(guided, text)
    assert form["order_id"]["initial_option"]["value"] == "A-1"
    assert form["amount"].get("initial_value") == amount
    assert form["reason"]["initial_value"] == text
    assert not guided.audit("requested")


async def test_a_complaints_form_opens_with_the_complaint(guided):
    form = await form_after(guided, "Terrible service, nobody came", label="Make a complaint")
    assert form["summary"]["initial_value"] == "Terrible service, nobody came"


@pytest.mark.parametrize("number", ["B-7", "A9999", "#9999", "order 9999", "9999"])
async def test_a_number_that_isnt_the_customers_is_never_replaced_by_the_threads_order(guided, number):
    thread = await guided.write(BOB, "Where is B-7?")
    await guided.write(BOB, f"refund $30 on {number.replace('B-7', 'A-1')}", thread)
    assert guided.answers(thread)[-1].count("No order with that number") == 1
    await guided.write(BOB, "Just refund it", thread)
    assert "B-7" not in str(guided.answers(thread)[1:])
    assert "initial_option" not in fields(await guided.press(BOB, guided.menu(thread), "Request"))["order_id"]


async def test_an_agent_cant_put_the_threads_order_in_place_of_an_unknown_one(shop):
    shop.model.will(says("It has shipped."), refunds("A-1", 900), says("Which order?"))
    thread = await shop.write(ANN, "Where is A-1?")
    await shop.write(ANN, "Please refund 900 on A-99", thread)
    assert not shop.audit("requested")


@pytest.mark.parametrize(
    ("order", "text"), [("A-1002", "a1002?"), ("1001", "订单１００１"), ("SHOP.EU-77", "Where is shop.eu-77.")]
)
async def test_an_order_is_found_however_its_number_is_typed(guided, order, text):
    guided.import_orders(f"{order},ann@example.com,5.00,USD,shipped,TRACK")
    thread = await guided.write(ANN, "Where is A-1?")
    await guided.write(ANN, text, thread)
    assert "TRACK" in guided.answers(thread)[-1]


async def test_what_was_bought_is_in_the_list_the_form_and_the_card_but_not_in_the_channel(guided):
    guided.import_orders("C-3,ann@example.com,900,USD,paid,Hearing aid", header=WITH_ITEMS)
    thread = await guided.write(ANN, "I want a refund for the hearing thing")
    await guided.choose(ANN, thread, "My orders")
    assert "Order C-3 (Hearing aid): $900.00" in guided.whispers(ANN)[0]
    form = await form_after(guided, "Refund the hearing aid", thread)
    assert form["order_id"]["initial_option"]["text"]["text"] == "C-3 Hearing aid (up to $900.00)"
    await guided.ask_by_form(800, "C-3", thread=thread)
    await guided.write(ANN, "Where is C-3?", thread)
    assert "Hearing aid" in shown(guided.card)
    assert "Hearing" not in str(guided.answers(thread))


async def test_many_refunds_are_added_up(guided):
    thread = await guided.write(ANN, "A-1")
    for amount in range(1, 9):
        await guided.ask_by_form(amount, thread=thread)
    await guided.write(ANN, "How much was refunded?", thread)
    assert "come to $36.00 so far, out of $3,000.00" in guided.answers(thread)[-1]


@pytest.mark.parametrize("yes", ["Yes please", "ok", "Sure, go ahead!", "好的"])
async def test_a_yes_to_the_offer_of_a_person_alerts_the_staff(guided, yes):
    thread = await guided.write(ANN, "Can I change my delivery address?")
    assert "Would you like to ask a person?" in guided.answers(thread)[0]
    await guided.write(ANN, yes, thread)
    assert "delivery address" in shown(guided.card)


async def test_a_yes_answers_only_the_latest_question(guided):
    thread = await guided.write(ANN, "Do you sell gift cards?")
    for text in ("Where is A-1?", "yes"):
        await guided.write(ANN, text, thread)
    assert not guided.tickets()


async def offered(shop):
    shop.model.will(refunds("A-1", 89))
    return await shop.write(ANN, "A-1 hasn't come")


async def test_a_yes_confirms_an_offered_refund_and_uses_up_its_button(shop):
    offer = shop.menu(thread := await offered(shop))
    await shop.start()
    await shop.write(ANN, "Yes, please.", thread)
    await shop.click(ANN, offer, "Request")
    assert shop.paid() == {"A-1": 89}
    assert len(shop.refunds()) == 1


@pytest.mark.parametrize("text", ["yes?", "Yes, but only if it is lost", "thanks, please", "no", "yes 20", "> yes"])
async def test_nothing_less_than_a_plain_yes_confirms_a_refund(shop, text):
    thread = await offered(shop)
    shop.model.otherwise = says("I see.")
    await shop.write(ANN, text, thread)
    assert not shop.refunds()


async def test_a_yes_after_a_person_has_written_confirms_nothing(shop):
    thread = await offered(shop)
    await shop.write(MAY, "Did you look behind the bins?", thread)
    await shop.click(MAY, shop.card, "Hand back")
    shop.model.will(says("I see."))
    await shop.write(ANN, "yes", thread)
    assert not shop.refunds()


async def test_the_first_replys_buttons_follow_the_request_through_a_change_and_a_lowering(guided):
    await guided.start(tables=policy(([MAY, MAX], 2)))
    first = guided.menu(thread := await guided.ask_by_form(800))
    assert [one["text"]["text"] for one in buttons(first)] == ["Change the amount", "Withdraw my request"]
    await guided.fill_in(ANN, "Change", first, amount="700", reason="Less")
    await guided.fill_in(MAY, "Lower", amount="650")
    await guided.fill_in(ANN, "Change", first, amount="600", reason="Less still")
    assert button(guided.card, "Approve $600.00")
    await guided.click(ANN, first, "Withdraw")
    assert not guided.open_cards
    assert "$600.00 on order A-1 is withdrawn" in guided.answers(thread)[-1]


async def test_a_withdrawal_that_queues_behind_a_change_withdraws_the_new_amount(guided):
    first = guided.menu(await guided.ask_by_form(800))
    form = await guided.press(ANN, first, "Change")
    guided.bot.resources.warm.clear()  # which holds the desk's turns back
    await guided.slack.submit(ANN, form, {"amount": "700", "reason": "Less"})
    await guided.press(ANN, first, "Withdraw")
    guided.bot.resources.warm.set()
    await guided.settle()
    assert [refund["state"] for refund in guided.refunds()] == ["withdrawn", "withdrawn"]


async def test_a_new_thread_in_the_same_channel_knows_the_waiting_request(guided):
    await guided.ask_by_form(800)
    assert "$800.00 on order A-1 is waiting" in guided.answers(await guided.write(ANN, "Any news on my refund?"))[0]
    assert "is withdrawn" in guided.answers(await guided.write(ANN, "Cancel my request"))[0]


@pytest.mark.parametrize("has_model", [False, True])
async def test_a_request_from_a_direct_message_is_shown_and_withdrawn_privately_in_a_channel(shop, has_model):
    await shop.ask_refund(800, channel=f"D{ANN}")
    if has_model:
        shop.model.will(says("Let me see."))
    else:
        del shop.environment["OPENAI_MODEL"]
        await shop.start()
    thread = await shop.write(ANN, "Any news on my refund?")
    assert "$800.00 on order A-1 is waiting" in shop.whispers(ANN)[0]
    await shop.choose(ANN, thread, "Withdraw")
    assert "is withdrawn" in shop.whispers(ANN)[1]
    assert "A-1" not in str(shop.answers(thread))
    assert "A-1" not in str(shop.model.requests[1:])


async def test_every_answer_to_an_approvers_question_is_passed_on_and_is_no_gap(guided):
    thread = await guided.ask_by_form(800)
    await guided.fill_in(MAY, "Ask", question="Was it damaged?")
    for text in ("Yes", "The handle had come off and the lid was bent"):
        await guided.write(ANN, text, thread)
        assert "passed your answer on" in guided.answers(thread)[-1]
    assert "No question" in await guided.command(MAY, "gaps")


async def test_the_customer_is_told_when_staff_take_over_and_hand_back(guided):
    thread = await guided.write(ANN, "I want to talk to a person")
    await guided.click(MAY, guided.card, "Take over")
    assert f"<@{MAY}> from our team has taken this over" in guided.answers(thread)[-1]
    await guided.click(MAY, guided.card, "Hand back")
    assert "handed this conversation back" in guided.answers(thread)[-1]
