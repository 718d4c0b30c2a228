import os

import pytest
import structlog
from hypothesis import settings

pytest.register_assert_rewrite("tests.support")

from tests.support.embeddings import embedder  # noqa: E402, F401
from tests.support.shop import open_shop  # noqa: E402

# By default it draws each traceback with its local variables, which takes seconds.
structlog.configure([structlog.dev.ConsoleRenderer(colors=False, exception_formatter=structlog.dev.plain_traceback)])

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def no_real_services(monkeypatch, tmp_path):
    """Whatever the developer's environment and .env hold, a test reaches only its own folder and servers."""
    monkeypatch.chdir(tmp_path)
    for name in list(os.environ):
        if name.startswith(("SLACK_", "OPENAI_", "LANGSMITH_", "LANGCHAIN_", "DATABASE_")) or "PROXY" in name.upper():
            monkeypatch.delenv(name)


@pytest.fixture
async def closed_shop(tmp_path):
    async with open_shop(tmp_path) as shop:
        yield shop


@pytest.fixture
async def guided_shop(closed_shop):
    del closed_shop.environment["OPENAI_MODEL"]
    await closed_shop.start()
    return closed_shop


@pytest.fixture
async def shop(closed_shop):
    await closed_shop.start()
    return closed_shop
