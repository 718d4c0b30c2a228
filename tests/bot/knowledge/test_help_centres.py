"""The search as a whole, on the model-written and model-labelled questions that it was tuned on."""

import csv
from pathlib import Path

import pytest

from bot.knowledge.library import Library

CENTRES = Path(__file__).parent / "help_centres"


@pytest.fixture(scope="module")
def results(embedder):
    """The id that each question should get, and the one that it got. Either is empty for none."""
    pairs = []
    for centre in ("bikes", "coffee", "garden"):
        library = Library(CENTRES / centre / "articles.csv")
        library.refresh(embedder)
        for row in csv.DictReader((CENTRES / centre / "tuning.csv").read_text(encoding="utf-8").splitlines()):
            pairs.append((row["id"], "".join(passage.id for passage in library.search(row["text"], 1))))
    return pairs


def test_most_covered_questions_get_their_article_first(results):
    right = [found == wanted for wanted, found in results if wanted]
    assert sum(right) >= 0.78 * len(right)


def test_few_uncovered_questions_get_any(results):
    answered = [bool(found) for wanted, found in results if not wanted]
    assert sum(answered) <= 0.1 * len(answered)
