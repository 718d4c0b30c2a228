"""The `signoff` command as a process."""

import asyncio
import json
import os
import re
import socket
import sys
from contextlib import asynccontextmanager
from pathlib import Path

SIGNOFF = Path(os.environ.get("SIGNOFF_UNDER_TEST") or Path(sys.executable).with_name("signoff"))
"""CI sets the variable, to try the command that the wheel installs."""


@asynccontextmanager
async def demo(*options, **environment):
    """Gives the address that `signoff demo` prints."""
    process = await asyncio.create_subprocess_exec(
        SIGNOFF, "demo", *options, env=os.environ | environment, stdout=asyncio.subprocess.PIPE
    )
    try:
        first_line = await asyncio.wait_for(process.stdout.readline(), 60)
        yield re.search(r"http://127\.0\.0\.1:\d+/", first_line.decode())[0]
        process.terminate()
        assert await asyncio.wait_for(process.wait(), 30) == 0
    finally:
        if process.returncode is None:
            process.kill()
        await process.communicate()


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


@asynccontextmanager
async def signoff_run(shop, *options):
    """The process, which may not be connected yet."""
    environment = os.environ | shop.environment
    process = await asyncio.create_subprocess_exec(
        SIGNOFF, "run", *map(str, options), env=environment, stderr=asyncio.subprocess.PIPE
    )
    try:
        yield process
    finally:
        if process.returncode is None:
            process.kill()
        await process.communicate()


async def logged(process, event):
    """The next line of its log with this event."""
    async with asyncio.timeout(90):
        async for text in process.stderr:
            if (line := json.loads(text))["event"] == event:
                return line
    raise AssertionError(f"it ended without logging {event}")
