"""What a turn adds to the conversation before the graph runs."""

from itertools import groupby

from bot.conversations.transcript import TranscriptLine
from graphs.desk.state import Message, from_desk

COLLEAGUE = "(A person on our team had this conversation, and wrote:)"


def with_transcript(lines: list[TranscriptLine], customer: str, said: str | None) -> list[Message]:
    """Make one message of each run of lines by one side."""
    lines = lines if said is None else [*lines, TranscriptLine(customer, said)]
    runs = groupby(lines, key=lambda line: line.writer == customer)
    texts = ((is_customer, "\n\n".join(line.text for line in run)) for is_customer, run in runs)
    return [
        {"role": "user", "content": text} if is_customer else from_desk(f"{COLLEAGUE} {text}")
        for is_customer, text in texts
    ]
