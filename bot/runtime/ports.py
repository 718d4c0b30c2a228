"""The ports that `signoff run` may listen on. By default there is none."""

import os
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass

from aiohttp import web

from bot.errors import SignoffError


@dataclass(frozen=True)
class Ports:
    host: str = "127.0.0.1"
    http: int | None = None
    """For Slack's requests, instead of a socket."""
    health: int | None = None


NO_PORTS = Ports()


@asynccontextmanager
async def serving(
    app: web.Application, host: str, port: int, shutdown_seconds: float = 1, fix: str = ""
) -> AsyncIterator[int]:
    """Gives the port, which for 0 is any free one. `fix` follows the message if it can't be had."""
    server = web.AppRunner(app, shutdown_timeout=shutdown_seconds, access_log=None)
    await server.setup()
    try:
        try:
            await web.TCPSite(server, host, port).start()
        except OSError as error:
            raise SignoffError(
                f"Can't listen on port {port} of {host}: {os.strerror(error.errno or 0)}.{fix}"
            ) from None
        yield server.addresses[0][1]
    finally:
        await server.cleanup()
