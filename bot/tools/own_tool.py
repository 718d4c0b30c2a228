"""What the rest of Signoff knows of a team's tool, wherever it runs."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

if TYPE_CHECKING:  # it brings in LangChain, which no command that only reads requests should wait for
    from graphs.desk.tools import TeamsTool


class Caller(NamedTuple):
    """Parameters that Signoff fills in. The model never sees them, so it can't act for someone else."""

    customer_id: str
    customer_email: str | None
    idempotency_key: str
    customer_account: str = ""
    """The name of the account for which they ask, if any."""
    customer_tier: str = ""


class NotDone(Exception):
    """The tool certainly had no effect. Its text says why. After any other exception, nobody knows."""


class ReportedError(Exception):
    """The tool says that something went wrong, but not that it did nothing. Its text is the tool's own."""


@dataclass(frozen=True)
class OwnTool(ABC):
    arguments: "type[TeamsTool]"
    """As the model sees them."""
    filled_in: frozenset[str]
    is_read_only: bool = field(default=False, kw_only=True)
    """If so, no way of failing leaves an effect in doubt."""

    @cached_property
    def schema(self) -> dict[str, Any]:
        return self.arguments.model_json_schema()

    async def call(self, arguments: Mapping[str, Any], caller: Caller) -> str:
        ours = {name: getattr(caller, name) for name in self.filled_in}
        return await self._call(dict(arguments), ours)

    async def reach(self) -> None:  # noqa: B027
        """Get ready for a call, or raise `NotDone`."""

    @abstractmethod
    async def _call(self, arguments: dict[str, Any], ours: dict[str, Any]) -> str: ...
