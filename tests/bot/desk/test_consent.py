"""A refund goes by itself only if the customer has plainly asked for it, or confirms it."""

import pytest

from tests.support.model import calls, refunds
from tests.support.shop import ANN, BOB, MAY, policy
from tests.support.slack import buttons, shown

PLAIN = [
    "Please refund 20 for {0}",
    "The lid on {0} is dented. Please refund 20 dollars.",
    "I want $20 back for {0}",
    "Can you refund me 20.00 USD for {0}?",
    "{0} came 3 days late, so please refund $20. Thanks",
    "Please refund 20 on {0} because it leaks when I pour",
    "I'd like a full refund on {0}",
    "订单 {0} 的壶盖坏了，请退款 20 美元。",
]
NOT_PLAIN = [
    "My parcel still hasn't come. It's {0}",
    "{0} cost me $20, and your driver threw it over the gate",
    "Would I get a refund of $20 on {0} if I sent it back?",
    "I want a refund for {0}",
    "Please don't refund $20 for {0}",
    "If it isn't here by Friday, refund 20 on {0}",
    "Refund 20 on {0}. No, sorry, make that 10",
    "Has the refund of 20 on {0} gone through?",
    "You promised to call and refund $20 on {0}",
    "Send a new one or refund $20 on {0}",
    "Refund 20% on {0}",
    "Refund 20 mugs on {0}",
    "Refund €20 on {0}",
    "Refund 2 on {0}",
    "{0} was fine. Refund 20 on Z-999",
    "不要退款 20 美元 {0}",
    "Devuélvanme 20 dólares de {0}",
]


async def play(shop, wordings):
    """Each has an order of its own, on which the model asks for $20. Returns those that were paid."""
    orders = {f"C-{100 + number}": wording for number, wording in enumerate(wordings)}
    shop.import_orders(*(f"{order},ann@example.com,20.00,USD,shipped" for order in orders))
    for order, wording in orders.items():
        shop.model.will(refunds(order, 20))
        await shop.write(ANN, wording.format(order))
    return [orders[order] for order in shop.paid()]


async def test_a_plain_request_needs_no_press(shop):
    assert await play(shop, PLAIN) == PLAIN


async def test_nothing_else_is_paid_on_the_models_word(shop):
    assert await play(shop, NOT_PLAIN) == []
    assert shop.audit("requested") == []


async def test_one_press_confirms_it_and_a_second_or_someone_elses_does_nothing(shop):
    shop.model.will(refunds("A-1", 89))
    thread = await shop.write(ANN, "My parcel still hasn't come. It's A-1")
    offer = shop.menu(thread)
    assert "tracking number ZX-111" in shown(offer)
    assert [button["text"]["text"] for button in buttons(offer)] == ["Request $89.00", "Talk to a person"]
    await shop.click(BOB, offer, "Request")
    assert shop.paid() == {}
    for _ in range(2):
        await shop.click(ANN, offer, "Request")
    assert [refund["amount"] for refund in shop.refunds()] == ["89.00"]
    assert shop.paid() == {"A-1": 89}


async def test_the_amount_must_be_for_that_order(shop):
    shop.model.will(refunds("A-2", 100))
    await shop.write(ANN, "A-2 is lovely. Please refund 100 on A-1")
    assert shop.paid() == {}


async def test_an_earlier_request_is_no_consent_to_another(shop):
    thread = await shop.ask_refund(100)
    await shop.wait(days=2)
    shop.model.will(refunds("A-1", 100))
    await shop.write(ANN, "Where is the rest of it?", thread)
    assert shop.paid() == {"A-1": 100}


async def test_a_policy_frees_no_refund_that_wasnt_asked_for(shop):
    await shop.start(tables=policy())
    shop.model.will(refunds("A-1", 900))
    await shop.write(ANN, "Where is A-1?")
    assert shop.paid() == {}


async def test_a_waiting_refund_is_changed_to_one_that_needs_nobody_only_if_the_customer_says_so(shop):
    thread, card = await shop.ask_refund(800), shop.card
    shop.model.will(calls("change_refund", request_id="A-1", amount=400, reason="Quicker"))
    await shop.write(ANN, "Why is it taking so long?", thread)
    assert shop.card.ts == card.ts
    await shop.confirm(thread)
    await shop.approve(MAY, card)
    assert shop.paid() == {"A-1": 400}


@pytest.mark.parametrize(
    ("said", "note"),
    [
        ("A-1 is broken", "The amount is the agent's, not the customer's"),
        ("I spent $800 on repairs to A-1", "The agent took the amount from the customer's words"),
    ],
)
async def test_a_card_says_when_the_amount_is_the_agents(shop, said, note):
    shop.model.will(refunds("A-1", 800))
    await shop.write(ANN, said)
    assert note in shown(shop.card)


async def test_a_card_for_the_customers_own_amount_doesnt(shop):
    await shop.ask_refund(800)
    assert "the agent" not in shown(shop.card).replace("The agent's summary", "").lower()


@pytest.mark.parametrize("said", ["Any news?", "Please don't cancel it", "How do I cancel it?"])
async def test_a_request_isnt_withdrawn_on_the_models_word(shop, said):
    thread = await shop.ask_refund(800)
    shop.model.will(calls("withdraw_request", request_id="A-1"))
    await shop.write(ANN, said, thread)
    assert "is waiting for approval" in shop.answers(thread)[-1]
    await shop.click(ANN, shop.menu(thread), "Withdraw")
    assert shop.open_cards == []


async def test_nor_is_its_amount_changed(shop):
    thread = await shop.ask_refund(800)
    shop.model.will(calls("change_refund", request_id="A-1", amount=3000, reason="All of it"))
    await shop.write(ANN, "Any news?", thread)
    assert "Refund $800.00" in shown(shop.card)
