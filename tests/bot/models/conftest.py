import gc

import pytest

from tests.support.cli import cli, shop  # noqa: F401


@pytest.fixture(scope="module", autouse=True)
def out_of_later_collections():
    """The providers' clients leave so many objects that a collection would stall a later test past its timeouts."""
    yield
    gc.collect()
    gc.freeze()
