"""What the bot needs of a LangGraph saver, beyond what a graph does."""

from collections.abc import Collection
from typing import Self

from langgraph.checkpoint.base import BaseCheckpointSaver
from langgraph.checkpoint.serde.jsonplus import JsonPlusSerializer

LATEST_OF_EACH_GRAPH = (
    "SELECT max(checkpoint_id) FROM checkpoints WHERE thread_id = {0} "
    "AND checkpoint_ns = replace(checkpoint_ns, ':', '') GROUP BY checkpoint_ns"
)
"""A subgraph's namespace has its task's id after a colon, unless it is to remember between runs."""


class Checkpoints(BaseCheckpointSaver[str]):
    _last_saved: dict[str, str]
    _placeholder: str
    """How its driver spells a named parameter."""

    def last_saved(self, thread_id: str) -> str:
        """Return the checkpoint at which the run that has just returned left this thread."""
        return self._last_saved[thread_id]

    async def latest(self, thread_id: str) -> str | None:
        """Return the checkpoint from which LangGraph would go on."""
        raise NotImplementedError

    async def keep_only(self, thread_id: str, checkpoint_id: str) -> None:
        """Drop a thread's other checkpoints, which the saver would keep for ever."""
        await self._prune(self._placeholder.format("kept"), thread=thread_id, kept=checkpoint_id)

    async def keep_latest(self, thread_id: str) -> None:
        """Drop all but the latest checkpoints of a graph that has ended and of its lasting subgraphs."""
        await self._prune(LATEST_OF_EACH_GRAPH.format(self._placeholder.format("thread")), thread=thread_id)

    def for_workflow(self, classes: Collection[tuple[str, str]]) -> Self:
        """Return a saver of the same checkpoints that may also rebuild these classes."""
        raise NotImplementedError

    async def _prune(self, kept_ids: str, **values: str) -> None:
        """Delete a thread's checkpoints, except those whose ids the SQL in `kept_ids` gives."""
        raise NotImplementedError


def serializer(classes: Collection[tuple[str, str]] = ()) -> JsonPlusSerializer:
    """Make a serializer that rebuilds only safe types and `classes`. The default would rebuild any class."""
    return JsonPlusSerializer(allowed_msgpack_modules=classes or None)
