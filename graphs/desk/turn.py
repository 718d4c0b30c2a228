"""One turn of a conversation: what the graph may read, and what it proposes.

The graph changes nothing outside itself. Whoever runs it commits the proposals afterwards, all
together, so a turn that is cut short and run again leaves no trace of the first try.
"""

from dataclasses import dataclass, field
from decimal import Decimal
from typing import Literal, NamedTuple, Protocol

Priority = Literal["low", "normal", "high", "urgent"]


class OrderFacts(NamedTuple):
    order_id: str
    description: str


class Briefing(NamedTuple):
    orders: list[str]
    facts: list[str]


class Refusal(NamedTuple):
    code: str
    explanation: str
    order_id: str | None = None
    """Set only when the order is the customer's own."""


class Records(Protocol):
    """The shop's records as one customer may see them. No method takes a customer: the model can't choose."""

    async def briefing(self, said: str, orders: list[str]) -> Briefing:
        """The customer's orders that `said` names, and the facts on those, on `orders` and on this thread."""

    async def order(self, reference: str) -> OrderFacts | None:
        """The customer's order with this number."""

    async def check_refund(self, reference: str, amount: Decimal) -> str | Refusal:
        """The id of the order if such a refund can be asked for, or else why not."""


@dataclass(frozen=True)
class RefundProposal:
    order_id: str
    amount: Decimal
    reason: str


@dataclass(frozen=True)
class TicketProposal:
    summary: str
    priority: Priority


@dataclass
class Turn:
    records: Records
    facts: list[str] = field(default_factory=list)
    model_calls: int = 0
    handoffs: int = 0

    answer: str = ""
    refunds: list[RefundProposal] = field(default_factory=list)
    refusals: list[Refusal] = field(default_factory=list)
    ticket: TicketProposal | None = None
    lists_orders: bool = False
    stalled: str = ""
    """Why the agents gave up and a person is needed, if they did."""

    @property
    def asks_for_refund(self) -> bool:
        """Also when one is already waiting: asking again gets its status."""
        return bool(self.refunds) or any(refusal.code == "already_waiting" for refusal in self.refusals)
