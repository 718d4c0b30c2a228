"""Listening on a port, and choosing a proxy."""

import os
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from urllib.request import proxy_bypass

from aiohttp import web
from yarl import URL

from bot.base.errors import SignoffError

LOOPBACK = ("127.0.0.1", "localhost", "::1")
PROXY_VARIABLES = ("HTTPS_PROXY", "https_proxy", "HTTP_PROXY", "http_proxy")
"""In the order in which Slack's SDK reads them."""


def proxy_for(url: str) -> str | None:
    """Return the environment's proxy for a service. It can't reach this machine's loopback, so that goes direct."""
    host = URL(url).host or ""
    proxy = next(filter(None, map(os.environ.get, PROXY_VARIABLES)), "").strip()
    return proxy if proxy and host not in LOOPBACK and not proxy_bypass(host) else None


@asynccontextmanager
async def serving(
    app: web.Application, host: str, port: int, shutdown_seconds: float = 1, fix: str = ""
) -> AsyncIterator[int]:
    """Serve an app, and yield its port (any free one for 0). If it can't listen, `fix` ends the error message."""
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
