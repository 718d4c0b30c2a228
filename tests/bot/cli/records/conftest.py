from tests.support.cli import cli, shop  # noqa: F401
