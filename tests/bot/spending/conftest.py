import pytest

from tests.support.cli import cli  # noqa: F401
from tests.support.credits import SMALL_ONES_FREED


@pytest.fixture
async def shop(closed_shop, credited):
    await closed_shop.start(tables=SMALL_ONES_FREED)
    return closed_shop
