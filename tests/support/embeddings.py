"""The real embedding model, loaded once for the tests that need it."""

import pytest

from bot.base.errors import SignoffError
from bot.knowledge.embeddings import Embedder

MODEL = "sentence-transformers/all-MiniLM-L6-v2"


@pytest.fixture(scope="session")
def embedder():
    try:
        return Embedder(MODEL)
    except SignoffError as error:
        pytest.skip(str(error))
