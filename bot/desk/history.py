"""What a turn adds to the conversation before the graph runs."""

from itertools import groupby

from bot.people.overheard import Line
from graphs.desk.state import Message, from_desk, new_call
from graphs.sign_off import abridged

COLLEAGUE = "(A person on our team had this conversation, and wrote:)"


def with_overheard(lines: list[Line], customer: str, said: str | None) -> list[Message]:
    """One message for each run of lines by one side: some chat templates refuse two in a row."""
    lines = lines if said is None else [*lines, Line(customer, said)]
    runs = groupby(lines, key=lambda line: line.writer == customer)
    texts = ((is_customer, "\n\n".join(line.text for line in run)) for is_customer, run in runs)
    return [
        {"role": "user", "content": text} if is_customer else from_desk(f"{COLLEAGUE} {text}")
        for is_customer, text in texts
    ]


def tool_result(tool: str, result: str) -> list[Message]:
    """A result has to answer a call, and the first call was answered with "submitted"."""
    call = new_call(f"result_of_{tool}"[:64], {})
    return [
        from_desk("") | {"tool_calls": [call]},
        {"role": "tool", "tool_call_id": call["id"], "content": abridged(result)},
    ]
