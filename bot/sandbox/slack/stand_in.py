"""The stand-in as a whole: its routes, and what Slack sends an app when a person types or clicks."""

import re
import secrets
from xml.sax.saxutils import escape

from aiohttp import web

from bot.sandbox.slack.block_kit import nodes
from bot.sandbox.slack.socket_mode import Socket
from bot.sandbox.slack.web_api import WebApi
from bot.sandbox.slack.workspace import BOT, TEAM, Json, Message, Workspace, direct_channel


class StandIn:
    def __init__(self, workspace: Workspace) -> None:
        self.workspace, self.socket = workspace, Socket(workspace)

    def serve(self, app: web.Application) -> None:
        api = WebApi(self.workspace, self.socket)
        app.router.add_route("*", "/api/{method}", api.call)
        app.router.add_post("/upload/{id}", api.upload)
        app.router.add_get(self.socket.path, self.socket.connect)

    def as_markup(self, typed: str) -> str:
        """Convert typed text as Slack does: escape its three special characters, and link @name and #channel."""
        ids = {
            name.lower(): user
            for user, person in self.workspace.people.items()
            for name in (person["name"], person["name"].partition(".")[0])
        }

        def mention(found: re.Match[str]) -> str:
            return f"<@{ids[found[1].lower()]}>" if found[1].lower() in ids else found[0]

        channels = {
            f"#{info['name']}": f"<#{channel}|{info['name']}>" for channel, info in self.workspace.channels.items()
        }
        linked = re.sub(r"(?<!\S)#[\w-]+", lambda found: channels.get(found[0], found[0]), escape(typed))
        return re.sub(r"(?<!\S)@(\w+(?:\.\w+)*)", mention, linked)

    async def write(self, user: str, channel: str, text: str, thread_ts: str | None = None) -> Message:
        message = self.workspace.post(channel, user, {"text": text, "client_msg_id": secrets.token_hex(8)}, thread_ts)
        await self.socket.announce(message.as_json())
        return message

    async def open_home(self, user: str) -> None:
        await self.socket.announce(
            {"type": "app_home_opened", "user": user, "channel": direct_channel(user), "tab": "home"}
        )

    async def press(self, user: str, button: Json, under: Message | None) -> Json | None:
        """Press a button under a message, or else in App Home. Returns the modal that opened, if one did."""
        if under is None:
            place: Json = {"container": {"type": "view"}, "view": {"type": "home"}}
        else:
            container = {"type": "message", "message_ts": under.ts, "is_ephemeral": bool(under.only_for)}
            place = {"container": container, "channel": {"id": under.channel}}
            place |= {} if under.only_for else {"message": under.as_json()}
        trigger = secrets.token_hex(8)
        action = button | {"block_id": _block_of(button, under), "action_ts": self.workspace.next_ts()}
        self.workspace.triggers[trigger] = None
        try:
            await self._interact("block_actions", user, {"trigger_id": trigger, "actions": [action], **place})
            return self.workspace.triggers[trigger]
        finally:
            del self.workspace.triggers[trigger]

    async def submit(self, user: str, modal: Json, entered: dict[str, str]) -> dict[str, str]:
        """Submit a modal with what was typed or chosen, by block id. Returns the app's objections, by block id."""
        values = {
            block["block_id"]: {block["element"]["action_id"]: _state(block["element"], entered.get(block["block_id"]))}
            for block in modal["blocks"]
            if block["type"] == "input"
        }
        answer = await self._interact("view_submission", user, {"view": modal | {"state": {"values": values}}})
        errors: dict[str, str] = (answer or {}).get("errors", {})
        return errors

    async def slash(self, user: str, channel: str, text: str) -> Message | None:
        """Run `/signoff`, and return its answer."""
        command = {"command": "/signoff", "text": text, "user_id": user, "team_id": TEAM, "channel_id": channel}
        if not (answer := await self.socket.ask("slash_commands", command)):
            return None
        is_public = answer.get("response_type") == "in_channel"
        return self.workspace.post(channel, BOT, answer, only_for=None if is_public else user)

    async def _interact(self, kind: str, user: str, payload: Json) -> Json | None:
        who = {"team": {"id": TEAM}, "user": {"id": user}}
        return await self.socket.ask("interactive", {"type": kind, **who, **payload})


def _block_of(button: Json, under: Message | None) -> str:
    """Return the id of a button's block. Slack makes one up for a block that has none."""
    for block in under.body.get("blocks", ()) if under else ():
        if any(node.get("action_id") == button["action_id"] for node in nodes(block)):
            return str(block.get("block_id", "b"))
    return "b"


def _state(element: Json, entered: str | None) -> Json:
    """Return what Slack sends of a form's field. One that was left alone holds what it opened with."""
    kind = element["type"]
    if kind == "static_select":
        chosen = {"value": entered} if entered else None
        return {"type": kind, "selected_option": element.get("initial_option") if entered is None else chosen}
    name, initial = ("selected_date", "initial_date") if kind == "datepicker" else ("value", "initial_value")
    return {"type": kind, name: (element.get(initial) if entered is None else entered) or None}
