"""The three kinds of interrupt: what each asks, and the form in which it takes its answer."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from langgraph.types import Interrupt
from pydantic import BaseModel, Field
from pydantic_core import to_jsonable_python

from bot.approvals.terms import Pause
from bot.base.json_schema import problem_with
from bot.workflows import responses
from bot.workflows.responses import Stopped
from graphs.sign_off import TOOL_CALL, Outcome

MOST_NOTES = 4
WITHOUT_A_REASON = {"expired": "It expired before anyone decided.", "withdrawn": "It was withdrawn."}


class CantGoOn(Exception):
    """An error that fails the run. Its text says why, for the thread."""


class Ask(BaseModel, frozen=True):
    """What one card is about."""

    tool: str
    arguments: Any
    pause: Pause
    notes: dict[str, str] = Field(default={}, max_length=MOST_NOTES)
    version: int | None = None
    decisions: list[str] = []
    """For a call from `HumanInTheLoopMiddleware`, those that it takes."""
    response_schema: dict[str, Any] | None = None
    """For a plain interrupt."""


@dataclass(frozen=True)
class Answer:
    outcome: Outcome
    edited: dict[str, Any] | None = None
    filled_in: Any = None


@dataclass(frozen=True)
class Question:
    """An interrupt. The middleware's may hold several calls, and each gets a card."""

    id: str
    asks: list[Ask]
    is_batch: bool = False

    def lets_the_graph_act(self, answers: Sequence[Answer]) -> bool:
        """Tell whether these answers approve something that the graph does itself, and not through Signoff."""
        pairs = zip(self.asks, answers, strict=True)
        return any(ask.pause.kind != "tool" and answer.outcome["state"] == "done" for ask, answer in pairs)

    def resume_with(self, answers: Sequence[Answer]) -> Any:
        values = [_value(ask, answer) for ask, answer in zip(self.asks, answers, strict=True)]
        return {"decisions": values} if self.is_batch else values[0]


def read(workflow: str, interrupt: Interrupt[Any]) -> Question:
    value = to_jsonable_python(interrupt.value, fallback=str, bytes_mode="base64")
    match value:
        case {"type": kind, "name": str(name), "args": dict(arguments)} if kind == TOOL_CALL:
            pause = Pause(workflow=workflow, kind="tool", shows_result=value["show_result"])
            ask = Ask(tool=name, arguments=arguments, pause=pause, notes=value["notes"], version=value["version"])
            return Question(interrupt.id, [ask])
        case {"action_requests": [_, *_] as actions, "review_configs": list(configs)}:
            allowed = {config["action_name"]: config["allowed_decisions"] for config in configs}
            return Question(interrupt.id, [_action(workflow, one, allowed[one["name"]]) for one in actions], True)
        case {"type": "tool_approval", "name": name, "args": arguments} if isinstance(interrupt.response_schema, dict):
            schema, sample = interrupt.response_schema, {"edited_action": {"name": name, "args": arguments}}
            taken = [
                kind for kind in ("approve", "edit", "reject") if not problem_with({"type": kind, **sample}, schema)
            ]
            return Question(interrupt.id, [_action(workflow, value, taken, schema)])
    declared = interrupt.response_schema if isinstance(interrupt.response_schema, dict) else None
    pause = Pause(workflow=workflow, kind="value", answer_schema=responses.to_fill_in(declared))
    return Question(interrupt.id, [Ask(tool=workflow, arguments=value, pause=pause, response_schema=declared)])


def _action(workflow: str, action: dict[str, Any], decisions: list[str], schema: dict[str, Any] | None = None) -> Ask:
    if not {"approve", "edit"}.intersection(decisions):
        raise CantGoOn(f"{action['name']} can be neither approved nor edited")
    pause = Pause(workflow=workflow, kind="action", can_edit="edit" in decisions, decision_schema=schema)
    # By default the description only repeats the call after a prefix, and after an edit would show the old one.
    description = action.get("description", "").partition(f"\n\nTool: {action['name']}\nArgs: ")[0]
    notes = {"The workflow's note on the original call": description}
    return Ask(tool=action["name"], arguments=action["args"], pause=pause, notes=notes, decisions=decisions)


def _value(ask: Ask, answer: Answer) -> Any:
    outcome = answer.outcome
    approved, reason = outcome["state"] == "done", WITHOUT_A_REASON.get(outcome["state"], outcome["reason"])
    if ask.pause.kind == "tool":
        return outcome
    if ask.pause.kind == "value":
        if approved and ask.pause.answer_schema is not None and answer.filled_in is None:
            raise CantGoOn("it was approved without the answer that it asks for")
        return responses.response(ask.response_schema, approved, outcome["reviewer"], reason, answer.filled_in)
    if not approved:
        if "reject" not in ask.decisions:
            raise Stopped
        return {"type": "reject", "message": reason}
    if answer.edited is None and "approve" in ask.decisions:
        return {"type": "approve"}
    arguments = ask.arguments if answer.edited is None else answer.edited
    return {"type": "edit", "edited_action": {"name": ask.tool, "args": arguments}}
