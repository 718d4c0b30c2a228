"""Slack's end of Socket Mode: envelopes out, acknowledgements in."""

import asyncio
import secrets
from collections import deque

from aiohttp import web

from bot.sandbox.slack.workspace import TEAM, Json, Message, Workspace

ACK_SECONDS = 20
"""Slack waits three. A busy test machine may need longer, and is no judge of speed."""


class Socket:
    def __init__(self, workspace: Workspace) -> None:
        self.path = "/socket"
        self.tickets: set[str] = set()
        """Each is good for one handshake."""
        self._workspace = workspace
        self._connections: deque[web.WebSocketResponse] = deque()
        self._sent_on: dict[str, web.WebSocketResponse] = {}
        self._unanswered: dict[str, tuple[Json, asyncio.Future[Json | None]]] = {}

    @property
    def is_connected(self) -> bool:
        return bool(self._connections)

    def new_address(self) -> str:
        self.tickets.add(ticket := secrets.token_hex(16))
        return f"{self.path}?ticket={ticket}"

    async def ask(self, kind: str, payload: Json) -> Json | None:
        """Send an envelope and return its acknowledgement's payload. None if it has none, or the bot is gone."""
        return await asyncio.wait_for(await self._send(kind, payload), ACK_SECONDS)

    async def announce(self, event: Json) -> None:
        await self.ask("events_api", self._wrap(event))

    async def echo(self, message: Message) -> None:
        """Send the app its own post as an event, as Slack does, without waiting for the acknowledgement."""
        await self._send("events_api", self._wrap(message.as_json()))

    async def connect(self, request: web.Request) -> web.WebSocketResponse:
        if (ticket := request.query.get("ticket")) not in self.tickets:
            raise web.HTTPForbidden
        self.tickets.remove(ticket)
        connection = web.WebSocketResponse()
        await connection.prepare(request)
        self._connections.append(connection)
        try:
            await self._send_again()
            async for frame in connection:
                ack = frame.json()
                self._settle(ack["envelope_id"], ack.get("payload"))
        finally:
            self._connections.remove(connection)
            await self._send_again()
        return connection

    async def hang_up(self) -> None:
        for connection in list(self._connections):
            await connection.close()

    def _wrap(self, event: Json) -> Json:
        if event["type"] == "message":
            private = self._workspace.channels.get(event["channel"], {}).get("is_private")
            event = event | {"channel_type": "im" if event["channel"][0] == "D" else "group" if private else "channel"}
        return {"type": "event_callback", "team_id": TEAM, "event_id": secrets.token_hex(8), "event": event}

    async def _send(self, kind: str, payload: Json) -> asyncio.Future[Json | None]:
        envelope: Json = {"type": kind, "envelope_id": secrets.token_hex(8), "payload": payload}
        answer: asyncio.Future[Json | None] = asyncio.get_running_loop().create_future()
        self._unanswered[envelope["envelope_id"]] = envelope, answer
        await self._put(envelope)
        return answer

    async def _put(self, envelope: Json) -> None:
        """Send an envelope on one connection. If that fails, keep an event for later, but not a click or a command."""
        self._connections.rotate()
        try:
            self._sent_on[envelope["envelope_id"]] = self._connections[0]
            await self._connections[0].send_json(envelope)
        except (IndexError, ConnectionError):
            if envelope["type"] != "events_api":
                self._settle(envelope["envelope_id"], None)

    async def _send_again(self) -> None:
        for envelope_id, (envelope, _) in list(self._unanswered.items()):
            if envelope_id in self._unanswered and self._sent_on.get(envelope_id) not in self._connections:
                if envelope["type"] == "events_api":
                    await self._put(envelope | {"retry_attempt": 1})
                else:
                    self._settle(envelope_id, None)

    def _settle(self, envelope_id: str, payload: Json | None) -> None:
        self._sent_on.pop(envelope_id, None)
        _, answer = self._unanswered.pop(envelope_id, (None, None))
        if answer and not answer.done():
            answer.set_result(payload)
