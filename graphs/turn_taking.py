"""Making a prompt's roles alternate, which many chat templates insist on."""

from collections.abc import Iterable

from langchain_core.messages import AIMessage, BaseMessage, HumanMessage, SystemMessage, ToolMessage

NO_ANSWER = "(I gave no answer.)"


def alternating(system: str, messages: Iterable[BaseMessage]) -> list[BaseMessage]:
    """Return a prompt in which the user speaks first, and then each side in turn.

    A message with tool calls is never changed, because a provider may have signed it.
    """
    prompt: list[BaseMessage] = [SystemMessage(system)]
    for message in messages:
        last = prompt[-1]
        if isinstance(last, SystemMessage) and isinstance(message, AIMessage):
            prompt[-1] = SystemMessage(f"{last.text}\n\nEarlier in this conversation: {message.text}")
        elif isinstance(last, ToolMessage) and isinstance(message, HumanMessage):
            prompt += [AIMessage(NO_ANSWER), message]
        elif last.type != message.type or isinstance(message, ToolMessage):
            prompt.append(message)
        elif isinstance(message, AIMessage) and message.tool_calls:
            prompt[-1] = message
        else:
            prompt[-1] = type(message)(f"{last.text}\n\n{message.text}")
    return prompt
