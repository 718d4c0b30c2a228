"""The page's server side. Whatever the visitor does goes through the stand-in for Slack, and never to the bot."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import asdict
from datetime import timedelta
from pathlib import Path

from aiohttp import web
from pydantic import ValidationError

from bot.base import money
from bot.runtime.bot import Bot
from bot.sandbox import records
from bot.sandbox.acts import ACT, Act, ByPersona, OpenHome, OpenLog, Press, Skip, Submit, Write
from bot.sandbox.clock import SkippingClock
from bot.sandbox.sample import Persona
from bot.sandbox.scene import Scene
from bot.sandbox.slack.stand_in import StandIn
from bot.sandbox.slack.workspace import BOT, Change, Home, Json, Status
from bot.store import audit

LOOK_SECONDS = 0.3
STATIC = Path(__file__).with_name("static")
CONTENT_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}
"""Given here because Windows' registry often has a wrong one for scripts, which a browser then won't run."""


class Page:
    def __init__(self, slack: StandIn, clock: SkippingClock, scene: Scene) -> None:
        self._slack, self._clock, self._scene = slack, clock, scene
        self.bot: asyncio.Future[Bot] = asyncio.get_running_loop().create_future()
        """The page is served before the bot has started."""
        self._has_read_log = False
        self._modals: dict[str, Json] = {}
        self._feeds: list[asyncio.Queue[Json]] = []
        slack.workspace.watchers.append(lambda changed: self._broadcast(_update(changed)))

    def serve(self, app: web.Application) -> None:
        app.router.add_get("/", _file(STATIC / "index.html"))
        for path in STATIC.iterdir():
            app.router.add_get(f"/static/{path.name}", _file(path))
        app.router.add_get("/feed", self._feed)
        app.router.add_post("/act", self._act)

    async def _feed(self, request: web.Request) -> web.WebSocketResponse:
        """Send the page all that there is to see, and then each change, over a WebSocket."""
        socket, workspace = web.WebSocketResponse(), self._slack.workspace
        bot = await asyncio.shield(self.bot)
        await socket.prepare(request)
        updates: asyncio.Queue[Json] = asyncio.Queue()
        so_far = sorted([*workspace.messages, *workspace.whispers], key=lambda message: message.ts)
        opening = {
            "kind": "opening",
            "ahead": self._clock.ahead.total_seconds(),
            "messages": list(map(_update, so_far)),
        }
        updates.put_nowait(opening | {"scene": self._shown_scene()})

        async def forward() -> None:
            with suppress(ConnectionError):
                while True:
                    await socket.send_json(await updates.get())

        self._feeds.append(updates)
        tasks = [asyncio.create_task(forward()), asyncio.create_task(self._follow_records(bot, updates))]
        try:
            await socket.receive()  # the page sends nothing, so this is its leaving
        finally:
            self._feeds.remove(updates)
            for task in tasks:
                task.cancel()
        return socket

    async def _follow_records(self, bot: Bot, updates: asyncio.Queue[Json]) -> None:
        """Send the records, and the scene that an edit of the config may have changed, whenever there is news."""
        last_seen = None
        while True:
            config = bot.live.current
            if (seen := (await bot.db.read(audit.head), config, self._has_read_log)) != last_seen:
                last_seen = seen
                updates.put_nowait({"kind": "scene", "scene": self._shown_scene()})
                updates.put_nowait(await bot.db.read(records.read, config, self._scene, self._has_read_log))
            await asyncio.sleep(LOOK_SECONDS)

    async def _act(self, request: web.Request) -> web.Response:
        try:
            act = ACT.validate_json(await request.read())
            self._check(act)
            return web.json_response(await self._do(act))
        except ValidationError as error:
            raise web.HTTPBadRequest(text=f"That didn't work: {error.errors()[0]['msg']}.") from None
        except TimeoutError:
            raise web.HTTPGatewayTimeout(text="Signoff didn't answer. Its log is in the terminal.") from None

    def _check(self, act: Act) -> None:
        """Refuse what Slack wouldn't let this person do, or couldn't pass on."""
        if isinstance(act, ByPersona) and not self._scene.has(act.user):
            raise web.HTTPBadRequest(text="That didn't work: nobody has this id.")
        if isinstance(act, Write) and not self._scene.is_in(act.user, act.channel):
            raise web.HTTPBadRequest(text="That didn't work: you aren't in that channel.")
        if isinstance(act, Write) and act.do == "write" and self._scene.is_read_only(act.channel):
            raise web.HTTPBadRequest(text="Only Signoff posts in this channel.")
        if isinstance(act, (Press, Submit)) and not self._slack.socket.is_connected:
            raise web.HTTPServiceUnavailable(text="Signoff isn't connected just now. Try again in a moment.")

    async def _do(self, act: Act) -> Json:
        slack = self._slack
        match act:
            case Write(do="write"):
                message = await slack.write(act.user, act.channel, slack.as_markup(act.text), act.thread)
                return {"ts": message.ts}
            case Write():
                await slack.slash(act.user, act.channel, slack.as_markup(act.text))
            case Press():
                everything = (*slack.workspace.messages, *slack.workspace.whispers)
                under = next((message for message in everything if message.ts == act.under), None)
                button = {"type": act.type, "action_id": act.action_id, "value": act.value}
                if modal := await slack.press(act.user, button, under):
                    self._modals[modal["id"]] = modal
                    return {"modal": modal}
            case Submit():
                if act.modal not in self._modals:
                    raise web.HTTPGone(text="That form has been sent already.")
                if errors := await slack.submit(act.user, self._modals[act.modal], act.entered):
                    return {"errors": errors}
                self._modals.pop(act.modal, None)
            case OpenHome():
                await slack.open_home(act.user)
            case OpenLog():
                self._has_read_log = True
            case Skip():
                await self._clock.skip(timedelta(minutes=act.minutes), await asyncio.shield(self.bot))
                self._broadcast({"kind": "clock", "ahead": self._clock.ahead.total_seconds()})
        return {}

    def _shown_scene(self) -> Json:
        scene, workspace = self._scene, self._slack.workspace
        return {
            "model": scene.model,
            "names": {user: person["profile"]["real_name"] for user, person in workspace.people.items()}
            | {group: info["handle"] for group, info in workspace.groups.items()}
            | {channel: info["name"] for channel, info in workspace.channels.items()},
            "customers": list(map(_persona, scene.customers)),
            "staff": list(map(_persona, scene.staff)),
            "rooms": list(map(asdict, scene.rooms)),
        }

    def _broadcast(self, update: Json) -> None:
        for feed in self._feeds:
            feed.put_nowait(update)


def _update(changed: Change) -> Json:
    if isinstance(changed, Status):
        return {"kind": "status", **vars(changed)}
    if isinstance(changed, Home):
        return {"kind": "home", "user": changed.user, "view": changed.view}
    return {"kind": "message", "only_for": changed.only_for, "is_app": changed.user == BOT, **changed.as_json()}


def _persona(persona: Persona) -> Json:
    orders = [[o.order_id, o.item, money.show(o.total, o.currency), o.status] for o in persona.orders]
    return vars(persona) | {"first_name": persona.first_name, "orders": orders}


def _file(path: Path) -> Callable[[web.Request], Awaitable[web.Response]]:
    async def send(request: web.Request) -> web.Response:
        return web.Response(text=path.read_text("utf-8"), content_type=CONTENT_TYPES[path.suffix])

    return send
