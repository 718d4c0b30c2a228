"""The conversation as a model is shown it."""

from collections.abc import Iterator
from typing import Any

from langchain_core.messages import AIMessage, BaseMessage, HumanMessage, ToolMessage

from graphs.desk.state import Message
from graphs.desk.turn import ToolResult

NEEDED_METADATA = ("model_provider", "output_version")
"""By these, LangChain's integrations know how to send a message back."""


def from_model(answer: AIMessage, model: str) -> Message:
    """Keep an answer with tool calls as it came: a provider may want its signature or its reasoning back."""
    metadata = {key: value for key, value in answer.response_metadata.items() if key in NEEDED_METADATA}
    parts: dict[str, Any] = {name: getattr(answer, name) for name in ("content", "tool_calls", "additional_kwargs")}
    return {"role": "assistant", "content": "", "model": model, "answer": parts | {"response_metadata": metadata}}


def shown_to(model: str, messages: list[Message]) -> Iterator[BaseMessage]:
    """Yield the messages that a model is shown, with only the tool calls that it made itself.

    Another model's ids and signatures would mean nothing to it.
    """
    is_its_own = False
    for message in messages:
        if message["role"] == "user":
            yield HumanMessage(message["content"])
        elif message["role"] == "tool":
            if is_its_own:
                yield ToolMessage(message["content"], tool_call_id=message["tool_call_id"])
        elif is_its_own := message.get("model") == model:
            yield AIMessage(**message["answer"])
        elif message["content"]:
            yield AIMessage(message["content"])


def with_result(messages: list[Message], result: ToolResult, model: str) -> tuple[list[Message], list[Message]] | None:
    """Put a result that has come later in place of "submitted", so that it answers the call that the model made.

    Returns all the messages, and those up to that result. None if this model has no such call in them.
    """
    waiting = (at for at, message in enumerate(messages) if message.get("awaits") == vars(result.asked))
    if (place := max(waiting, default=None)) is None:
        return None
    if next(message for message in reversed(messages[:place]) if message["role"] != "tool").get("model") != model:
        return None
    answered = [*messages[:place], messages[place] | {"content": result.text, "awaits": None}, *messages[place + 1 :]]
    end = next((at for at in range(place, len(answered)) if answered[at]["role"] != "tool"), None)
    return answered, answered[:end]


def results_in(messages: list[Message], latest: ToolResult | None) -> list[str]:
    """Return what the team's own tools have given, with the latest one's call."""
    earlier = [message["content"] for message in messages if message.get("awaits", True) is None]
    return (
        [*earlier, f"{latest.call.tool.replace('_', ' ')} {latest.call.arguments} {latest.text}"] if latest else earlier
    )


def since_customer(messages: list[Message]) -> list[Message]:
    """Return the customer's latest message and all after it."""
    return messages[_latest_from_customer(messages) :]


def until_customer(messages: list[Message]) -> list[Message]:
    return messages[: _latest_from_customer(messages) + 1]


def _latest_from_customer(messages: list[Message]) -> int:
    return max((place for place, message in enumerate(messages) if message["role"] == "user"), default=0)
