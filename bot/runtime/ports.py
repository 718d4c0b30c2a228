"""The ports that `signoff run` may listen on. By default there is none."""

import os
from collections.abc import AsyncIterator, Iterable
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
async def serving(routes: Iterable[web.RouteDef], host: str, port: int) -> AsyncIterator[None]:
    app = web.Application()
    app.add_routes(routes)
    server = web.AppRunner(app, shutdown_timeout=1, access_log=None)
    await server.setup()
    try:
        try:
            await web.TCPSite(server, host, port).start()
        except OSError as error:
            raise SignoffError(f"Can't listen on {host}:{port}: {os.strerror(error.errno or 0)}.") from None
        yield
    finally:
        await server.cleanup()
