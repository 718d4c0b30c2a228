"""What a conversation remembers between turns. It is checkpointed, so it is plain data."""

from typing import Annotated, Any, TypedDict

Message = dict[str, Any]
"""A chat message, with `role` and `content`.

A model's tool calls have `model` and `answer` too. A tool's result has `tool_call_id`, and if the tool is a team's,
`awaits`: the call whose result is still to come.
"""

WINDOW_MESSAGES = 30
WINDOW_CHARACTERS = 32_000
OPENING_CHARACTERS = 2000
HANDOFFS_KEPT = 20
ORDERS_KEPT = 10


class Handoff(TypedDict):
    source: str
    target: str
    reason: str
    summary: str


def add_to_window(old: list[Message], new: list[Message]) -> list[Message]:
    """Keep the opening turn, which says what the thread is about, and the latest turns.

    A full window is halved, not slid, so that a provider's prompt cache holds for many turns.
    Cuts fall between turns, so no tool call loses its result.
    """
    messages = old + new
    starts = [place for place, message in enumerate(messages) if message["role"] == "user"]
    if len(starts) < 3 or _fullness(messages[starts[1] :]) <= 1:
        return messages
    cut = next((start for start in starts[2:] if _fullness(messages[start:]) <= 0.5), starts[-1])
    first, dropped = starts[0], [messages[start]["content"] for start in starts[1:] if start < cut]
    return [*messages[:first], _with_more(messages[first], dropped), *messages[first + 1 : starts[1]], *messages[cut:]]


def _with_more(opening: Message, written: list[str]) -> Message:
    """Add the customer's first dropped messages to the opening one, because people give their particulars early."""
    content = opening["content"]
    for text in written:
        if len(content) + len(text) < OPENING_CHARACTERS:
            content += f"\n{text}"
    return opening | {"content": content}


def _fullness(messages: list[Message]) -> float:
    characters = sum(len(message["content"] or str(message.get("answer"))) for message in messages)
    return max(len(messages) / WINDOW_MESSAGES, characters / WINDOW_CHARACTERS)


def add_handoffs(old: list[Handoff], new: list[Handoff]) -> list[Handoff]:
    return (old + new)[-HANDOFFS_KEPT:]


def add_orders(old: list[str], new: list[str]) -> list[str]:
    return [*(order for order in old if order not in new), *dict.fromkeys(new)][-ORDERS_KEPT:]


class DeskState(TypedDict, total=False):
    messages: Annotated[list[Message], add_to_window]
    agent: str
    handoffs: Annotated[list[Handoff], add_handoffs]
    orders: Annotated[list[str], add_orders]
    """The customer's own orders that they have asked about in this thread."""
    lost_track: bool
    """Whether they have since named an order that isn't theirs, so that “it” means none of those."""


def from_desk(text: str) -> Message:
    return {"role": "assistant", "content": text}


def written_by_customer(state: DeskState) -> list[str]:
    return [message["content"] for message in state["messages"] if message["role"] == "user"]
