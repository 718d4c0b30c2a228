"""Reading a model's answer, from whichever provider: its words without its reasoning, its calls, or a structure."""

import json
import re
from collections.abc import Collection, Sequence
from typing import Any

from langchain_core.language_models import BaseChatModel, LanguageModelInput
from langchain_core.messages import AIMessage, BaseMessage, SystemMessage, ToolCall
from langchain_core.runnables import Runnable
from langchain_core.utils.function_calling import convert_to_openai_tool

_TAG = r"(?:\w+:)?(?:think|thinking|thought|reasoning)"
REASONING = re.compile(
    rf"(?P<opens><{_TAG}>|\[THINK]|◁think▷|<\|begin_of_thought\|>|<\|channel\|>analysis|<\|channel>thought)"
    rf"|</{_TAG}>|\[/THINK]|◁/think▷|<\|end_of_thought\|>|<\|channel\|>final<\|message\|>|assistantfinal|<channel\|>",
    re.IGNORECASE,
)
"""The marks around it, when a server leaves it in the text."""
CALL_MARKUP = re.compile(
    r"</?\|?(\w+:)?(tool_?(calls?|response|use|code)|function_?calls?)[>=|]|<function="
    r"|<(function|invoke) name=|<[|｜](tool[▁_]|DSML|python_tag)"
    r"|\[TOOL_(CALLS|REQUEST)]|```tool_(code|call)|to=functions\."
)
_NAME, _ARGUMENTS = "name|tool|tool_name|function|action", "parameters|arguments|args|input|action_input"
CALL_AS_JSON = re.compile(
    rf"""["']({_NAME})["']\s*:[^\n]{{1,140}}?\s{{0,40}}["']({_ARGUMENTS})["']\s*:"""
    rf"""|\{{\s{{0,40}}["']({_ARGUMENTS})["']\s*:\s*\{{[^}}]{{0,2000}}\}},\s*["']({_NAME})["']"""
)
OPENING_OF_JSON = re.compile(r"(```\w*\s*)?[\[{]")
CUT_OFF = ("length", "max_tokens", "content_filter", "safety", "incomplete", "model_context_window_exceeded")
REFUSES_FORCING = re.compile(r"tool.?choice|forc(e|ing)", re.IGNORECASE)


class UnusableAnswer(Exception):
    """The model wrote nothing, was cut off, or wrote a tool call as text."""


def without_reasoning(text: str) -> str:
    """Strip a model's reasoning from its text.

    A chat template may open the reasoning itself, so that the text has only its closing mark.
    """
    kept, start, is_inside = list[str](), 0, False
    for mark in REASONING.finditer(text):
        if mark["opens"] and not is_inside:
            kept.append(text[start : mark.start()])
        elif not mark["opens"] and not is_inside:
            kept.clear()
        start, is_inside = mark.end(), bool(mark["opens"])
    return "".join([*kept, "" if is_inside else text[start:]]).strip()


def has_call(text: str, tools: Collection[str] = ()) -> bool:
    """Tell whether a tool call is written in the text, as happens when a server fails to parse one."""
    by_name = (re.search(rf"\b{re.escape(tool)}(\(|\W{{0,9}}\{{)", text) for tool in tools if tool in text)
    return bool(CALL_MARKUP.search(text) or CALL_AS_JSON.search(text) or any(by_name))


def is_call(text: str) -> bool:
    """Tell whether a text is a tool call. Unlike `has_call`, this allows for code, which may quote a call."""
    return bool(CALL_MARKUP.search(text) or (OPENING_OF_JSON.match(text) and has_call(text)))


def is_cut_off(answer: AIMessage) -> bool:
    endings = (
        answer.response_metadata.get(key)
        for key in ("finish_reason", "stop_reason", "stopReason", "done_reason", "status")
    )
    return any(str(ending).lower() in CUT_OFF for ending in endings)


def written(answer: AIMessage, tools: Collection[str] = (), may_be_code: bool = False) -> str:
    """Return a model's words, which must be whole: the next step would take a part of them for all."""
    text = without_reasoning(answer.text)
    if not text or is_cut_off(answer) or (is_call(text) if may_be_code else has_call(text, tools)):
        raise UnusableAnswer
    return text


def calls_in(answer: AIMessage) -> list[ToolCall]:
    """Return an answer's tool calls, with no reasoning in their arguments, which go on cards."""
    return [ToolCall(name=call["name"], args=_cleaned(call["args"]), id=call["id"]) for call in answer.tool_calls]


def _cleaned(value: Any) -> Any:
    if isinstance(value, dict):
        return {name: _cleaned(inner) for name, inner in value.items()}
    if isinstance(value, list):
        return list(map(_cleaned, value))
    if isinstance(value, str) and (REASONING.search(value) or CALL_MARKUP.search(value)):
        return CALL_MARKUP.split(without_reasoning(value), maxsplit=1)[0].strip()
    return value


class Structured:
    """A model that answers in a given form through a tool call, since not every provider honours `response_format`."""

    def __init__(self, model: BaseChatModel, schema: dict[str, Any] | type) -> None:
        tool = convert_to_openai_tool(schema)
        self._name, self._unforced = tool["function"]["name"], model.bind_tools([tool])
        self._forced: Runnable[LanguageModelInput, AIMessage] | None
        try:
            self._forced = model.bind_tools([tool], tool_choice="any")
        except ValueError:  # its integration knows that it can't be forced
            self._forced = None

    async def ask(self, prompt: Sequence[BaseMessage]) -> tuple[dict[str, Any] | None, AIMessage]:
        """Return the fields that the model gave, if any, and its whole answer. A system message must come first."""
        prompt = [SystemMessage(f"{prompt[0].text}\n\nGive your answer by calling {self._name}."), *prompt[1:]]
        forced = self._forced
        try:
            answer = await (forced or self._unforced).ainvoke(prompt)
        except Exception as error:
            if not (forced and REFUSES_FORCING.search(str(error))):  # as some do while they reason
                raise
            answer, self._forced = await self._unforced.ainvoke(prompt), None
        if is_cut_off(answer):
            return None, answer
        calls = (call["args"] for call in calls_in(answer) if call["name"] == self._name)
        return next(calls, None) or _fields_in(without_reasoning(answer.text)), answer


def _fields_in(text: str) -> dict[str, Any] | None:
    """Read the fields from JSON in a model's text, or return None if there is none.

    A model that isn't forced to call the tool often writes the JSON, or the whole call, as text.
    """
    try:
        found = json.JSONDecoder().raw_decode(text, text.index("{"))[0]
    except ValueError:
        return None
    inner = (found.get(name) for name in ("arguments", "parameters") if "name" in found)
    fields: dict[str, Any] = _cleaned(next((one for one in inner if isinstance(one, dict)), found))
    return fields
