"""Which passages are relevant to a question, and in what order."""

from __future__ import annotations

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain
from typing import TYPE_CHECKING

from bot.knowledge.articles import Passage
from bot.knowledge.codes import codes, is_about_another, is_about_the_error
from bot.knowledge.word_index import WordIndex, WordMatch
from bot.knowledge.words import has_subject, heading, spelling

if TYPE_CHECKING:
    from bot.knowledge.meaning_index import MeaningIndex

MOST_QUESTION_CHARACTERS = 600
MOST_CHARACTERS_EMBEDDED = 260
CANDIDATES = 50
NO_WORDS = WordMatch(rank=0, coverage=0)
ASKING_CLAUSE = re.compile(r"[^.,!?。，！？\n]+[?？]")

# By words alone, a passage needs this much of the question.
LEAST_COVERAGE = 0.35
# The more passages there are, the nearer one comes to any question by chance.
USUAL_PASSAGES = 100
MORE_FOR_TEN_TIMES_THE_PASSAGES = 0.08
WORDS_IN_RANK = 0.15
# A passage is given after the best one only if it has this share of its rank.
RUNNER_UP_SHARE = 0.6


@dataclass(frozen=True)
class Candidate:
    row: int
    passage: Passage
    wording: WordMatch
    # There is none if the model is off, can't read the question or the passage, or hasn't yet embedded the passage.
    similarity: float | None

    @property
    def rank(self) -> float:
        if self.similarity is None:
            return (self.wording.rank + self.wording.coverage) / 2
        # Some passage always has the best wording, though it may share next to nothing with the question.
        return self.similarity + WORDS_IN_RANK * self.wording.rank * math.sqrt(self.wording.coverage)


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
            by_title.setdefault(spelling(heading(passage.title)), row)
        return cls(passages, by_title, WordIndex(passages))

    def search(self, question: str, most: int) -> list[Passage]:
        question = _shortened(question, MOST_QUESTION_CHARACTERS)
        found = self._relevant(question) if has_subject(question) else iter(())
        # A title asked word for word comes first, even one with nothing to search for, such as "Who are you?".
        if (asked := spelling(question)) and asked in self.by_title:
            found = chain([self.passages[self.by_title[asked]]], found)
        sections: dict[tuple[str, str], Passage] = {}
        while len(sections) < most and (passage := next(found, None)):
            sections.setdefault((passage.id, passage.title), passage)
        return list(sections.values())

    def _relevant(self, question: str) -> Iterator[Passage]:
        """Yield the best passage and those that come close to it, or none if even the best is no answer."""
        gist, asked = _shortened(question, MOST_CHARACTERS_EMBEDDED), codes(question)
        candidates = (each for each in self._candidates(question, gist) if not is_about_another(each.passage, asked))
        best = next(candidates, None)
        if best and (is_about_the_error(best.passage, asked) or self._answers(gist, best)):
            yield best.passage
            yield from (each.passage for each in candidates if each.rank >= RUNNER_UP_SHARE * best.rank)

    def _candidates(self, question: str, gist: str) -> list[Candidate]:
        by_words = self.by_words.search(question, CANDIDATES)
        by_meaning = self.by_meaning.search(gist, CANDIDATES, also=by_words) if self.by_meaning else {}
        covering = {row for row, match in by_words.items() if match.coverage >= LEAST_COVERAGE + self._chance}
        candidates = [
            Candidate(row, self.passages[row], by_words.get(row, NO_WORDS), by_meaning.get(row))
            for row in sorted(covering | by_meaning.keys())
        ]
        return sorted(candidates, key=lambda candidate: -candidate.rank)

    def _answers(self, gist: str, best: Candidate) -> bool:
        if self.by_meaning is None or best.similarity is None:
            return True
        # No passage matches every word of a customer's story, so the question in it is also judged alone.
        wordings = {gist, *(clause.strip() for clause in ASKING_CLAUSE.findall(gist)[-1:] if has_subject(clause))}
        least = self.by_meaning.least_fit + self._chance
        return any(self.by_meaning.fit(wording, best.row, best.passage) >= least for wording in wordings)

    @property
    def _chance(self) -> float:
        return MORE_FOR_TEN_TIMES_THE_PASSAGES * math.log10(max(len(self.passages) / USUAL_PASSAGES, 1))


def _shortened(question: str, most: int) -> str:
    """Cut the middle out of a long message, since the question comes before or after what was pasted."""
    if len(question) <= most:
        return question
    half = most // 2
    return f"{question[:half]}\n{question[-half:]}"
