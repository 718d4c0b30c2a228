"""Customers' own words, with the embedding model and no chat model."""

import pytest

from tests.support.embeddings import MODEL
from tests.support.shop import ANN, MAY
from tests.support.slack import button, fields

TABLES = f'[knowledge]\npath = "articles"\n[embeddings]\nmodel = "{MODEL}"'
ARTICLES = {
    "delivery": "# How long does delivery take?\n\nThree days.",
    "returns": "# What is your returns policy?\n\nYou have a month to send it back for a refund.",
    "kettle": "# How do I descale the kettle?\n\nBoil vinegar in it.",
}


@pytest.fixture
async def shop(closed_shop, embedder, monkeypatch):
    monkeypatch.setattr("bot.runtime.resources.Embedder", lambda model: embedder)
    (folder := closed_shop.folder / "articles").mkdir()
    for name, text in ARTICLES.items():
        (folder / f"{name}.md").write_text(text)
    del closed_shop.environment["OPENAI_MODEL"]
    await closed_shop.start(tables=TABLES)
    await closed_shop.bot.resources.warm.wait()
    return closed_shop


async def told(shop, text, thread=None):
    return shop.answers(await shop.write(ANN, text, thread))[-1]


async def test_a_question_gets_its_article_even_in_a_thread_about_an_order(shop):
    thread = await shop.write(ANN, "Where is A-1?")
    assert "a month" in await told(shop, "What are the rules if I return my order?", thread)
    assert "Three days" in await told(shop, "how quick is your delivery", thread)
    assert "ZX-111" in await told(shop, "and has mine left the warehouse yet?", thread)


async def test_a_complaint_or_a_refund_request_gets_its_form_and_no_article(shop):
    complaint = await told(shop, "the kettle is rubbish and nobody answers my emails")
    assert complaint.startswith("I'm sorry to hear that")
    assert "vinegar" not in await told(shop, "The kettle arrived broken")
    assert (await told(shop, "I want $80 back for the kettle")).startswith("To ask for a refund")
    assert "No question" in await shop.command(MAY, "gaps")


async def test_a_question_that_no_article_answers_is_a_gap_and_not_a_list_of_orders(shop):
    thread = await shop.write(ANN, "Can I pay for my order by cheque?")
    assert "found nothing" in shop.answers(thread)[0]
    assert not shop.whispers(ANN)
    assert "asked a person" in await told(shop, "that would be lovely", thread)


async def test_what_is_said_of_a_waiting_request_is_understood(shop):
    thread = await shop.ask_by_form(800)
    assert "You can expect an answer" in await told(shop, "When will I hear?", thread)

    await shop.write(ANN, "I only need $600", thread)
    form = await shop.press(ANN, shop.menu(thread), "Change")
    assert fields(form)["amount"]["initial_value"] == "600.00"

    assert "Would you like to withdraw it?" in await told(shop, "I changed my mind", thread)
    assert button(shop.card, "Approve $800.00")
    assert "is withdrawn" in await told(shop, "yes", thread)
    assert not shop.open_cards


async def test_gaps_that_mean_the_same_are_listed_as_one(shop):
    for text in (
        "Do you sell gift cards?",
        "do you sell gift cards",
        "Can I buy a gift card?",
        "Are you hiring baristas?",
    ):
        await shop.write(ANN, text)
    _, first, second = (await shop.command(MAY, "gaps")).splitlines()
    assert first.startswith("3 × ")
    assert "gift card" in first
    assert second == "1 × Are you hiring baristas?"
