"""What was said in a played conversation: in Slack, and between the desk and its model."""

import json
from asyncio import CancelledError
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, cast

from langchain_core.callbacks import BaseCallbackHandler
from langchain_core.messages import AIMessage, BaseMessage, ToolMessage
from langchain_core.outputs import ChatGeneration, LLMResult
from langchain_core.tracers.context import register_configure_hook

from bot.sandbox.sample import SUPPORT
from bot.sandbox.slack.block_kit import nodes
from bot.sandbox.slack.workspace import BOT, Change, Message
from graphs.answers import has_call, is_cut_off, without_reasoning
from graphs.desk.tools import TOOLS

CAUSE_CHARACTERS = 300


class Transcript(BaseCallbackHandler):
    run_inline = True

    def __init__(self) -> None:
        self.lines: list[str] = []
        self.faults: list[str] = []
        self._calls_under_way = 0

    def take(self) -> tuple[str, list[str]]:
        """Return the text and the faults so far, and start afresh."""
        if self._calls_under_way:  # LangChain says nothing of a call that was cancelled
            self._fault("the model outlasted limits.model_timeout")
        taken = "\n".join(self.lines), list(dict.fromkeys(self.faults))
        self.lines, self.faults, self._calls_under_way = [], [], 0
        return taken

    def on_slack(self, shown: Change) -> None:
        # Under a card are only reminders, which belong to an earlier conversation.
        if isinstance(shown, Message) and not (shown.thread_ts and shown.channel != SUPPORT):
            texts = [node["text"] for node in nodes(shown.body.get("blocks")) if isinstance(node.get("text"), str)]
            who = "Customer" if shown.user != BOT else "Desk" if shown.thread_ts else f"Desk, in {shown.channel}"
            self._add(who, "\n".join(texts) or shown.body["text"])

    def on_chat_model_start(self, serialized: Any, messages: list[list[BaseMessage]], **_: Any) -> None:
        self._calls_under_way += 1
        if isinstance(last := messages[0][-1], ToolMessage):
            self._add("  Tool", last.text)

    def on_llm_end(self, response: LLMResult, **_: Any) -> None:
        self._calls_under_way -= 1
        answer = cast(AIMessage, cast(ChatGeneration, response.generations[0][0]).message)
        calls = [*answer.tool_calls, *answer.invalid_tool_calls]
        shown = [f"calls {call['name']} {json.dumps(call['args'], ensure_ascii=False)}" for call in calls]
        self._add("  Model", "\n".join(filter(None, [answer.text, *shown])))
        if is_cut_off(answer):
            self._fault("the model's answer was cut off")
        elif answer.invalid_tool_calls:
            self._fault("a tool call's arguments weren't a JSON object")
        elif not calls and has_call(answer.text, TOOLS):
            self._fault("the model wrote a tool call as text")
        elif not calls and not without_reasoning(answer.text):
            self._fault("the model's answer was empty")

    def on_llm_error(self, error: BaseException, **_: Any) -> None:
        if not isinstance(error, CancelledError):
            self._calls_under_way -= 1
            self._fault(f"the call failed with {type(error).__name__}: {str(error)[:CAUSE_CHARACTERS]}")

    def _fault(self, fault: str) -> None:
        self.faults.append(fault)
        self._add("  FAULT", fault)

    def _add(self, who: str, text: str) -> None:
        self.lines.append(f"{who}: " + text.replace("\n", "\n      "))


_current: ContextVar[Transcript | None] = ContextVar("transcript", default=None)
register_configure_hook(_current, inheritable=True)


@contextmanager
def transcribing() -> Iterator[Transcript]:
    """Transcribe every model call that is made in this block, or in a task that is started in it."""
    token = _current.set(transcript := Transcript())
    try:
        yield transcript
    finally:
        _current.reset(token)
