import os
import re
import subprocess

import pytest

from tests.support.process import SIGNOFF


@pytest.mark.parametrize(
    "command",
    [
        *("--help", "manifest", "messages", "orders import orders.csv", "orders list", "tickets list", "refunds list"),
        *(
            "refunds export",
            "audit",
            "audit verify",
            "ledger",
            "report 2030",
            "backup copy",
            "forget UANN --yes",
            "policy rehearse signoff.toml",
        ),
    ],
)
async def test_a_command_that_needs_no_graph_imports_none(shop, command):
    await shop.stop()
    environment = os.environ | shop.environment | {"PYTHONPROFILEIMPORTTIME": "1"}
    done = subprocess.run([SIGNOFF, *command.split()], cwd=shop.folder, env=environment, capture_output=True, text=True)
    imported = set(re.findall(r"\| +(\w+)$", done.stderr, re.MULTILINE))
    assert (done.returncode, "click" in imported) == (0, True)
    assert not imported & {"langgraph", "langchain_core", "openai"}
