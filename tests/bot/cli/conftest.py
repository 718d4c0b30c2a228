import json

import pytest
from click.testing import CliRunner

from bot.cli.main import signoff


@pytest.fixture
def cli():
    def run(*arguments, fails=False):
        result = CliRunner().invoke(signoff, arguments, catch_exceptions=False)
        assert result.exit_code == int(fails), result.output
        return json.loads(result.stdout) if "--json" in arguments and not fails else result.output

    return run
