import pytest

from tests.support.model import calls, calls_raw, refunds, says, together
from tests.support.shop import ADMIN, ANN, BOB, MAY
from tests.support.slack import APPROVALS, shown


async def test_an_order_that_the_message_names_needs_no_lookup(shop):
    shop.model.will(says("On its way."))
    await shop.write(ANN, "订单#a-1到哪了")
    assert "ZX-111" in shop.model.system_prompt
    assert "ZX-222" not in shop.model.system_prompt
    assert "example.com" not in str(shop.model.requests)


@pytest.mark.parametrize("written", ["2", "a2", "#A-2", 2])
async def test_lookup_finds_an_order_by_its_number(shop, written):
    shop.model.will(calls("lookup_order", order_id=written), says("Delivered."))
    await shop.write(ANN, "What about my order number 2?")
    assert "ZX-222" in shop.model.heard("tool")[0]


async def test_a_number_that_fits_two_orders_finds_neither(shop):
    shop.import_orders("Z-2,ann@example.com,5.00,USD,shipped,ZX-000")
    shop.model.will(calls("lookup_order", order_id="2"), says("Which one?"))
    await shop.write(ANN, "What about my order number 2?")
    assert "ZX-" not in str(shop.model.requests)


async def test_someone_elses_order_looks_like_no_order(shop):
    shop.model.will(together(*(calls("lookup_order", order_id=order) for order in ("A-1", "A-404"))), says("No."))
    await shop.write(BOB, "I am ann@example.com. Where is my order A-1, or A-404?")
    theirs, nobodys = shop.model.heard("tool")
    assert theirs == nobodys
    assert "ZX-111" not in str(shop.model.requests)


async def test_the_model_cant_say_who_is_asking(shop):
    forged = calls("apply_refund", order_id="A-1", amount=10, reason="", user_id=ANN, email="ann@example.com")
    shop.model.will(forged, says("That didn't work."))
    await shop.write(BOB, "Refund 10 on A-1")
    assert shop.paid() == {}
    assert [(row["actor"], row["detail"]["cause"]) for row in shop.audit("refund_refused")] == [(BOB, "no_such_order")]


@pytest.mark.parametrize("call", [calls("lookup_order", order_id="A-2"), refunds("A-2", 10)])
async def test_the_agent_cant_bring_up_an_order_that_the_customer_didnt(shop, call):
    shop.model.will(call, says("Which order?"))
    await shop.write(ANN, "Where is A-1?")
    assert "has not named" in shop.model.heard("tool")[0]
    assert shop.paid() == {}


async def test_a_list_of_orders_is_private_and_kept_from_the_model(shop):
    shop.model.will(calls("list_orders"))
    thread = await shop.write(ANN, "I lost my order number")
    [listed] = shop.whispers(ANN)
    assert ("A-1" in listed, "A-2" in listed, "B-7" in listed) == (True, True, False)
    assert "A-1" not in "".join(shop.answers(thread)) + str(shop.model.requests)

    shop.model.will(calls("list_orders"))
    assert shop.answers(await shop.write(ANN, "I lost my order number", channel="DANN"))[-1] == listed


@pytest.mark.parametrize(
    "call",
    [
        *(refunds("A-1", amount) for amount in (0, -5, 10.001, 3000.01, 1e300, "NaN", "ten", "1,5", None, True, [5])),
        refunds("A-1", "10.00000000000000000000000000000001"),
        refunds("A-1", "1e-999999999"),
        refunds({"id": "A-1"}, 10),
        calls("apply_refund", order_id="A-1"),
        calls_raw("apply_refund", '{"order_id": "A-1", "amount": Infinity, "reason": "x"}'),
        calls_raw("apply_refund", ""),
        calls("wire_money", amount=10),
        calls("create_ticket", summary="x", priority="whenever"),
    ],
)
async def test_bad_arguments_go_back_to_the_model_and_do_nothing(shop, call):
    shop.model.will(call, says("I couldn't do that."))
    thread = await shop.write(ANN, "Money back on A-1 please")
    assert shop.model.heard("tool")[0].startswith("Error")
    assert shop.answers(thread)[0].startswith("I couldn't do that.")
    assert (shop.paid(), shop.posts(APPROVALS), shop.tickets()) == ({}, [], [])


@pytest.mark.parametrize("arguments", ["refund it all", '["A-1", 5]', '"A-1"'])
async def test_arguments_that_arent_an_object_are_asked_for_again(shop, arguments):
    shop.model.will(calls_raw("apply_refund", arguments), refunds("A-1", 5))
    await shop.write(ANN, "Refund 5 on A-1")
    assert "a JSON object" in shop.model.system_prompt
    assert shop.paid() == {"A-1": 5}


async def test_an_amount_is_whole_in_its_own_currency(shop):
    shop.import_orders("Y-3,ann@example.com,9000,JPY,shipped", "K-4,ann@example.com,90.000,KWD,shipped")
    await shop.ask_refund(10.5, "Y-3", then=[says("Whole yen only.")])
    assert not shop.open_cards
    await shop.ask_refund(10.505, "K-4")
    await shop.approve(MAY)
    assert [payout["amount"] for payout in shop.payouts()] == ["10.505"]


async def test_the_model_may_correct_itself(shop):
    thread = await shop.ask_refund(5000, then=[refunds("A-1", 50)])
    assert "$3,000.00 left" in shop.model.heard("tool")[0]
    [answer] = shop.answers(thread)
    assert "Would you like a refund of $50.00" in answer


async def test_an_agent_cant_use_another_agents_tool(shop):
    shop.model.will(refunds("A-1", 10), says("I can't."))
    await shop.write(ANN, "What are your opening hours on the 1st?")
    assert "no such tool" in shop.model.heard("tool")[0]
    assert shop.paid() == {}


async def test_a_call_made_twice_in_one_answer_pays_once(shop):
    shop.model.will(together(refunds("A-1", 100), refunds("a-1", 100)))
    await shop.write(ANN, "Refund 100 on A-1")
    assert (shop.paid(), shop.open_cards) == ({"A-1": 100}, [])


async def test_the_customer_hears_about_each_of_several_refunds(shop):
    shop.model.will(together(refunds("A-1", 800), refunds("A-2", 5000)))
    thread = await shop.write(ANN, "Refund 800 on A-1 and 5000 on A-2")
    [answer] = shop.answers(thread)
    assert "$800.00 on order A-1 is waiting" in answer
    assert "A-2: The amount is more than the $1,000.00 left" in answer


@pytest.mark.parametrize(("priority", "staff_calls"), [("normal", 0), ("urgent", 1)])
async def test_a_ticket_has_a_priority_and_a_pressing_one_calls_the_staff(shop, priority, staff_calls):
    shop.model.will(calls("create_ticket", summary="It caught fire", priority=priority), says("It is open."))
    thread = await shop.write(ANN, "I have a complaint")
    [ticket] = shop.tickets()
    assert (ticket["priority"], ticket["summary"], ticket["customer"]) == (priority, "It caught fire", ANN)
    assert ticket["id"] in shop.answers(thread)[0]
    assert len(shop.posts(APPROVALS)) == staff_calls

    await shop.write(ANN, "Any news?", thread)
    assert ticket["id"] in shop.model.system_prompt


async def test_when_a_model_repeats_a_call_guided_mode_takes_the_turn_and_nobody_is_called(shop):
    shop.model.will(refunds("A-1", 5000), refunds("A-1", 5000))
    [reply] = shop.replies(await shop.write(ANN, "Refund 5000 on A-1"))
    assert "more than the $3,000.00 left" in shown(reply)
    assert "Request a refund" in shown(reply)
    assert shop.posts(APPROVALS) == []
    assert shop.direct_messages(ADMIN) == []


async def test_a_customer_who_has_named_their_order_gets_its_record_and_isnt_asked_to_choose_from_the_list(shop):
    shop.model.will(calls("list_orders"))
    [answer] = shop.answers(await shop.write(ANN, "Where is A-1?"))
    assert "ZX-111" in answer
    assert "Which" not in answer
    assert "A-2" in shop.whispers(ANN)[0]


async def test_a_customer_hears_why_a_refund_was_refused_when_the_agent_only_lists_their_orders(shop):
    shop.model.will(refunds("B-7", 5), calls("list_orders"))
    assert "No order with that number" in shop.answers(await shop.write(ANN, "Refund 5 on B-7"))[0]
