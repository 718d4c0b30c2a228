from tests.support.cli import cli, shop  # noqa: F401
from tests.support.help_site import site  # noqa: F401
