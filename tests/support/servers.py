"""The test's side of `mcp_server.py`."""

import asyncio
import json
import os
import signal
import socket
import sys
from contextlib import asynccontextmanager
from pathlib import Path

from tests.support.shop import until

SCRIPT = Path(__file__).with_name("mcp_server.py")


class OverStdio:
    """The bot starts it."""

    files = {".env": "SHOP_TOKEN=open-sesame\n"}

    def __init__(self, folder):
        self.folder = folder
        (folder / ".env").write_text(self.files[".env"])
        self.config = f"[mcp.shop]\ncommand = 'python'\nargs = ['{SCRIPT}']\nenv = {{ TOKEN = '${{SHOP_TOKEN}}' }}\n"

    def _lines(self, name):
        path = self.folder / name
        return list(map(json.loads, path.read_text().splitlines())) if path.exists() else []

    @property
    def effects(self):
        return self._lines("books")

    @property
    def starts(self):
        return self._lines("starts")

    def will(self, trouble):
        (self.folder / "next").write_text(trouble)

    async def start(self):
        pass

    async def kill(self):
        os.kill(self.starts[-1]["pid"], signal.SIGKILL)


class OverHttp(OverStdio):
    process = None

    def __init__(self, folder):
        super().__init__(folder)
        with socket.create_server(("127.0.0.1", 0)) as free:
            self.port = free.getsockname()[1]
        headers = "headers = { Authorization = 'Bearer ${SHOP_TOKEN}' }"
        self.config = f"[mcp.shop]\nurl = 'http://127.0.0.1:{self.port}/mcp'\n{headers}\n"

    def _is_listening(self):
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", self.port)) == 0

    async def start(self):
        await self.kill()
        self.process = await asyncio.create_subprocess_exec(sys.executable, SCRIPT, str(self.port), cwd=self.folder)
        await until(self._is_listening)

    async def kill(self):
        if self.process and self.process.returncode is None:
            self.process.kill()
            await self.process.wait()


@asynccontextmanager
async def over_http(folder):
    server = OverHttp(folder)
    try:
        await server.start()
        yield server
    finally:
        await server.kill()
