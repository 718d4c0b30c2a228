import pytest

from bot.knowledge.library import Library
from tests.bot.knowledge.shop import ARTICLES, CHINESE, write

OTHERS = {
    "zh.csv": CHINESE,
    "about.csv": "question,answer\nWho are you?,A family firm.",
    "grinder.md": "# Grinder\n\n" + "Brush the burrs after grinding.\n\n" * 100,
}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return write(tmp_path_factory.mktemp("articles"), ARTICLES | OTHERS)


@pytest.fixture(scope="module")
def by_meaning(folder, embedder):
    library = Library(folder)
    library.refresh(embedder)
    return library


@pytest.fixture(params=["words", "meaning"])
def library(request, folder):
    if request.param == "meaning":
        return request.getfixturevalue("by_meaning")
    library = Library(folder)
    library.refresh()
    return library


@pytest.mark.parametrize(
    ("question", "title"),
    [
        ("Do you ship to Canada?", "Shipping › Countries"),
        ("I've forgotten my PASSWORD", "Reset your password"),
        ("ｅ４２", "Kettle care › Error E42"),
        (
            "Hi! I bought a jumper for my mum and she hates it. Can I exchange it for another size?",
            "Returns › Exchanges",
        ),
        ("who are you", "Who are you?"),
        ('warranty" OR * NOT(\ud83d', "Warranty"),
        ("退货运费谁出？", "如何申请退货？"),
        ("请问什么时候发货", "多久可以发货？"),
        ("能用支付宝付款吗", "支持哪些付款方式？"),
    ],
)
def test_the_right_passage_is_first(library, question, title):
    assert library.search(question)[0].title == title


@pytest.mark.parametrize(
    "question",
    [
        "",
        "👍",
        "Hello there, how are you?",
        "thanks!",
        "What time is it?",
        "It doesn't work",
        "Are you free tomorrow?",
        "Who is the president of France?",
        "你好",
        "今天天气怎么样",
        "怎么申请美国签证",
        "Какая сегодня погода?",
    ],
)
def test_nothing_is_found_for_small_talk_or_another_subject(library, question):
    assert library.search(question) == []


@pytest.mark.parametrize(
    ("question", "title"),
    [("When will I get my money back?", "Returns › Refunds"), ("I can't log in", "Reset your password")],
)
def test_meaning_finds_what_is_worded_differently(by_meaning, question, title):
    assert by_meaning.search(question)[0].title == title


@pytest.mark.parametrize("question", ["What does error E43 mean?", "kettle error 7", "Kettle shows F42"])
def test_another_code_does_not_get_the_article(library, question):
    assert "Kettle care › Error E42" not in [passage.title for passage in library.search(question)]


@pytest.mark.parametrize("question", ["What is the price of the kettle?", "Which colours does the kettle come in?"])
def test_naming_the_product_is_not_enough(by_meaning, question):
    assert by_meaning.search(question) == []


@pytest.mark.parametrize(
    ("question", "title"),
    [
        ("My aunt Edna is ninety on Sunday and adores jazz, so how soon would it arrive?", "Shipping › Delivery times"),
        ("I was making porridge for the twins and E42 came up.", "Kettle care › Error E42"),
    ],
)
def test_a_story_does_not_hide_the_question(by_meaning, question, title):
    assert by_meaning.search(question)[0].title == title


def test_passages_far_behind_the_best_are_left_out(by_meaning):
    assert [passage.id for passage in by_meaning.search("I forgot my password")] == ["account/password.md"]


def test_a_long_section_is_given_once(library):
    assert [passage.title for passage in library.search("brush the burrs")].count("Grinder") == 1


def test_no_more_is_given_than_was_asked_for(library):
    assert [len(library.search("shipping", most)) for most in (1, 2)] == [1, 2]


def test_a_question_is_found_after_a_long_paste(library):
    assert library.search("lorem ipsum " * 4000 + "\nWhat is error E42?")[0].title == "Kettle care › Error E42"
