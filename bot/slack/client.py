"""The clients for Slack's Web API, and the two ways for Slack to reach the bot: Socket Mode and HTTP."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress

import aiohttp
from aiohttp import web
from slack_bolt.adapter.aiohttp import to_aiohttp_response, to_bolt_request
from slack_bolt.adapter.socket_mode.aiohttp import AsyncSocketModeHandler
from slack_bolt.async_app import AsyncApp
from slack_sdk.socket_mode.aiohttp import SocketModeClient
from slack_sdk.socket_mode.request import SocketModeRequest
from slack_sdk.web.async_client import AsyncWebClient

from bot.base.network import proxy_for, serving
from bot.config.environment import Settings
from bot.slack import startup

TIMEOUT_SECONDS = 15
PING_SECONDS = 5
"""Also how long the SDK waits after a failed handshake."""
EVENTS_PATH = "/slack/events"

Connection = Callable[[], Awaitable[object]]
"""Gives something that is new after each reconnect, or None while Slack can't reach the bot."""


@asynccontextmanager
async def open_client(settings: Settings) -> AsyncIterator[AsyncWebClient]:
    async with aiohttp.ClientSession(timeout=aiohttp.ClientTimeout(total=TIMEOUT_SECONDS)) as session:
        client = AsyncWebClient(
            settings.slack_bot_token.get_secret_value(),
            settings.slack_api_url,
            session=session,
            retry_handlers=[],  # the default one can post twice; the sender owns the retries
        )
        client.proxy = proxy_for(client.base_url)  # the SDK would send it loopback too
        yield client


@asynccontextmanager
async def listening(app: AsyncApp, bot_user: str, client: AsyncWebClient, app_token: str) -> AsyncIterator[Connection]:
    class Handler(AsyncSocketModeHandler):
        async def handle(self, client: SocketModeClient, req: SocketModeRequest) -> None:  # type: ignore[override]
            """Pass an envelope to Bolt, or only acknowledge it if it echoes the bot's own post or edit.

            Half of all events are such echoes, and Bolt would take a while to ignore each.
            """
            event = req.payload.get("event", {})
            if event.get("type") == "message" and event.get("message", event).get("user") == bot_user:
                await client.send_socket_mode_response({"envelope_id": req.envelope_id})
            else:
                await super().handle(client, req)

    socket = Handler(app, app_token, web_client=client, ping_interval=PING_SECONDS)

    async def forget_url(*_: object) -> None:
        """Drop the URL, which is good for one handshake. After a failure the SDK gets another only if it has none."""
        socket.client.wss_uri = None

    handshakes = aiohttp.TraceConfig()
    handshakes.on_request_start.append(forget_url)

    async def connection() -> object:
        return socket.client.current_session if await socket.client.is_connected() else None

    try:
        await socket.client.aiohttp_client_session.close()
        socket.client.aiohttp_client_session = aiohttp.ClientSession(trace_configs=[handshakes])
        socket.client.proxy = client.proxy
        socket.client.wss_uri = await startup.socket_url(client, app_token)
        await socket.connect_async()  # type: ignore[no-untyped-call]
        yield connection
    finally:
        with suppress(TimeoutError):  # a dead connection would take ten seconds to say goodbye
            await asyncio.wait_for(socket.close_async(), 1)  # type: ignore[no-untyped-call]


@asynccontextmanager
async def listening_on(app: AsyncApp, host: str, port: int) -> AsyncIterator[Connection]:
    async def handle(request: web.Request) -> web.Response:
        return await to_aiohttp_response(await app.async_dispatch(await to_bolt_request(request)))

    async def connection() -> object:
        return port

    endpoint = web.Application()
    endpoint.router.add_post(EVENTS_PATH, handle)
    async with serving(endpoint, host, port):
        yield connection
