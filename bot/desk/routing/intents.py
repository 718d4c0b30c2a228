"""Telling what a message wants from the examples that are nearest to it, for guided mode."""

from __future__ import annotations

import re
import tomllib
import unicodedata
from collections.abc import Collection
from importlib.resources import files
from typing import TYPE_CHECKING

from bot.knowledge.embeddings import Embedder
from graphs.desk.intents import Guess, Intent

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

LIKELY, SURE = 0.27, 0.6
"""An intent's own examples score about 1. A message that is unlike all examples scores near 0 for each."""
SMOOTHING = 0.2

ORDER_NUMBER = re.compile(r"(?:\border )?(?:#\w{0,9}\d+|\b[a-z]{1,5}(?:-\d+|\d{4,})|\b\d{5,})|\border \d+", re.I | re.A)
AMOUNT = re.compile(r"[$€£¥]\d[\d,.]*|\b(?<!order )\d[\d,.]+(?: dollars| euros| pounds|(?=[.!?]|$| back))", re.I | re.A)
CHARACTERS_READ = 600


class Intents:
    """A reader of intents. Every call blocks while the embedding model runs, and threads may share one."""

    def __init__(self, embedder: Embedder) -> None:
        import numpy as np  # it comes with the embedding model, which is an extra

        examples = tomllib.loads(files("bot.desk.routing").joinpath("intents.toml").read_text(encoding="utf-8"))
        readable = [(intent, text) for intent, texts in examples.items() for text in texts if embedder.can_read(text)]
        self._embedder, self._vectors = embedder, embedder.embed([text for _, text in readable])
        # Kernel ridge regression: a vote by nearness, in which examples that are alike share one vote between them.
        nearness = self._nearness(self._vectors) + SMOOTHING * np.eye(len(readable))
        belongs = np.array([[intent == its for its, _ in readable] for intent in examples], dtype=float)
        self._votes = dict(zip(examples, np.linalg.solve(nearness, belongs.T).T, strict=True))

    def read(self, text: str, possible: Collection[Intent]) -> Guess | None:
        """Return the likeliest of the possible intents, or None if no example is near or the script is unknown."""
        text = unicodedata.normalize("NFKC", text[:CHARACTERS_READ])
        if not self._embedder.can_read(text):
            return None
        [nearness] = self._nearness(self._embedder.embed([AMOUNT.sub("$50", ORDER_NUMBER.sub("order 1234", text))]))
        score, intent = max((float(nearness @ self._votes[intent]), intent) for intent in possible)
        return Guess(intent, is_sure=score >= SURE) if score >= LIKELY else None

    def _nearness(self, vectors: NDArray[np.float32]) -> NDArray[np.float32]:
        """Return each vector's similarity to each example, squared so that only the near ones count."""
        similarity: NDArray[np.float32] = (vectors @ self._vectors.T).clip(0) ** 2
        return similarity
