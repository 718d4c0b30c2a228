import pytest

from bot.knowledge.embeddings import MULTILINGUAL_MODEL
from bot.knowledge.library import Library
from tests.bot.knowledge.shop import ARTICLES, CHINESE, write
from tests.support.embeddings import loaded


@pytest.fixture(scope="module")
def multilingual():
    return loaded(MULTILINGUAL_MODEL)


@pytest.fixture
def titles(multilingual, tmp_path):
    def search(articles, question):
        library = Library(write(tmp_path, articles))
        library.refresh(multilingual)
        return [passage.title for passage in library.search(question, 1)]

    return search


def test_only_the_multilingual_model_is_taken_for_one(embedder, multilingual):
    assert (embedder.is_multilingual, multilingual.is_multilingual) == (False, True)


def test_a_chinese_question_finds_a_chinese_answer_that_shares_no_word(titles):
    assert titles({"zh.csv": CHINESE}, "能刷信用卡吗") == ["支持哪些付款方式？"]


def test_a_chinese_question_finds_an_english_article(titles):
    assert titles(ARTICLES, "怎么重置密码") == ["Reset your password"]


@pytest.mark.parametrize("question", ["明天会下雨吗", "水壶多少钱", "错误代码E43"])
def test_an_uncovered_chinese_question_finds_nothing(titles, question):
    assert titles(ARTICLES, question) == []
