"""The key by which every table and notification knows a conversation."""

from typing import NamedTuple


class Thread(NamedTuple):
    """A Slack thread: its channel, and the `ts` of its first message."""

    channel: str
    ts: str

    def __str__(self) -> str:
        return f"{self.channel}:{self.ts}"

    @classmethod
    def parse(cls, key: str) -> "Thread":
        return cls(*key.split(":"))

    @property
    def is_direct(self) -> bool:
        return self.channel.startswith("D")
