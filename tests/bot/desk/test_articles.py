import pytest

from bot.runtime import resources
from tests.support.embeddings import MODEL
from tests.support.model import hands_to, routes, says
from tests.support.shop import ADMIN, ANN, BOB, MAY, until
from tests.support.slack import buttons, markup, shown

KNOWLEDGE = '[knowledge]\npath = "articles"'
HOURS, CARDS = "What are your opening hours?", "What is your privacy policy on gift vouchers?"


@pytest.fixture
async def shop(closed_shop):
    (folder := closed_shop.folder / "articles").mkdir()
    (folder / "hours.md").write_text("# Opening hours\n\nWe are open from nine to five <!channel>.")
    (folder / "faq.csv").write_text(
        "question,answer,link\nWhy does the app crash?,Clear its cache.,https://shop.test/a?b&c"
    )
    await closed_shop.start(tables=KNOWLEDGE)
    return closed_shop


@pytest.fixture
async def guided(shop):
    shop.environment["OPENAI_MODEL"] = ""
    await shop.start(tables=KNOWLEDGE)
    return shop


async def test_an_agent_has_the_passages_before_its_first_call_and_the_source_is_named(shop):
    shop.model.will(says("Nine to five."), says("Clear the cache."), says("Restart."))
    [answer] = shop.answers(await shop.write(ANN, HOURS))
    assert ("nine to five" in shop.model.system_prompt, "Clear its cache" in shop.model.system_prompt) == (True, False)
    assert answer.endswith("From our help articles: Opening hours")

    thread = await shop.write(ANN, "The app crashes")
    assert "<https://shop.test/a?b&amp;c|Why does the app crash?>" in markup(shop.replies(thread)[0])
    await shop.write(ANN, "And then?", thread)
    assert "Clear its cache" in shop.model.system_prompt


async def test_so_has_one_that_is_handed_the_thread_but_not_the_order_agent(shop):
    shop.model.will(hands_to("faq"), says("Nine to five."))
    await shop.write(ANN, "A-1: when are you open, what hours?")
    assert ["nine to five" in request["messages"][0]["content"] for request in shop.model.requests] == [False, True]


async def test_with_nothing_relevant_it_says_so_offers_a_person_and_lists_the_gap(shop):
    shop.model.will(says("I don't know."), says("I don't know."), routes("faq"), says("Hello!"))
    thread = await shop.write(ANN, CARDS)
    await shop.write(BOB, CARDS.upper().rstrip("?"))
    assert shop.answers(await shop.write(ANN, "Hello")) == ["Hello!"]
    assert "found nothing" in shop.answers(thread)[0]
    assert (await shop.command(MAY, "gaps")).lower().rstrip("?").splitlines()[1:] == [f"2 × {CARDS.lower()[:-1]}"]

    assert "gap): 33%" in await shop.command(MAY, "stats")

    await shop.choose(ANN, thread, "Talk to a person")
    assert CARDS in shown(shop.card)


async def test_a_follow_up_or_a_vips_question_about_an_order_is_no_gap(shop):
    shop.model.otherwise = says("I see.")
    thread = await shop.write(ANN, "The app crashes")
    for text in ("And then?", "I did that and nothing changed"):
        await shop.write(ANN, text, thread)
    await shop.command(ADMIN, f"tier <@{ANN}> vip")
    for text in ("Has A-1 left yet?", "Where is my parcel now?"):
        await shop.write(ANN, text)
    assert "No question" in await shop.command(MAY, "gaps")


async def test_guided_mode_quotes_the_passage_as_text(guided):
    [answer] = guided.replies(await guided.write(ANN, HOURS))
    assert ("We are open from nine to five" in shown(answer), "<!channel>" in markup(answer)) == (True, False)
    [answer] = guided.replies(await guided.write(ANN, CARDS))
    assert ("found nothing" in shown(answer), len(buttons(answer))) == (True, 4)


async def test_a_change_is_picked_up_and_a_bad_one_is_reported(guided, monkeypatch):
    shop, folder = guided, guided.folder / "articles"
    monkeypatch.setattr(resources, "LOOK_SECONDS", 0.01)
    await shop.start(tables=KNOWLEDGE)
    (folder / "hours.md").write_text("# Opening hours\n\nWe never close.")
    await until(lambda: "never close" in str(shop.bot.resources.parts.library.search(HOURS)))
    (folder / "bad.md").write_bytes(b"# Caf\xe9")
    [alert] = await until(lambda: shop.posts(f"D{ADMIN}"))
    assert "bad.md" in shown(alert)
    assert "We never close" in shop.answers(await shop.write(ANN, HOURS))[0]
    await shop.start(tables=KNOWLEDGE)
    assert "We never close" in shop.answers(await shop.write(BOB, HOURS))[0]


async def test_articles_and_the_embedding_model_can_be_turned_on_without_a_restart(guided, embedder):
    shop, question = guided, "When do you shut in the evening?"
    await shop.start()
    await shop.edit(tables=KNOWLEDGE)
    assert "nine to five" in shop.answers(await shop.write(ANN, HOURS))[0]
    assert "nine to five" not in shop.answers(await shop.write(ANN, question))[0]
    await shop.edit(tables=f'{KNOWLEDGE}\n[embeddings]\nmodel = "{MODEL}"')
    await until(lambda: shop.bot.resources.parts.library.search(question))
    assert "nine to five" in shop.answers(await shop.write(ANN, question))[0]
