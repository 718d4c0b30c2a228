"""Search by words, with SQLite's FTS5."""

import math
import re
import sqlite3
import threading
import weakref
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from bot.knowledge.articles import Passage
from bot.knowledge.words import JOINING_CHINESE, is_common, is_slight, is_unspaced, words

TITLE_RANK_WEIGHT = 5.0
MOST_WORDS_RANKED = 12
SLIGHT_WORD_WEIGHT = 0.3
# A word counts for less in a passage's text than in its title.
TEXT_SHARE = 0.7
# Chinese joins whole sentences with commas.
SENTENCE_END = re.compile(r"[.!?](?:\s|$)|[。！？，\n]")


@dataclass(frozen=True)
class WordMatch:
    # BM25, as a share of the best. It orders passages, but can't say whether even the best is any good.
    rank: float
    # How much of the question the passage has, from 0 to 1. This means the same in a library of any size.
    coverage: float


class WordIndex:
    def __init__(self, passages: Sequence[Passage]) -> None:
        self._size = len(passages)
        self._lock = threading.Lock()
        self._database = sqlite3.connect(":memory:", check_same_thread=False)
        # A search may still hold this index after the library has replaced it.
        weakref.finalize(self, self._database.close)
        with self._database:
            self._database.execute("CREATE VIRTUAL TABLE words USING fts5(title, text, content='', tokenize=porter)")
            self._database.executemany(
                "INSERT INTO words (rowid, title, text) VALUES (?, ?, ?)",
                (
                    (row, " ".join(words(passage.title)), " ".join(words(passage.text)))
                    for row, passage in enumerate(passages)
                ),
            )

    def search(self, question: str, most: int) -> dict[int, WordMatch]:
        """Return the best matches for the question, each keyed by its passage's row."""
        sentences = [words(sentence) for sentence in SENTENCE_END.split(question)]
        with self._lock:
            counts = {word: self._count(word) for word in {word for sentence in sentences for word in sentence}}
            known = sorted((word for word in counts if counts[word]), key=lambda word: (counts[word], word))
            scores = self._best(known[:MOST_WORDS_RANKED], most)
            shares = self._shares(known, scores)
        weights = {word: self._weight(word, count) for word, count in counts.items()}
        parts = [_without_fragments(sentence, counts) for sentence in sentences]
        # One sentence may hold the question and the rest be its story, but a single word is too little to go on.
        parts = [set().union(*parts), *(part for part in parts if len(part) > 1 and not all(map(is_slight, part)))]
        best = max(scores.values(), default=1)
        return {
            row: WordMatch(score / best, max(_coverage(part, shares[row], weights) for part in parts))
            for row, score in scores.items()
        }

    def _count(self, word: str) -> int:
        return int(self._database.execute("SELECT count(*) FROM words(?)", [f'"{word}"']).fetchone()[0])

    def _best(self, known: list[str], most: int) -> dict[int, float]:
        if not known:
            return {}
        query = "SELECT rowid, -bm25(words, ?, 1) AS score FROM words(?) ORDER BY score DESC, rowid LIMIT ?"
        any_word = " OR ".join(f'"{word}"' for word in known)
        return dict(self._database.execute(query, [TITLE_RANK_WEIGHT, any_word, most]))

    def _shares(self, known: list[str], rows: Iterable[int]) -> dict[int, dict[str, float]]:
        """Return, for each row, the words that it has and the share of its weight that each earns there."""
        shares: dict[int, dict[str, float]] = {row: {} for row in rows}
        # The plus makes SQLite run the match once, and not once for each row.
        query = f"SELECT rowid FROM words(?) WHERE +rowid IN ({','.join(map(str, shares))})"
        for word in known:
            for match, share in ((f'"{word}"', TEXT_SHARE), (f'title:"{word}"', 1.0)):
                for (row,) in self._database.execute(query, [match]):
                    shares[row][word] = share
        return shares

    def _weight(self, word: str, count: int) -> float:
        rarity = math.log(1 + (self._size + 1) / (count + 1))
        return rarity * SLIGHT_WORD_WEIGHT if is_slight(word) else rarity


def _without_fragments(sentence: list[str], counts: dict[str, int]) -> set[str]:
    """Drop each unknown pair of Chinese characters that only lies across two words, and so is no missing word."""

    def is_fragment(place: int, word: str) -> bool:
        if counts[word] or not is_unspaced(word):
            return False
        before, after = sentence[max(place - 1, 0)], sentence[min(place + 1, len(sentence) - 1)]
        overlaps = (counts[before] and before[-1] == word[0]) or (counts[after] and after[0] == word[-1])
        return bool(overlaps) or not JOINING_CHINESE.isdisjoint(word)

    return {word for place, word in enumerate(sentence) if not is_fragment(place, word)}


def _coverage(asked: set[str], shares: dict[str, float], weights: dict[str, float]) -> float:
    shared = asked & shares.keys()
    if all(map(is_common, shared)):
        return 0
    return math.fsum(weights[word] * shares[word] for word in shared) / math.fsum(weights[word] for word in asked)
