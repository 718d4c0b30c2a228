"""Slack's end of Socket Mode: envelopes out, acknowledgements in."""

import asyncio
import secrets
from contextlib import suppress

from aiohttp import web

from bot.sandbox.slack.workspace import TEAM, Json, Message, Workspace

ACK_SECONDS = 20
"""Slack waits three. A busy test machine may need longer, and is no judge of speed."""


class Socket:
    def __init__(self, workspace: Workspace) -> None:
        self.path = f"/socket/{secrets.token_hex(16)}"
        self._workspace = workspace
        self._connection: web.WebSocketResponse | None = None
        self._unanswered: dict[str, tuple[Json, asyncio.Future[Json | None]]] = {}

    @property
    def is_connected(self) -> bool:
        return self._connection is not None

    async def ask(self, kind: str, payload: Json) -> Json | None:
        """Send an envelope and return its acknowledgement's payload. None if it has none, or the bot is gone."""
        return await asyncio.wait_for(await self._send(kind, payload), ACK_SECONDS)

    async def announce(self, event: Json) -> None:
        await self.ask("events_api", self._wrap(event))

    async def echo(self, message: Message) -> None:
        """An app hears its own posts. Nobody waits for it to say so."""
        await self._send("events_api", self._wrap(message.as_json()))

    async def connect(self, request: web.Request) -> web.WebSocketResponse:
        connection = web.WebSocketResponse()
        await connection.prepare(request)
        self._connection = connection
        try:
            with suppress(ConnectionError):
                for envelope, _ in list(self._unanswered.values()):
                    await connection.send_json(envelope | {"retry_attempt": 1})
            async for frame in connection:
                ack = frame.json()
                self._settle(ack["envelope_id"], ack.get("payload"))
        finally:
            if self._connection is connection:
                self._connection = None
            self._drop_interactions()
        return connection

    def _wrap(self, event: Json) -> Json:
        if event["type"] == "message":
            private = self._workspace.channels.get(event["channel"], {}).get("is_private")
            event = event | {"channel_type": "im" if event["channel"][0] == "D" else "group" if private else "channel"}
        return {"type": "event_callback", "team_id": TEAM, "event_id": secrets.token_hex(8), "event": event}

    async def _send(self, kind: str, payload: Json) -> asyncio.Future[Json | None]:
        envelope: Json = {"type": kind, "envelope_id": secrets.token_hex(8), "payload": payload}
        answer: asyncio.Future[Json | None] = asyncio.get_running_loop().create_future()
        self._unanswered[envelope["envelope_id"]] = envelope, answer
        try:
            if self._connection is None:
                raise ConnectionError
            await self._connection.send_json(envelope)
        except ConnectionError:
            self._drop_interactions()
        return answer

    def _settle(self, envelope_id: str, payload: Json | None) -> None:
        _, answer = self._unanswered.pop(envelope_id, (None, None))
        if answer and not answer.done():
            answer.set_result(payload)

    def _drop_interactions(self) -> None:
        """Slack sends events again, but not clicks or commands."""
        for envelope_id, (envelope, _) in list(self._unanswered.items()):
            if envelope["type"] != "events_api":
                self._settle(envelope_id, None)
