import os
import sys
import textwrap

import mcp.client.stdio  # noqa: F401 (it keeps the sys.stderr of its first import, which must be a real file)
import pytest
import structlog
from hypothesis import settings

pytest.register_assert_rewrite("tests.support")

from tests.support import credits  # noqa: E402
from tests.support.embeddings import embedder  # noqa: E402, F401
from tests.support.postgres import scratch_database  # noqa: E402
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
        if (
            name.startswith(("SLACK_", "SIGNOFF_MODEL", "LANGSMITH_", "LANGCHAIN_", "DATABASE_", "STRIPE_"))
            or name.startswith(("OPENAI_", "ANTHROPIC_", "GOOGLE_", "GEMINI_", "OLLAMA_", "AWS_"))
            or "PROXY" in name.upper()
        ):
            monkeypatch.delenv(name)


@pytest.fixture
def module(monkeypatch, tmp_path):
    """Saves a team's own Python beside signoff.toml."""
    monkeypatch.setattr(sys, "path", list(sys.path))
    names = set()

    def save(name, source):
        names.update([name] if name not in sys.modules else [])
        (tmp_path / f"{name}.py").write_text(textwrap.dedent(source))

    yield save
    for name in names:
        sys.modules.pop(name, None)


@pytest.fixture
def credited():
    """What the team's own money tools have paid."""
    credits.given.clear()
    credits.answers.clear()
    return credits.given


@pytest.fixture
def database_url(request, tmp_path):
    if getattr(request, "param", "sqlite") == "postgres":
        with scratch_database() as url:
            yield url
    else:
        yield f"sqlite:///{tmp_path}/data/signoff.db"


@pytest.fixture
async def closed_shop(tmp_path, database_url):
    async with open_shop(tmp_path, database_url=database_url) as shop:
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
