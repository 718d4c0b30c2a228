"""Search by meaning. This module needs numpy, so it is imported only when there is an embedder."""

from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from bot.knowledge.articles import Content, Passage
from bot.knowledge.embeddings import Embedder, Reading, unit
from bot.knowledge.words import heading, without, words

Vector = NDArray[np.float32]

# What all passages have in common, such as the product's name, says little about which is best.
SHARED_MEANING_REMOVED = 0.3
# Naming the same product is enough to make two texts this similar, so more is no sign of an answer.
SAME_SUBJECT = 0.4
TEXT_IN_FIT, HEADING_IN_FIT = 0.5, 0.3
# The multilingual model finds all texts more alike than the English one does.
LEAST_FIT, LEAST_MULTILINGUAL_FIT = 0.88, 1.05
READINGS_KEPT = 64


def embed(embedder: Embedder, passages: Sequence[Passage]) -> dict[Content, Vector | None]:
    """Embed each passage, or give None if unreadable. The heading counts for half, as questions resemble it."""
    readable = [passage for passage in passages if embedder.can_read(_whole(passage))]
    headings = embedder.embed([heading(passage.title) for passage in readable])
    wholes = embedder.embed([_whole(passage) for passage in readable])
    vectors = dict(zip(readable, unit(wholes + headings), strict=True))
    return {passage.content: vectors.get(passage) for passage in passages}


class MeaningIndex:
    def __init__(self, embedder: Embedder, vectors: Mapping[int, Vector]) -> None:
        """Index one or more vectors, each keyed by its passage's row."""
        self._embedder = embedder
        self._read = lru_cache(READINGS_KEPT)(embedder.read)
        self.least_fit = LEAST_MULTILINGUAL_FIT if embedder.is_multilingual else LEAST_FIT
        self._rows = list(vectors)
        self._place_of = {row: place for place, row in enumerate(vectors)}
        self._vectors = np.stack(list(vectors.values()))
        self._shared = self._vectors.mean(axis=0) * SHARED_MEANING_REMOVED

    def search(self, question: str, most: int, also: Iterable[int]) -> dict[int, float]:
        """Return the similarity of the rows nearest to the question, and of those of `also` that have a vector."""
        if not self._embedder.can_read(question):
            return {}
        asked = self._read(question).vector
        # Unlike @, this stays on one thread, and so doesn't wait for a pool on a busy machine.
        nearest = np.argsort(-np.einsum("pw,w->p", self._vectors, asked))[:most].tolist()
        places = list({*nearest, *(self._place_of[row] for row in also if row in self._place_of)})
        similarities = self._similarities(asked, places)
        return {self._rows[place]: similarity for place, similarity in zip(places, similarities, strict=True)}

    def fit(self, question: str, row: int, passage: Passage) -> float:
        """Score how well a passage answers a question. It runs the model on the passage, so it is for the best only.

        "What does the kettle cost?" is very similar to "How do I descale the kettle?". What tells them apart is that
        "cost" and "descale" have nothing like them on the other side, so the score adds up the subject, the question's
        worst matched word, and how near the question is to the text and to the words that only the heading has.
        """
        asked, title, text = self._read(question), self._read(passage.title), self._read(passage.text)
        rest_of_heading = self._read(without(heading(passage.title), words(question)))
        return float(
            min(self._similarities(asked.vector, [self._place_of[row]])[0], SAME_SUBJECT)
            + _weakest_match(asked, np.concatenate([title.token_vectors, text.token_vectors]))
            + asked.vector @ (TEXT_IN_FIT * text.vector + HEADING_IN_FIT * rest_of_heading.vector)
        )

    def _similarities(self, asked: Vector, places: list[int]) -> list[float]:
        return list(map(float, unit(self._vectors[places] - self._shared) @ unit(asked - self._shared)))


def _weakest_match(text: Reading, others: Vector) -> float:
    """Match each telling token of a text with the nearest of some others, and return the lowest similarity."""
    telling = [place for place, token in enumerate(text.tokens) if words(token)]
    vectors = text.token_vectors[telling] if telling else text.token_vectors
    return float(np.einsum("tw,ow->to", vectors, others).max(axis=1).min())


def _whole(passage: Passage) -> str:
    return f"{passage.title}\n{passage.text}"
