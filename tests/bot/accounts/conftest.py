from tests.support.accounts import shop  # noqa: F401
from tests.support.cli import cli  # noqa: F401
