"""The page's server side. It knows only the stand-in for Slack: the page never talks to the bot."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress
from datetime import timedelta
from pathlib import Path
from typing import Annotated, Literal

from aiohttp import web
from pydantic import AfterValidator, BaseModel, Field, TypeAdapter, ValidationError

from bot.base import money
from bot.sandbox import sample
from bot.sandbox.clock import SkippingClock
from bot.sandbox.slack.stand_in import StandIn
from bot.sandbox.slack.workspace import BOT, Change, Home, Json, Status

STATIC = Path(__file__).with_name("static")
CONTENT_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}
"""Given here because Windows' registry often has a wrong one for scripts, which a browser then won't run."""


def _known(user: str) -> str:
    if user not in (persona.id for persona in (*sample.CUSTOMERS, *sample.STAFF)):
        raise ValueError("nobody has this id")
    return user


User = Annotated[str, AfterValidator(_known)]
Typed = Annotated[str, Field(max_length=40_000)]


class Write(BaseModel):
    do: Literal["write", "command"]
    user: User
    channel: Literal["CSUPPORT", "CAPPROVALS", "CTRAVEL", "CBUILD", "CCONTENT", "CBLOG"]
    text: Typed
    thread: str | None = Field(None, pattern=r"^\d+\.\d+$")


class Press(BaseModel):
    do: Literal["press"]
    user: User
    action_id: str
    value: str
    under: str | None = None
    """The `ts` of the button's message. None in App Home."""


class Submit(BaseModel):
    do: Literal["submit"]
    user: User
    modal: str
    entered: dict[str, Typed]


class OpenHome(BaseModel):
    do: Literal["open_home"]
    user: User


class Skip(BaseModel):
    do: Literal["skip"]
    minutes: Literal[15, 30, 1440] = 30


Act = Write | Press | Submit | OpenHome | Skip
ACT: TypeAdapter[Act] = TypeAdapter(Annotated[Act, Field(discriminator="do")])


class Page:
    def __init__(self, slack: StandIn, clock: SkippingClock, model: str) -> None:
        self._slack, self._clock, self._model = slack, clock, model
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
        await socket.prepare(request)
        updates: asyncio.Queue[Json] = asyncio.Queue()
        so_far = sorted([*workspace.messages, *workspace.whispers], key=lambda message: message.ts)
        updates.put_nowait(self._opening() | {"messages": list(map(_update, so_far))})

        async def forward() -> None:
            with suppress(ConnectionError):
                while True:
                    await socket.send_json(await updates.get())

        self._feeds.append(updates)
        forwarding = asyncio.create_task(forward())
        try:
            await socket.receive()  # the page sends nothing, so this is its leaving
        finally:
            self._feeds.remove(updates)
            forwarding.cancel()
        return socket

    async def _act(self, request: web.Request) -> web.Response:
        try:
            return web.json_response(await self._do(ACT.validate_json(await request.read())))
        except ValidationError as error:
            raise web.HTTPBadRequest(text=f"That didn't work: {error.errors()[0]['msg']}.") from None
        except TimeoutError:
            raise web.HTTPGatewayTimeout(text="Signoff didn't answer. Its log is in the terminal.") from None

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
                button = {"type": "button", "action_id": act.action_id, "value": act.value}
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
            case Skip():
                await self._clock.skip(timedelta(minutes=act.minutes))
                self._broadcast({"kind": "clock", "ahead": self._clock.ahead.total_seconds()})
        return {}

    def _opening(self) -> Json:
        workspace = self._slack.workspace
        return {
            "kind": "opening",
            "model": self._model,
            "ahead": self._clock.ahead.total_seconds(),
            "names": {user: person["profile"]["real_name"] for user, person in workspace.people.items()}
            | {channel: info["name"] for channel, info in workspace.channels.items()},
            "customers": list(map(_persona, sample.CUSTOMERS)),
            "rooms": [room._asdict() for room in sample.ROOMS],
            "staff": list(map(_persona, sample.STAFF)),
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


def _persona(persona: sample.Persona) -> Json:
    orders = [[o.order_id, o.item, money.show(o.total, o.currency), o.status] for o in persona.orders]
    return vars(persona) | {"orders": orders}


def _file(path: Path) -> Callable[[web.Request], Awaitable[web.Response]]:
    async def send(request: web.Request) -> web.Response:
        return web.Response(text=path.read_text("utf-8"), content_type=CONTENT_TYPES[path.suffix])

    return send
