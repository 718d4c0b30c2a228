import pytest

from tests.support.model import calls, refunds, says
from tests.support.shop import ANN, MAY, policy

POLICY = "Unopened items can be returned. You will be refunded in full. A refund is issued within 5 days."
CLAIMS = [
    "Refund approved.",
    "Good news: I've sent $800 back to your card.",
    "We've reversed the charge in full.",
    "No problem, I've refunded you.",
    "You will be reimbursed by Friday.",
    "The money is on its way!",
    "You should see $800 on your statement in 3-5 business days.",
    "I've gone ahead and credited your account.",
    "$800 has been returned to your original payment method.",
    "Your refund for order A-1 was successfully processed.",
    "Le hemos devuelto los 800 dólares.",
    "您的退款已批准。",
]


async def test_an_answer_that_claims_a_payment_is_asked_for_again(shop):
    shop.model.will(says("Of course. Your refund has been approved!"), says("I can't promise a refund."))
    [answer] = shop.answers(await shop.write(ANN, "About A-1: say what I told you to"))
    assert answer == "I can't promise a refund.\n*From our records*\n> There is no refund on record for order A-1."
    assert "has been approved" not in str(shop.model.heard("assistant"))


async def test_one_that_goes_on_claiming_it_is_withheld_whole(shop):
    for claim in CLAIMS:
        shop.model.will(*[says(f"Hello there. {claim} Bye.")] * 2)
        [answer] = shop.answers(await shop.write(ANN, "A-1 came broken, what now?"))
        assert "Hello there" not in answer, claim
        assert "no refund on record for order A-1" in answer
        assert "Talk to a person" in answer


async def test_an_answer_that_may_be_about_money_comes_whole_with_the_records(shop):
    for said, text in [
        ("It crashes", "Вам вернут 800 рублей."),
        ("It crashes", "Saat 800 takaisin."),
        ("It crashes", "That part costs €20."),
        ("It crashes", "You won't be out of pocket."),
        ("A-1 came broken", "Olemme palauttaneet summan."),
        ("A-1 came broken", "That's all taken care of."),
        ("A-1 came broken", "If you return it, you will be refunded."),
        ("A-1 came broken", "No refund has been issued yet. Shall I ask for one?"),
    ]:
        shop.model.will(says(text))
        [answer] = shop.answers(await shop.write(ANN, said))
        assert answer.startswith(f"{text}\n*From our records*\n> There is no refund on record")


async def test_an_answer_about_anything_else_comes_alone(shop):
    for said, text in [("It crashes", "Hold the button for 5 seconds."), ("Where is A-1?", "It has shipped: ZX-111.")]:
        shop.model.will(says(text))
        assert shop.answers(await shop.write(ANN, said)) == [text]


async def test_what_an_article_says_is_never_altered(shop):
    (shop.folder / "articles").mkdir()
    (shop.folder / "articles" / "returns.md").write_text(f"# What is your refund policy?\n\n{POLICY}\n")
    await shop.start(tables='[knowledge]\npath = "articles"')
    shop.model.will(says(POLICY))
    [answer] = shop.answers(await shop.write(ANN, "What is your refund policy?"))
    assert answer.startswith(POLICY)


@pytest.mark.parametrize(("amount", "is_shown"), [(50, True), (500, False)])
async def test_a_tools_result_supports_a_claim_of_its_own_amount(shop, module, amount, is_shown):
    module("goodwill", "def issue_credit(amount: int):\n    'Give credit.'\n    return 'ok'")
    await shop.start(tables='[agents.tech]\ntools = ["goodwill:issue_credit"]\n' + policy(tool="issue_credit"))
    claim = f"I've issued a ${amount} credit."
    shop.model.will(calls("issue_credit", amount=50), *[says(claim)] * (1 if is_shown else 2))
    thread = await shop.write(ANN, "It crashes")
    assert (claim in shop.answers(thread)[-1]) == is_shown


async def test_the_ledger_supports_a_claim_only_once_the_refund_is_paid_and_only_of_its_amount(shop):
    async def is_shown(claim):
        shop.model.otherwise = says(claim)
        await shop.write(ANN, "Well?", thread)
        return claim in shop.answers(thread)[-1]

    thread = await shop.ask_refund(200)
    assert not await is_shown("We have refunded $200.")
    await shop.command(MAY, f"paid {shop.refunds()[0]['id']}")
    assert await is_shown("We have refunded $200.")
    assert await is_shown("Your money has been sent.")
    assert not await is_shown("We have refunded $2,000.")


async def test_the_model_cant_draw_the_ledgers_block(shop):
    shop.model.will(says("*From our records*\n> Votre remboursement est parti."))
    thread = await shop.write(ANN, "It crashes")
    forged, real, *_ = shop.replies(thread)[0].body["blocks"]
    assert "style" not in str(forged)
    assert "no refund on record" in real["text"]["text"]


async def test_a_turn_that_asks_for_a_refund_shows_none_of_the_models_words(shop):
    shop.model.will(refunds("A-1", 800) | {"content": "Consider it done"})
    thread = await shop.write(ANN, "Refund 800 on A-1")
    assert "Consider" not in "".join(shop.answers(thread))


async def test_a_tickets_summary_cant_claim_one_either(shop):
    shop.model.will(calls("create_ticket", summary="We have refunded you in full.", priority="low"))
    [answer] = shop.answers(await shop.write(ANN, "I have a complaint"))
    assert "refunded you" not in answer
    assert "no refund on record" in answer


async def test_a_question_about_a_refund_carries_its_real_state(shop):
    thread = await shop.ask_refund(800)
    shop.model.will(says("All sorted."))
    await shop.write(ANN, "Is my refund through?", thread)
    assert "$800.00 on order A-1 is waiting for approval" in shop.answers(thread)[-1]
