"""The real embedding models, each loaded once for the tests that need it."""

import pytest

from bot.base.errors import SignoffError
from bot.knowledge.embeddings import DEFAULT_MODEL, Embedder, download

MODEL = DEFAULT_MODEL


def loaded(model):
    """Skip the test if the model can't be downloaded. One that is there and won't load is a failure."""
    try:
        download(model)
    except SignoffError as error:
        pytest.skip(str(error))
    return Embedder(model)


@pytest.fixture(scope="session")
def embedder():
    return loaded(MODEL)
