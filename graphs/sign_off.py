"""What a workflow can ask of Signoff beyond a plain `interrupt`. Your own graphs can use it too."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import Any, Literal, TypedDict, cast

from langchain_core.messages import BaseMessage
from langgraph.config import get_config
from langgraph.types import interrupt

TOOL_CALL = "signoff_tool_call"
RESULT_CHARACTERS = 4000


@dataclass(frozen=True)
class Decision:
    """With `interrupt(value, response_schema=Decision)`, a graph hears of a refusal too. It is true if approved."""

    approved: bool
    reviewer: str | None = None
    """None if nobody decided: it expired, was withdrawn, or needed nobody."""
    reason: str = ""

    def __bool__(self) -> bool:
        return self.approved

    def __getitem__(self, name: str) -> Any:
        """Return a field by name, so that a decision reads like the dictionary that a plain interrupt gives."""
        return vars(self)[name]


class Outcome(TypedDict):
    state: Literal["done", "failed", "rejected", "expired", "withdrawn", "invalid"]
    arguments: Any
    """As they were last asked for, so with the lower amount if an approver has lowered it."""
    result: str
    """All that the tool returned, or why it failed or was invalid."""
    reviewer: str | None
    reason: str
    stage: str
    """The name of the last stage that it reached."""


def run_tool(
    name: str,
    arguments: Mapping[str, Any],
    *,
    notes: Mapping[str, str] = {},
    version: int | None = None,
    show_result: bool = False,
) -> Outcome:
    """Pause until Signoff has had the call signed off and has run it, at most once, or until it has ended otherwise.

    `notes` are texts for the approvers, by heading. `version` goes in the card's title and the audit log.
    With `show_result`, the thread is shown what the tool returns.
    """
    call = {"name": name, "args": dict(arguments), "notes": dict(notes), "version": version}
    return cast(Outcome, interrupt({"type": TOOL_CALL, **call, "show_result": show_result}))


def abridged(result: str) -> str:
    """Cut a tool's result to what a model is shown of it."""
    return result if len(result) <= RESULT_CHARACTERS else f"{result[:RESULT_CHARACTERS]}… (the rest is left out)"


def local_time() -> datetime:
    """Return the current time, in the time zone of the person whose thread it is."""
    return datetime.fromisoformat(get_config()["configurable"]["local_time"])


def had_to_wait(message: BaseMessage) -> bool:
    """Tell whether a message was written before the last run had ended, so that it can't answer that run's reply."""
    return bool(message.response_metadata.get("waited"))
