"""Search by meaning. This is the one module that needs numpy, so it is imported only when there is an embedder."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from bot.knowledge.articles import Content, Passage
from bot.knowledge.embeddings import Embedder

Vector = NDArray[np.float32]

# What all passages have in common, such as the product's name, says little about which is best.
SHARED_MEANING_REMOVED = 0.3


@dataclass(frozen=True)
class MeaningMatch:
    rank: float
    similarity: float


def embed(embedder: Embedder, passages: Sequence[Passage]) -> dict[Content, Vector | None]:
    """Embed each passage, or give None if unreadable. The title counts for half, as questions resemble titles."""
    readable = [passage for passage in passages if embedder.can_read(f"{passage.title} {passage.text}")]
    titles = embedder.embed([passage.title for passage in readable])
    wholes = embedder.embed([f"{passage.title}\n{passage.text}" for passage in readable])
    vectors = dict(zip(readable, _unit(titles + wholes), strict=True))
    return {passage.content: vectors.get(passage) for passage in passages}


class MeaningIndex:
    def __init__(self, embedder: Embedder, vectors: Mapping[int, Vector]) -> None:
        """Index one or more vectors, each keyed by its passage's row."""
        self._embedder = embedder
        self._rows = list(vectors)
        self._place_of = {row: place for place, row in enumerate(vectors)}
        self._vectors = np.stack(list(vectors.values()))
        self._shared = self._vectors.mean(axis=0) * SHARED_MEANING_REMOVED

    def search(self, question: str, most: int, also: Iterable[int]) -> dict[int, MeaningMatch]:
        """Score the rows nearest to the question, and those of `also` that have a vector."""
        if not self._embedder.can_read(question):
            return {}
        asked = self._embedder.embed([question])[0]
        # Unlike @, this stays on one thread, and so doesn't wait for a pool on a busy machine.
        similarities = np.einsum("pw,w->p", self._vectors, asked)
        nearest = np.argsort(-similarities)[:most].tolist()
        places = list({*nearest, *(self._place_of[row] for row in also if row in self._place_of)})
        ranks = _unit(self._vectors[places] - self._shared) @ _unit(asked - self._shared)
        return {
            self._rows[place]: MeaningMatch(float(rank), float(similarities[place]))
            for place, rank in zip(places, ranks, strict=True)
        }


def _unit(vectors: Vector) -> Vector:
    return np.asarray(vectors / np.linalg.norm(vectors, axis=-1, keepdims=True), dtype=np.float32)
