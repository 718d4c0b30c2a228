"""Why something can't be done, as a code and values. Whoever shows it chooses the words."""

from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True)
class Refusal:
    code: str
    values: dict[str, Any] = field(default_factory=dict, hash=False)

    @property
    def order_id(self) -> str | None:
        """The id of the order that the refusal is about, given only when that order is the customer's own."""
        return self.values.get("order")

    @property
    def tool(self) -> str | None:
        """The team's tool that the refusal is about, given only when its money is unsound."""
        return self.values.get("tool")
