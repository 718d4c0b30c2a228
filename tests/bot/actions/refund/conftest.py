from tests.bot.cli.conftest import cli  # noqa: F401
