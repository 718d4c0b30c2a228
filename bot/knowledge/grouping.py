"""Putting together the texts that say the same."""

from collections.abc import Sequence

from bot.knowledge.embeddings import Embedder
from bot.knowledge.words import spelling

SAME_MEANING = 0.7
"""A cosine similarity."""
CHARACTERS_COMPARED = 120


def alike(texts: Sequence[str], embedder: Embedder | None) -> list[list[int]]:
    """Group the places of texts that have the same words or, by the embedder, the meaning of a group's first text."""
    by_spelling: dict[str, list[int]] = {}
    for place, text in enumerate(texts):
        by_spelling.setdefault(spelling(text), []).append(place)
    if embedder is None:
        return list(by_spelling.values())

    readable = [spelt for spelt in by_spelling if embedder.can_read(spelt)]
    vectors = embedder.embed([spelt[:CHARACTERS_COMPARED] for spelt in readable])
    firsts: list[int] = []
    for row, similarities in enumerate(vectors @ vectors.T):
        nearest = max(firsts, key=similarities.__getitem__, default=None)
        if nearest is not None and similarities[nearest] >= SAME_MEANING:
            by_spelling[readable[nearest]] += by_spelling.pop(readable[row])
        else:
            firsts.append(row)
    return list(by_spelling.values())
