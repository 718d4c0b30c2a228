import pytest
from hypothesis import given
from hypothesis import strategies as st

from bot.base.notifications import in_pieces
from bot.base.typed_text import as_typed
from bot.sandbox.slack.workspace import BOT
from bot.slack.render.text import escape
from tests.support.model import calls, refunds, says
from tests.support.shop import ANN, MAY
from tests.support.slack import markup, shown, text_objects

TRICKS = "<!channel> <@UBOSS> @here <https://evil.test|your bank> https://evil.test"


async def test_nobodys_words_become_a_mention_a_link_or_a_preview(shop):
    shop.import_orders("A-1,ann@example.com,3000.00,USD,<!channel>")
    shop.model.will(says(TRICKS), refunds("A-1", 800, TRICKS), calls("create_ticket", summary=TRICKS, priority="high"))
    thread = await shop.write(ANN, "Where is A-1?")
    await shop.write(ANN, f"Refund it {escape(TRICKS)}", thread)
    await shop.reject(MAY, TRICKS)
    await shop.write(ANN, "A complaint", thread)

    posts = [message for message in shop.workspace.messages if message.user == BOT]
    assert sum(TRICKS in shown(post) for post in posts) == 5
    for post in posts:
        assert not any(token in markup(post) for token in ("<!channel", "<@UBOSS", "<https://evil"))
        assert all(text["verbatim"] for text in text_objects(post.body["blocks"]) if text["type"] == "mrkdwn")
        assert (post.body["unfurl_links"], post.body["unfurl_media"]) == (False, False)


async def test_a_long_answer_arrives_whole_and_in_order(shop):
    words = [f"<{n}&" for n in range(5000)]
    shop.model.will(says(" ".join(words)))
    thread = await shop.write(ANN, "It crashes")
    assert " ".join(shop.answers(thread)).split() == words


async def test_a_card_fits_whatever_is_written(shop):
    shop.model.will(refunds("A-1", 800, "<&" * 20_000))
    await shop.write(ANN, "Refund A-1 " + "&amp;" * 7000)
    await shop.reject(MAY, "<" * 1000)
    assert not shop.open_cards


@given(st.text("a <&\n", max_size=30), st.integers(1, 700))
def test_splitting_loses_nothing_but_spacing(piece, times):
    parts = [part.text for part in in_pieces(piece * times)]
    assert all(part.strip() and len(part) <= 3000 for part in parts)
    assert "".join("".join(parts).split()) == "".join((piece * times).split())


@pytest.mark.parametrize(
    ("sent", "typed"),
    [
        ("<@UBOT> 1 &lt; 2 &amp;amp; 3", "@Signoff 1 < 2 &amp; 3"),
        ("<mailto:a@b.test|a@b.test> <http://b.test|b.test> <http://c.test>", "a@b.test b.test http://c.test"),
        ("<http://evil.test|my bank>", "my bank (http://evil.test)"),
        ("<#C1|help> <!here> <tel:5551234|5551234>", "#help @here 5551234"),
    ],
)
def test_slacks_markup_is_unwrapped(sent, typed):
    assert as_typed(sent, BOT) == typed
