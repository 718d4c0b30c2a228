"""Why something can't be done, as a code and values. Whoever shows it chooses the words."""

from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True)
class Refusal:
    code: str
    values: dict[str, Any] = field(default_factory=dict, hash=False)

    @property
    def order_id(self) -> str | None:
        """The order that it is about. It is given only when that is the customer's own."""
        return self.values.get("order")
