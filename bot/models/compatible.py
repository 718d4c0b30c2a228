"""A chat model on any server that speaks OpenAI's chat completions.

LangChain's `ChatOpenAI` keeps only the fields that OpenAI has. Gemini and DeepSeek add their own to a tool call, such
as a signature or the reasoning, and refuse the next request unless those come back with it.
"""

import json
import re
import secrets
from collections.abc import Mapping, Sequence
from typing import Any

import openai
from langchain_core.language_models import BaseChatModel, LanguageModelInput
from langchain_core.messages import AIMessage, BaseMessage, SystemMessage, ToolMessage
from langchain_core.messages.ai import UsageMetadata
from langchain_core.messages.tool import invalid_tool_call, tool_call
from langchain_core.outputs import ChatGeneration, ChatResult
from langchain_core.runnables import Runnable
from langchain_core.utils.function_calling import convert_to_openai_tool

Json = dict[str, Any]

STANDARD = ("role", "content", "tool_calls", "id", "type", "function", "index")
OLDER_CAP, NEWER_CAP = "max_tokens", "max_completion_tokens"
ABOUT_THE_CAP = re.compile(r"max_(completion_)?tokens|in the completion")


class CompatibleChat(BaseChatModel):
    client: openai.AsyncOpenAI
    model: str
    options: Json
    """Further fields of each request."""

    @property
    def _llm_type(self) -> str:
        return "openai-compatible"

    def bind_tools(
        self, tools: Sequence[Any], *, tool_choice: str | None = None, **kwargs: Any
    ) -> Runnable[LanguageModelInput, AIMessage]:
        choice = {"tool_choice": "required" if tool_choice == "any" else tool_choice} if tool_choice else {}
        return self.bind(tools=list(map(convert_to_openai_tool, tools)), **choice, **kwargs)

    def _generate(self, *args: Any, **kwargs: Any) -> ChatResult:
        raise TypeError("Its client is async. Use ainvoke.")

    async def _agenerate(
        self, messages: list[BaseMessage], stop: list[str] | None = None, run_manager: Any = None, **kwargs: Any
    ) -> ChatResult:
        body = {"model": self.model, "messages": list(map(_as_sent, messages)), **self.options, **kwargs}
        try:
            completion: Any = await self.client.post("/chat/completions", body=body, cast_to=object)
        except openai.BadRequestError as error:
            cap = next((name for name in (OLDER_CAP, NEWER_CAP) if name in body), None)
            if cap is None or not ABOUT_THE_CAP.search(error.message):
                raise
            # Most servers know only the older name, and OpenAI's reasoning models only the newer.
            # A server that finds the cap too high has a lower one of its own.
            renamed = {NEWER_CAP: body[cap]} if cap == OLDER_CAP and NEWER_CAP in error.message else {}
            self.options = {name: value for name, value in self.options.items() if name != cap} | renamed
            return await self._agenerate(messages, stop, run_manager, **kwargs)
        return ChatResult(generations=[ChatGeneration(message=_answer_in(completion))])


def _as_sent(message: BaseMessage) -> Json:
    if isinstance(message, ToolMessage):
        return {"role": "tool", "tool_call_id": message.tool_call_id, "content": message.content}
    if not isinstance(message, AIMessage):
        return {"role": "system" if isinstance(message, SystemMessage) else "user", "content": message.content}
    if not message.tool_calls:
        return {"role": "assistant", "content": message.content}
    own, of_calls = message.additional_kwargs.get("own_fields", {}), message.additional_kwargs.get("of_calls", {})
    calls = [
        {"id": call["id"], "type": "function", **of_calls.get(call["id"], {})}
        | {"function": {"name": call["name"], "arguments": json.dumps(call["args"], ensure_ascii=False)}}
        for call in message.tool_calls
    ]
    return {"role": "assistant", "content": message.content or None, "tool_calls": calls, **own}


def _answer_in(completion: Json) -> AIMessage:
    choice, usage = completion["choices"][0], completion.get("usage") or {}
    said, calls, broken, of_calls = choice["message"], [], [], dict[str, Json]()
    for call in said.get("tool_calls") or ():
        # Mistral takes only ids of nine letters or digits.
        call_id, name = call.get("id") or secrets.token_hex(5)[:9], call["function"].get("name") or ""
        if (arguments := _object_in(call["function"].get("arguments"))) is None:
            broken.append(invalid_tool_call(name=name, args=str(call["function"]["arguments"]), id=call_id))
        else:
            calls.append(tool_call(name=name, args=arguments, id=call_id))
        of_calls |= {call_id: own} if (own := _own_fields(call)) else {}
    kept = {"own_fields": _own_fields(said), "of_calls": of_calls}
    read, wrote = usage.get("prompt_tokens") or 0, usage.get("completion_tokens") or 0
    return AIMessage(
        said.get("content") or "",
        tool_calls=calls,
        invalid_tool_calls=broken,
        additional_kwargs={name: fields for name, fields in kept.items() if fields},
        response_metadata={"finish_reason": choice.get("finish_reason")},
        usage_metadata=UsageMetadata(input_tokens=read, output_tokens=wrote, total_tokens=read + wrote),
    )


def _own_fields(part: Mapping[str, Any]) -> Json:
    return {name: value for name, value in part.items() if name not in STANDARD and value not in (None, [])}


def _object_in(arguments: object) -> Json | None:
    try:
        found = json.loads(arguments or "{}", strict=False) if isinstance(arguments, str | None) else arguments
    except ValueError:
        return None
    return found if isinstance(found, dict) else None
