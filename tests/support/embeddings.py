"""The real embedding model, loaded once for the tests that need it."""

import pytest

from bot.embeddings import Embedder
from bot.errors import SignoffError

MODEL = "sentence-transformers/all-MiniLM-L6-v2"


@pytest.fixture(scope="session")
def embedder():
    try:
        return Embedder(MODEL)
    except SignoffError as error:
        pytest.skip(str(error))
