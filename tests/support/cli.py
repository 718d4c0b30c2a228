"""Fixtures for commands that talk to Slack or the model, while the bot itself isn't running."""

import asyncio

import pytest
from click.testing import CliRunner

from bot.cli.main import signoff


@pytest.fixture
def shop(closed_shop):
    return closed_shop


@pytest.fixture
def cli(shop):
    """It runs beside the event loop, on which Slack and the model answer."""

    async def run(*arguments, typed=()):
        text = "".join(f"{line}\n" for line in typed)
        return await asyncio.to_thread(
            CliRunner().invoke, signoff, arguments, text, shop.environment, catch_exceptions=False
        )

    return run
