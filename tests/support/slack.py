"""A Slack workspace on loopback: as much of the Web API and Socket Mode as the bot uses."""

import asyncio
import json
import uuid
from collections import defaultdict
from dataclasses import dataclass, field

from aiohttp import web

HOME, BOT = "THOME", "UBOT"
SUPPORT, APPROVALS = "CSUPPORT", "CAPPROVALS"
PAGE = 3
"""Slack may send fewer messages than were asked for. Here it always does."""


def text_objects(tree):
    if isinstance(tree, dict) and tree.get("type") in ("mrkdwn", "plain_text"):
        yield tree
    elif isinstance(tree, dict | list):
        for child in tree.values() if isinstance(tree, dict) else tree:
            yield from text_objects(child)


@dataclass
class Message:
    channel: str
    ts: str
    user: str
    body: dict
    thread_ts: str | None = None

    @property
    def shown(self):
        return "\n".join(text["text"] for text in text_objects(self.body.get("blocks", []))) or self.body["text"]

    @property
    def markup(self):
        """Everything in it that Slack would parse for mentions and links."""
        parsed = [text["text"] for text in text_objects(self.body.get("blocks", [])) if text["type"] == "mrkdwn"]
        return "\n".join([self.body["text"], *parsed])

    @property
    def buttons(self):
        rows = (block["elements"] for block in self.body.get("blocks", []) if block["type"] == "actions")
        return [button for row in rows for button in row]

    def as_json(self):
        author = {"user": self.user} | ({"bot_id": "BBOT"} if self.user == BOT else {})
        thread = {"thread_ts": self.thread_ts} if self.thread_ts else {}
        return {"type": "message", **author, **self.body, "channel": self.channel, "ts": self.ts, **thread}


class Refuse(Exception):
    pass


@dataclass
class Workspace:
    clock: object
    messages: list = field(default_factory=list)
    whispers: list = field(default_factory=list)
    modals: dict = field(default_factory=dict)
    groups: dict = field(default_factory=dict)
    people: dict = field(default_factory=dict)
    """What differs from a member of this workspace whose email is their id at example.com."""
    channels: dict = field(default_factory=lambda: defaultdict(dict, {APPROVALS: {"is_private": True}}))
    closed_channels: dict = field(default_factory=dict)
    """The error with which each refuses posts."""
    faults: dict = field(default_factory=lambda: defaultdict(list))
    """By method, what goes wrong with the next calls: an HTTP status, an error code, or "lost answer"."""
    calls: list = field(default_factory=list)
    _socket: web.WebSocketResponse | None = None
    _unanswered: dict = field(default_factory=dict)
    _last_ts: int = 0

    def serve(self, app):
        app.router.add_route("*", "/api/{method}", self._call)
        app.router.add_get("/socket", self._connect)

    @property
    def is_connected(self):
        return self._socket is not None

    def add(self, channel, user, body, thread_ts=None):
        self._last_ts = max(self._last_ts + 1, int(self.clock().timestamp() * 10**6))
        message = Message(channel, "{}.{:06}".format(*divmod(self._last_ts, 10**6)), user, body, thread_ts)
        self.messages.append(message)
        return message

    # Socket Mode

    async def announce(self, event):
        kind = "im" if event.get("channel", "").startswith("D") else "channel"
        wrapped = {"type": "event_callback", "team_id": HOME, "event": event | {"channel_type": kind}}
        return await self._envelope("events_api", wrapped | {"event_id": uuid.uuid4().hex})

    async def press(self, user, message, label):
        """Returns the modal that opened, if one did."""
        [button] = [button for button in message.buttons if button["text"]["text"].startswith(label)]
        trigger = uuid.uuid4().hex
        click = {"trigger_id": trigger, "channel": {"id": message.channel}, "actions": [button | {"block_id": "b"}]}
        await self._interact("block_actions", user, click)
        return self.modals.get(trigger)

    async def submit(self, user, modal, typed):
        [box] = [block for block in modal["blocks"] if block["type"] == "input"]
        state = {"values": {box["block_id"]: {box["element"]["action_id"]: {"value": typed}}}}
        return await self._interact("view_submission", user, {"view": modal | {"state": state}})

    async def slash(self, user, text):
        command = {"command": "/signoff", "text": text, "user_id": user, "team_id": HOME, "channel_id": SUPPORT}
        return await self._envelope("slash_commands", command)

    async def _interact(self, kind, user, payload):
        return await self._envelope("interactive", {"type": kind, "team": {"id": HOME}, "user": {"id": user}} | payload)

    async def _envelope(self, kind, payload):
        envelope = {"type": kind, "envelope_id": uuid.uuid4().hex, "payload": payload}
        answer = asyncio.get_running_loop().create_future()
        self._unanswered[envelope["envelope_id"]] = envelope, answer
        try:
            if self._socket is None:
                raise ConnectionError
            await self._socket.send_json(envelope)
        except ConnectionError:
            self._drop_interactions()
        return await asyncio.wait_for(answer, 20)

    def _drop_interactions(self):
        """Slack sends events again, but not clicks or commands."""
        for envelope_id, (envelope, answer) in list(self._unanswered.items()):
            if envelope["type"] != "events_api" and not answer.done():
                del self._unanswered[envelope_id]
                answer.set_result(None)

    async def _connect(self, request):
        socket = web.WebSocketResponse()
        await socket.prepare(request)
        self._socket = socket
        try:
            for envelope, _ in list(self._unanswered.values()):
                await socket.send_json(envelope | {"retry_attempt": 1})
            async for frame in socket:
                ack = frame.json()
                _, answer = self._unanswered.pop(ack["envelope_id"], (None, None))
                if answer and not answer.done():
                    answer.set_result(ack.get("payload"))
        finally:
            if self._socket is socket:
                self._socket = None
            self._drop_interactions()
        return socket

    # The Web API

    async def _call(self, request):
        method = request.match_info["method"]
        is_json = request.content_type == "application/json" and request.can_read_body
        args = {**request.query, **(await request.json() if is_json else await request.post())}
        self.calls.append(method)
        fault = self.faults[method].pop(0) if self.faults[method] else None
        if isinstance(fault, int):
            return web.json_response({"ok": False, "error": "ratelimited"}, status=fault, headers={"Retry-After": "30"})
        try:
            if fault and fault != "lost answer":
                raise Refuse(fault)
            answer = {"ok": True} | getattr(self, method.replace(".", "_"))(request=request, **args)
        except Refuse as refusal:
            answer = {"ok": False, "error": str(refusal)}
        if fault == "lost answer":
            request.transport.abort()
        return web.json_response(answer)

    def _accept(self, channel, body, longest_text=40_000):
        if channel in self.closed_channels:
            raise Refuse(self.closed_channels[channel])
        blocks = body.get("blocks", [])
        if len(blocks) > 50 or any(not 0 < len(text["text"]) <= 3000 for text in text_objects(blocks)):
            raise Refuse("invalid_blocks")
        if len(body["text"]) > longest_text:
            raise Refuse("msg_too_long")
        return body

    def _page(self, messages, oldest="0", cursor="0", include_all_metadata="0", **_):
        recent = [message.as_json() for message in messages if float(message.ts) > float(oldest)]
        if include_all_metadata not in ("1", "true"):
            recent = [message | {"metadata": None} for message in recent]
        end = int(cursor) + PAGE
        following = str(end) if end < len(recent) else ""
        return {"messages": recent[int(cursor) : end], "response_metadata": {"next_cursor": following}}

    def auth_test(self, **_):
        return {"url": "https://shop.slack.test/", "team_id": HOME, "user_id": BOT, "bot_id": "BBOT"}

    def apps_connections_open(self, request, **_):
        return {"url": f"ws://{request.host}/socket"}

    def chat_postMessage(self, request, channel, thread_ts=None, **body):
        message = self.add(channel, BOT, self._accept(channel, body), thread_ts)
        return {"channel": channel, "ts": message.ts}

    def chat_update(self, request, channel, ts, **body):
        for message in self.messages:
            if (message.channel, message.ts) == (channel, ts):
                message.body = message.body | {"blocks": []} | self._accept(channel, body, 4000)
                return {}
        raise Refuse("message_not_found")

    def chat_postEphemeral(self, request, channel, user, thread_ts=None, **body):
        self._accept(channel, body)
        if not thread_ts or any(message.thread_ts == thread_ts for message in self.messages):
            self.whispers.append(Message(channel, "", user, body, thread_ts))
        return {}

    def views_open(self, trigger_id, view, **_):
        self.modals[trigger_id] = json.loads(view) if isinstance(view, str) else view
        return {}

    def conversations_history(self, channel, **query):
        return self._page([m for m in reversed(self.messages) if m.channel == channel and not m.thread_ts], **query)

    def conversations_replies(self, channel, ts, **query):
        return self._page([m for m in self.messages if m.channel == channel and ts in (m.ts, m.thread_ts)], **query)

    def conversations_info(self, channel, **_):
        return {"channel": {"id": channel, "is_member": True, "is_private": False} | self.channels[channel]}

    def conversations_open(self, users, **_):
        return {"channel": {"id": f"D{users}"}}

    def users_info(self, user, **_):
        member = {"id": user, "team_id": HOME, "profile": {"email": f"{user[1:].title()}@example.com"}}
        return {"user": member | {"is_bot": user == BOT} | self.people.get(user, {})}

    def usergroups_users_list(self, usergroup, **_):
        if usergroup not in self.groups:
            raise Refuse("no_such_subteam")
        return {"users": self.groups[usergroup]}
