"""Routing a message to where the examples most like it go, when one route clearly leads."""

import tomllib
from collections.abc import Mapping, Sequence
from importlib.resources import files
from statistics import fmean

from bot.knowledge.embeddings import Embedder

OFF_TOPIC = "none"

# Both are cosine similarities, chosen for all-MiniLM-L6-v2.
MIN_SIMILARITY = 0.45
MIN_LEAD = 0.08
MAX_NEIGHBOURS = 3
EXAMPLES_PER_NEIGHBOUR = 10


def shipped_examples() -> dict[str, list[str]]:
    return tomllib.loads(files("bot.desk.routing").joinpath("examples.toml").read_text(encoding="utf-8"))


class NearestExamples:
    """A router by nearest examples. Every call blocks while the embedding model runs, and threads may share one."""

    def __init__(self, embedder: Embedder, examples: Mapping[str, Sequence[str]]) -> None:
        self._embedder = embedder
        readable = {route: list(filter(embedder.can_read, texts)) for route, texts in examples.items()}
        self._vectors = {route: embedder.embed(texts) for route, texts in readable.items() if texts}

    def route(self, text: str) -> tuple[str, str] | None:
        """Return the route and the reason for it, or None if the message is off-topic or no route clearly leads."""
        if not self._vectors or not self._embedder.can_read(text):
            return None
        message = self._embedder.embed([text])[0]
        scores = {route: _score((vectors @ message).tolist()) for route, vectors in self._vectors.items()}
        best = max(scores, key=scores.__getitem__)
        similarity = scores.pop(best)
        lead = similarity - max(scores.values(), default=0)
        if best == OFF_TOPIC or similarity < MIN_SIMILARITY or lead < MIN_LEAD:
            return None
        return best, f"similarity {similarity:.2f}, {lead:.2f} ahead of the next route"


def _score(similarities: list[float]) -> float:
    """Score a route by the mean similarity of its nearest few examples, so that one stray example decides little.

    A route with few examples has only one for each kind of message, so it is judged by fewer.
    """
    neighbours = min(MAX_NEIGHBOURS, 1 + (len(similarities) - 1) // EXAMPLES_PER_NEIGHBOUR)
    return fmean(sorted(similarities)[-neighbours:])
