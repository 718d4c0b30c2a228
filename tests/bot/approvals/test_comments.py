from bot.approvals.questions import ANSWERS_COPIED
from tests.support.model import says
from tests.support.shop import ANN, BOB, DIRECTOR, EVE, MAX, MAY, policy, request_id
from tests.support.slack import markup, shown

TRICK = "<!channel> <http://evil.test|the bank>"


async def test_comments_are_on_the_card_and_never_reach_the_customer_or_the_model(shop):
    await shop.start(tables=policy([MAY], [DIRECTOR]))
    thread = await shop.ask_refund(800)
    await shop.fill_in(MAX, "Comment", comment=f"Secret: a serial returner {TRICK}")
    await shop.command(MAY, f"approve {request_id(shop.card)} Secret: the photos look real")
    card = shop.card
    assert ("serial returner" in shown(card), "photos look real" in shown(card)) == (True, True)
    assert not any(TRICK in markup(message) for message in shop.workspace.messages)

    await shop.fill_in(DIRECTOR, "Ask", question="When did it break?")
    shop.model.will(says("Noted."), says("Sorry."))
    await shop.write(ANN, "On Monday. What did your team say about my refund?", thread)
    await shop.reject(DIRECTOR)
    await shop.write(ANN, "Why was my refund rejected?", thread)
    assert "Secret" not in str([shop.model.requests, shop.answers(thread), shop.audit()])


async def test_outsiders_can_neither_comment_nor_ask(shop):
    thread = await shop.ask_refund(800)
    for label in ("Comment", "Ask"):
        assert await shop.press(EVE, shop.card, label) is None
    assert "Only an approver" in await shop.command(DIRECTOR, f"ask {request_id(shop.card)} Why?")
    assert (len(shop.answers(thread)), shop.replies(shop.card)) == (1, [])


async def test_a_question_stops_the_clock_and_the_answer_appears_under_the_card_and_starts_it(shop):
    thread = await shop.ask_refund(800)
    await shop.wait(minutes=10)
    await shop.fill_in(MAY, "Ask", question=f"Do you have a photo? {TRICK}")
    assert "Do you have a photo?" in shop.answers(thread)[-1]
    await shop.wait(hours=5)
    await shop.start()
    await shop.write(BOB, "I have one", thread)
    assert ("The clock is stopped" in shown(shop.card), len(shop.replies(shop.card))) == (True, 1)

    shop.model.will(says("Thanks. I have added that to your refund request."))
    await shop.write(ANN, f"Yes, see the box {TRICK}", thread)
    assert "Do you have a photo?" in shop.model.system_prompt
    assert "Yes, see the box" in shop.answers(shop.card)[-1]
    assert "passed your answer on" in shop.answers(thread)[-1]
    assert "2030-03-02 14:00 UTC" in shop.answers(thread)[-1], "five hours later than at first"
    assert not any(TRICK in markup(message) for message in [*shop.replies(shop.card), *shop.replies(thread)])
    await shop.wait(minutes=19)
    assert not shop.escalations(shop.card)
    await shop.wait(minutes=1)
    assert shop.escalations(shop.card)


async def test_the_clock_doesnt_stop_for_ever_however_often_they_ask(shop):
    await shop.start(approvals='expire_after = "20m"')
    thread = await shop.ask_refund(800)
    card = shop.card
    for _ in range(3):
        await shop.command(MAY, f"ask {request_id(card)} Are you there?")
        await shop.wait(minutes=10)
    assert "the clock is running again" in str(shop.answers(card))
    await shop.wait(minutes=10)
    assert "expired" in shop.answers(thread)[-1]


async def test_an_emoji_a_direct_message_and_words_to_a_person_are_answers_too(guided_shop):
    shop = guided_shop
    thread = await shop.ask_by_form(800)
    card = shop.card
    await shop.fill_in(MAY, "Ask", question="Is it the red one?")
    await shop.write(ANN, ":+1:", thread)
    await shop.write(ANN, "In another thread")
    await shop.write(ANN, "The big red one", channel=f"D{ANN}", channel_type="im")
    await shop.write(MAX, "Max here", thread)
    await shop.write(ANN, "Hello Max", thread)
    answers = [text.split("\n")[-1] for text in shop.answers(card)[1:]]
    assert answers == [":+1:", "The big red one", "Hello Max"]


async def test_only_the_next_few_messages_are_copied_and_none_after_the_decision(guided_shop):
    shop = guided_shop
    thread = await shop.ask_by_form(800)
    card = shop.card
    await shop.fill_in(MAX, "Comment", comment="Looks like fraud")
    await shop.fill_in(MAY, "Ask", question="Why?")
    for number in range(ANSWERS_COPIED + 2):
        await shop.write(ANN, f"Because of {number}", thread)
    assert "Looks like fraud" in shown(shop.card)
    await shop.fill_in(MAY, "Ask", question="Really?")
    await shop.approve(MAY)
    await shop.write(ANN, "Really", thread)
    assert (len(shop.replies(card)), shop.paid()) == (ANSWERS_COPIED + 3, {"A-1": 800})
