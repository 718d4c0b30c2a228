"""What the page can ask of its server."""

from typing import Annotated, Literal

from pydantic import BaseModel, Field, TypeAdapter

Typed = Annotated[str, Field(max_length=40_000)]


class ByPersona(BaseModel):
    user: str


class Write(ByPersona):
    do: Literal["write", "command"]
    channel: str
    text: Typed
    thread: str | None = Field(None, pattern=r"^\d+\.\d+$")


class Press(ByPersona):
    do: Literal["press"]
    type: Literal["button", "feedback_buttons"] = "button"
    action_id: str
    value: str
    under: str | None = None
    """The `ts` of the button's message. None in App Home."""


class Submit(ByPersona):
    do: Literal["submit"]
    modal: str
    entered: dict[str, Typed]


class OpenHome(ByPersona):
    do: Literal["open_home"]


class OpenLog(BaseModel):
    do: Literal["open_log"]


class Skip(BaseModel):
    do: Literal["skip"]
    minutes: Literal[15, 30, 1440] = 30


Act = Write | Press | Submit | OpenHome | OpenLog | Skip
ACT: TypeAdapter[Act] = TypeAdapter(Annotated[Act, Field(discriminator="do")])
