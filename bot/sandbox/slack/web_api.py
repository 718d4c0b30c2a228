"""The Web API. Like Slack's, it checks tokens, scopes, membership and limits."""

import json
import secrets
from collections.abc import Awaitable, Callable
from email.utils import format_datetime
from typing import Any

from aiohttp import web

from bot.sandbox.slack import block_kit
from bot.sandbox.slack.socket_mode import Socket
from bot.sandbox.slack.workspace import (
    BOT,
    BOT_ID,
    TEAM,
    Home,
    Json,
    Message,
    SlackError,
    Status,
    Workspace,
    direct_channel,
)

HISTORY = {"channel": "channels:history", "group": "groups:history", "im": "im:history"}
READ = {"channel": "channels:read", "group": "groups:read", "im": "im:read"}
SCOPES: dict[str, str | dict[str, str] | None] = {
    "apps.connections.open": None,
    "assistant.threads.setStatus": "chat:write",
    "auth.test": None,
    "chat.delete": "chat:write",
    "chat.postEphemeral": "chat:write",
    "chat.postMessage": "chat:write",
    "chat.update": "chat:write",
    "conversations.history": HISTORY,
    "conversations.info": READ,
    "conversations.list": READ,
    "conversations.members": READ,
    "conversations.open": "im:write",
    "conversations.replies": HISTORY,
    "files.completeUploadExternal": "files:write",
    "files.getUploadURLExternal": "files:write",
    "usergroups.list": "usergroups:read",
    "usergroups.users.list": "usergroups:read",
    "users.conversations": READ,
    "users.info": "users:read",
    "users.lookupByEmail": "users:read.email",
    "views.open": None,
    "views.publish": None,
}
"""Every method, and the scope that Slack's reference gives for it, by kind of conversation where that matters."""
EMAIL_SCOPE = "users:read.email"


class WebApi:
    def __init__(self, workspace: Workspace, socket: Socket) -> None:
        self._workspace, self._socket = workspace, socket
        self._uploads: dict[str, Json] = {}

    async def upload(self, request: web.Request) -> web.Response:
        if (file := self._uploads.get(request.match_info["id"])) is None:
            raise web.HTTPNotFound
        file["plain_text"] = await request.text()
        return web.Response(text="OK")

    async def call(self, request: web.Request) -> web.Response:
        method = request.match_info["method"]
        is_json = request.content_type == "application/json" and request.can_read_body
        args: Json = {**request.query, **(await request.json() if is_json else await request.post())}
        try:
            self._authorise(method, request.headers.get("Authorization"), args)
            handler: Callable[..., Awaitable[Json]] = getattr(self, "_" + method.replace(".", "_"))
            answer = {"ok": True} | await handler(host=request.host, **args)
        except SlackError as error:
            answer = {"ok": False, "error": str(error)}
        now, scopes = format_datetime(self._workspace.clock(), usegmt=True), ",".join(sorted(self._workspace.scopes))
        return web.json_response(answer, headers={"Date": now, "x-oauth-scopes": scopes})

    def _authorise(self, method: str, authorization: str | None, args: Json) -> None:
        workspace = self._workspace
        if method not in SCOPES:
            raise SlackError("unknown_method")
        token = workspace.app_token if method == "apps.connections.open" else workspace.bot_token
        if authorization != f"Bearer {token}":
            raise SlackError("invalid_auth")
        scope = SCOPES[method]
        if isinstance(scope, dict):
            listed = ["im"] if args.get("types") == "im" else ["channel", "group"]
            kinds = [self._kind(args["channel"])] if "channel" in args else listed
            needed = {scope.get(kind) for kind in kinds}
        else:
            needed = {scope} if scope else set()
        if not needed <= workspace.scopes:
            raise SlackError("missing_scope")

    def _kind(self, channel: str) -> str:
        return "im" if channel.startswith("D") else "group" if self._channel(channel)["is_private"] else "channel"

    def _channel(self, channel: str) -> Json:
        """Return a channel as the bot sees it. A private one that it isn't in doesn't exist for it."""
        info, is_member = self._workspace.channels.get(channel), BOT in self._workspace.members.get(channel, ())
        if info is None or (info["is_private"] and not is_member):
            raise SlackError("channel_not_found")
        return info | {"is_member": is_member}

    def _accept(self, channel: str, body: Json, is_update: bool = False) -> Json:
        if not channel.startswith("D"):
            info = self._channel(channel)
            if info.get("is_archived") or not info["is_member"]:
                raise SlackError("is_archived" if info.get("is_archived") else "not_in_channel")
        block_kit.check_message(body, is_update)
        return body

    def _person(self, person: Json) -> Json:
        hidden = () if EMAIL_SCOPE in self._workspace.scopes else ("email",)
        return person | {"profile": {key: value for key, value in person["profile"].items() if key not in hidden}}

    async def _auth_test(self, host: str, **_: Any) -> Json:
        grid = {"enterprise_id": self._workspace.organisation} if self._workspace.organisation else {}
        return {"url": f"http://{host}/", "team": "Sandbox", "team_id": TEAM, "user_id": BOT, "bot_id": BOT_ID, **grid}

    async def _assistant_threads_setStatus(self, channel_id: str, thread_ts: str, status: str, **_: Any) -> Json:
        self._workspace.set_status(Status(channel_id, thread_ts, status))
        return {}

    async def _apps_connections_open(self, host: str, **_: Any) -> Json:
        return {"url": f"ws://{host}{self._socket.new_address()}"}

    async def _chat_postMessage(self, host: str, channel: str, thread_ts: str | None = None, **body: Any) -> Json:
        thread_ts = None if thread_ts in self._workspace.deleted else thread_ts  # it lands in the channel
        message = self._workspace.post(channel, BOT, self._accept(channel, body), thread_ts)
        await self._socket.echo(message)
        return {"channel": channel, "ts": message.ts, "message": message.as_json()}

    async def _chat_delete(self, ts: str, **_: Any) -> Json:
        self._workspace.delete(ts)
        return {}

    async def _chat_update(self, host: str, channel: str, ts: str, **body: Any) -> Json:
        message = next((m for m in reversed(self._workspace.messages) if (m.channel, m.ts) == (channel, ts)), None)
        if message is None:
            raise SlackError("message_not_found")
        message.body = message.body | {"blocks": []} | self._accept(channel, body, is_update=True)
        self._workspace.show(message)
        return {"channel": channel, "ts": ts}

    async def _chat_postEphemeral(
        self, host: str, channel: str, user: str, thread_ts: str | None = None, **body: Any
    ) -> Json:
        self._accept(channel, body)
        # In a thread that has no replies yet, Slack takes it and shows nothing.
        if not thread_ts or any(message.thread_ts == thread_ts for message in reversed(self._workspace.messages)):
            self._workspace.post(channel, BOT, body, thread_ts, only_for=user)
        return {}

    async def _files_getUploadURLExternal(self, host: str, filename: str, **_: Any) -> Json:
        file_id = f"F{secrets.token_hex(8).upper()}"
        self._uploads[file_id] = {"id": file_id, "name": filename}
        return {"file_id": file_id, "upload_url": f"http://{host}/upload/{file_id}"}

    async def _files_completeUploadExternal(
        self, files: str, channel_id: str, thread_ts: str | None = None, initial_comment: str = "", **_: Any
    ) -> Json:
        body = self._accept(channel_id, {"text": initial_comment})
        shared = [self._uploads.pop(file["id"], {}) for file in json.loads(files)]
        if not all("plain_text" in file for file in shared):
            raise SlackError("file_not_found")
        upload = body | {"files": shared, "subtype": "file_share"}
        await self._socket.echo(self._workspace.post(channel_id, BOT, upload, thread_ts))
        return {"files": [{"id": file["id"]} for file in shared]}

    async def _views_open(self, trigger_id: str, view: Json | str, **_: Any) -> Json:
        if self._workspace.triggers.get(trigger_id, "gone") is not None:
            raise SlackError("expired_trigger_id")
        self._workspace.triggers[trigger_id] = _view(view) | {"id": f"V{self._workspace.next_ts()}"}
        return {}

    async def _views_publish(self, user_id: str, view: Json | str, **_: Any) -> Json:
        home = self._workspace.homes[user_id] = Home(user_id, _view(view))
        self._workspace.show(home)
        return {}

    async def _conversations_history(self, channel: str, **query: Any) -> Json:
        messages = [message for message in self._workspace.messages if message.channel == channel]
        latest_replies = {message.thread_ts: message.ts for message in messages}
        page = self._history([message for message in reversed(messages) if not message.thread_ts], **query)
        for parent in (message for message in page["messages"] if message["ts"] in latest_replies):
            parent.update(thread_ts=parent["ts"], latest_reply=latest_replies[parent["ts"]])
        return page

    async def _conversations_replies(self, channel: str, ts: str, **query: Any) -> Json:
        if ts in self._workspace.deleted:
            raise SlackError("thread_not_found")
        oldest_first = self._workspace.messages
        return self._history([m for m in oldest_first if m.channel == channel and ts in (m.ts, m.thread_ts)], **query)

    async def _conversations_info(self, channel: str, **_: Any) -> Json:
        return {"channel": self._channel(channel)}

    async def _conversations_list(self, **query: Any) -> Json:
        workspace = self._workspace
        seen = (
            one for one, info in workspace.channels.items() if BOT in workspace.members[one] or not info["is_private"]
        )
        return self._page("channels", [one for one in map(self._channel, seen) if not one.get("is_archived")], **query)

    async def _conversations_members(self, channel: str, **query: Any) -> Json:
        return self._page("members", sorted(self._workspace.members[channel]), **query)

    async def _conversations_open(self, users: str, **_: Any) -> Json:
        return {"channel": {"id": direct_channel(users)}}

    async def _users_conversations(self, types: str = "", **query: Any) -> Json:
        if types == "im":
            direct = {message.channel for message in self._workspace.messages if message.channel.startswith("D")}
            return self._page("channels", [{"id": channel} for channel in sorted(direct)], **query)
        joined = [self._channel(channel) for channel, members in self._workspace.members.items() if BOT in members]
        return self._page("channels", [channel for channel in joined if not channel.get("is_archived")], **query)

    async def _users_info(self, user: str, **_: Any) -> Json:
        if user not in self._workspace.people:
            raise SlackError("user_not_found")
        return {"user": self._person(self._workspace.people[user])}

    async def _users_lookupByEmail(self, email: str, **_: Any) -> Json:
        for person in self._workspace.people.values():
            if person["profile"].get("email", "").lower() == email.lower():
                return {"user": person}
        raise SlackError("users_not_found")

    async def _usergroups_list(self, **_: Any) -> Json:
        return {"usergroups": list(self._workspace.groups.values())}

    async def _usergroups_users_list(self, usergroup: str, **_: Any) -> Json:
        if usergroup not in self._workspace.groups:
            raise SlackError("no_such_subteam")
        return {"users": self._workspace.groups[usergroup]["users"]}

    def _history(
        self, messages: list[Message], oldest: str = "0", include_all_metadata: str = "0", **query: Any
    ) -> Json:
        hidden = {} if include_all_metadata in ("1", "true") else {"metadata": None}
        page = self._page("messages", [message for message in messages if float(message.ts) > float(oldest)], **query)
        return page | {"messages": [message.as_json() | hidden for message in page["messages"]]}

    def _page(self, name: str, items: list[Any], cursor: str = "0", **_: Any) -> Json:
        end = int(cursor) + self._workspace.page_size
        return {
            name: items[int(cursor) : end],
            "response_metadata": {"next_cursor": str(end) if end < len(items) else ""},
        }


def _view(given: Json | str) -> Json:
    view: Json = json.loads(given) if isinstance(given, str) else given
    block_kit.check_view(view)
    return view
