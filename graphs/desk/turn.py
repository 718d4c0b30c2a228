"""One turn of a conversation: what the graph may read, and what it proposes.

The graph changes nothing outside itself. Whoever runs it commits the proposals afterwards, all
together, so a turn that is cut short and run again leaves no trace of the first try.
"""

from dataclasses import dataclass, field
from decimal import Decimal
from typing import Literal, NamedTuple, Protocol, TypedDict

Priority = Literal["low", "normal", "high", "urgent"]
Topic = Literal["order", "refund", "complaint", "other"]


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


class Choice(TypedDict):
    """A button that the customer pressed, or a form that they filled in, as a tool call."""

    tool: str
    args: dict[str, str]


class Guidance(NamedTuple):
    """How guided mode answers a message: with the records on these orders, and buttons."""

    topic: Topic
    orders: list[str]


@dataclass
class Turn:
    records: Records
    choice: Choice | None = None
    named: list[str] = field(default_factory=list)
    """The customer's orders that this turn's message names."""
    facts: list[str] = field(default_factory=list)
    model_calls: int = 0
    handoffs: int = 0
    model_failure: str = ""

    answer: str = ""
    guidance: Guidance | None = None
    refunds: list[RefundProposal] = field(default_factory=list)
    refusals: list[Refusal] = field(default_factory=list)
    ticket: TicketProposal | None = None
    lists_orders: bool = False
    wants_person: str = ""
    """What the customer has written, for the person whom they asked for."""
    stalled: str = ""
    """Why the agents gave up and a person is needed, if they did."""

    @property
    def asks_for_refund(self) -> bool:
        """Also when it was refused and no agent is left to explain: one is already waiting, or it came by form."""
        return bool(self.refunds) or any(self.choice or refusal.code == "already_waiting" for refusal in self.refusals)
