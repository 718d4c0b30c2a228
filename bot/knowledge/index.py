"""Which passages are relevant to a question, and in what order."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import TYPE_CHECKING

from bot.knowledge.articles import Passage
from bot.knowledge.word_index import WordIndex, WordMatch
from bot.knowledge.words import spelling, words

if TYPE_CHECKING:
    from bot.knowledge.meaning_index import MeaningIndex, MeaningMatch

MOST_QUESTION_CHARACTERS = 600
MOST_CHARACTERS_EMBEDDED = 260
CANDIDATES = 50
NO_WORDS = WordMatch(rank=0, coverage=0)

# By words alone, a passage needs this much of the question.
LEAST_COVERAGE = 0.35
# Where there is a meaning to go by, words overrule it only with this much, as for an error code.
SURE_COVERAGE = 0.7
LEAST_SIMILARITY = 0.42
# The more passages there are, the nearer one comes to any question by chance.
USUAL_PASSAGES = 100
COVERAGE_FOR_TEN_TIMES_MORE = 0.08
SIMILARITY_FOR_TEN_TIMES_MORE = 0.05
COVERAGE_AS_SIMILARITY = 0.3
WORDS_IN_RANK = 0.1


@dataclass(frozen=True)
class Index:
    passages: list[Passage]
    by_title: dict[str, int]
    by_words: WordIndex
    by_meaning: MeaningIndex | None = None

    @classmethod
    def of(cls, passages: list[Passage]) -> Index:
        by_title: dict[str, int] = {}
        for row, passage in enumerate(passages):
            by_title.setdefault(spelling(passage.title.rpartition(" › ")[2]), row)
        return cls(passages, by_title, WordIndex(passages))

    def search(self, question: str, most: int) -> list[Passage]:
        question = _shortened(question, MOST_QUESTION_CHARACTERS)
        rows = self._relevant_rows(question) if words(question) else []
        # A title asked word for word comes first, even one with nothing to search for, such as "Who are you?".
        if (asked := spelling(question)) and asked in self.by_title:
            rows.insert(0, self.by_title[asked])
        sections: dict[tuple[str, str], Passage] = {}
        for passage in map(self.passages.__getitem__, rows):
            sections.setdefault((passage.id, passage.title), passage)
        return list(sections.values())[:most]

    def _relevant_rows(self, question: str) -> list[int]:
        by_words = self.by_words.search(question, CANDIDATES)
        gist = _shortened(question, MOST_CHARACTERS_EMBEDDED)
        by_meaning = self.by_meaning.search(gist, CANDIDATES, also=by_words) if self.by_meaning else {}
        ranks = {}
        for row in sorted(by_words.keys() | by_meaning.keys()):
            wording, meaning = by_words.get(row, NO_WORDS), by_meaning.get(row)
            if self._is_relevant(wording, meaning):
                ranks[row] = _rank(wording, meaning)
        return sorted(ranks, key=lambda row: -ranks[row])

    def _is_relevant(self, wording: WordMatch, meaning: MeaningMatch | None) -> bool:
        tenfolds = math.log10(max(len(self.passages) / USUAL_PASSAGES, 1))
        if meaning is None:
            return wording.coverage >= LEAST_COVERAGE + COVERAGE_FOR_TEN_TIMES_MORE * tenfolds
        least = LEAST_SIMILARITY + SIMILARITY_FOR_TEN_TIMES_MORE * tenfolds
        similarity = meaning.similarity + COVERAGE_AS_SIMILARITY * wording.coverage
        return similarity >= least or wording.coverage >= SURE_COVERAGE


def _rank(wording: WordMatch, meaning: MeaningMatch | None) -> float:
    if meaning is None:
        return (wording.rank + wording.coverage) / 2
    return meaning.rank + WORDS_IN_RANK * wording.rank


def _shortened(question: str, most: int) -> str:
    """Cut the middle out of a long message, since the question comes before or after what was pasted."""
    if len(question) <= most:
        return question
    half = most // 2
    return f"{question[:half]}\n{question[-half:]}"
