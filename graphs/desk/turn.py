"""One turn of a conversation: what the graph may read, and what it proposes.

The graph changes nothing outside itself. Whoever runs it commits the proposals afterwards, all
together, so a turn that is cut short and run again leaves no trace of the first try.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, Protocol, TypedDict

from graphs.desk.intents import Intent
from graphs.refusal import Refusal

if TYPE_CHECKING:
    from langchain_core.messages import AIMessage

    from graphs.desk.triage import Triage

Priority = Literal["low", "normal", "high", "urgent"]
Topic = Intent | Literal["answer"]
"""An answer is for an approver, who has asked the customer something."""


class OrderFacts(NamedTuple):
    order_id: str
    description: str


class WaitingRequest(NamedTuple):
    """A request of the customer's that they can still change or withdraw."""

    id: str
    order_id: str | None


class Briefing(NamedTuple):
    named: list[dict[str, str | float]]
    """The customer's orders that the message names, as routing rules see them."""
    facts: list[str]
    tier: str = ""
    earlier_complaints: int = 0
    waiting: Sequence[WaitingRequest] = ()
    which: Sequence[str] = ()
    """If it names none for sure, the orders that a number in it could be."""
    unknown_number: str = ""
    """If it names none, what looks like the number of an order that isn't theirs."""
    has_waiting: bool = False
    """Whether any request of theirs waits, even one that this thread mustn't show."""
    account: str = ""
    """The name of the account for which they speak, if any."""
    has_billing: bool = False
    """Whether that account's subscription and balance can be read."""


class PaidBack(NamedTuple):
    amounts: Sequence[Decimal]
    is_all_that_was_asked: bool
    """Whether there are any, and the latest refund is among them."""


class Article(NamedTuple):
    title: str
    text: str
    link: str | None


class Records(Protocol):
    """The shop's records as one customer may see them. No method takes a customer: the model can't choose."""

    async def briefing(self, said: str, orders: list[str]) -> Briefing:
        """Return the facts on the customer's orders that `said` names, on `orders` and on this thread."""

    async def orders(self, reference: str) -> list[OrderFacts]:
        """Return the customer's orders with this number."""

    async def billing(self) -> tuple[list[str], list[OrderFacts]]:
        """Return the facts on the account's subscription and balance, and its latest invoices, oldest first."""

    async def check_refund(self, reference: str, amount: Decimal, replacing: str | None) -> str | Refusal:
        """Return the id of the order if such a refund can be asked for, or else why not."""

    def check_call(self, proposal: "CallProposal") -> Refusal | None:
        """Refuse a call of a team's tool if it moves money, and its amount or currency is unsound."""

    def explain(self, refusal: Refusal) -> str:
        """Put a refusal into words for the model."""

    async def paid_back(self, orders: list[str]) -> PaidBack:
        """Return the refunds that have been paid on these orders, and what a team's tools have paid in this thread."""

    async def articles(self, question: str) -> list[Article] | None:
        """Return the passages that bear on a question, best first, or None if the shop has no articles."""


@dataclass(frozen=True)
class RefundProposal:
    order_id: str
    amount: Decimal
    reason: str
    replaces: str | None = None
    """The waiting request that is withdrawn for it."""


@dataclass(frozen=True)
class CallProposal:
    """A call of one of the team's own tools."""

    tool: str
    arguments: dict[str, Any]


class CreditProposal(CallProposal):
    """A call for credit on an account's balance, which Signoff makes itself."""


class ToolResult(NamedTuple):
    call: CallProposal
    text: str
    asked: CallProposal
    """The call as the model made it, before any approver lowered its amount."""
    moved_money: bool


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


class Routed(NamedTuple):
    route: str
    by: str
    reason: str


@dataclass
class Usage:
    model_calls: int = 0
    tokens: int = 0

    def count(self, answer: "AIMessage") -> None:
        self.tokens += answer.usage_metadata["total_tokens"] if answer.usage_metadata else 0


@dataclass
class Findings:
    """What the graph's steps find out, for each other and for the figures."""

    facts: list[str] = field(default_factory=list)
    named: list[str] = field(default_factory=list)
    unknown_number: str = ""
    waiting: Sequence[WaitingRequest] = ()
    has_waiting: bool = False
    has_billing: bool = False
    has_read_billing: bool = False
    tier: str = ""
    articles: list[Article] | None = None
    earlier_articles: list[Article] = field(default_factory=list)
    history: list[dict[str, Any]] = field(default_factory=list)
    """The messages that the agents go on from."""
    may_call_teams_tools: bool = True
    last_calls: list[tuple[str, str, dict[str, Any]]] = field(default_factory=list)
    triage: "Triage | None" = None
    routed: list[Routed] = field(default_factory=list)
    complaint: bool = False
    usage: Usage = field(default_factory=Usage)
    non_answers: int = 0
    false_claims: int = 0
    history_too_long: bool = False
    model_failure: str = ""


@dataclass
class Proposals:
    """What the graph wants done. Whoever runs it commits these together."""

    answer: str = ""
    is_withheld: bool = False
    """Whether the agent kept claiming a payment that the ledger lacks, so that the records answer in its place."""
    answered_from_articles: bool = False
    guidance: Guidance | None = None
    refunds: list[RefundProposal] = field(default_factory=list)
    refusals: list[Refusal] = field(default_factory=list)
    withdrawals: list[str] = field(default_factory=list)
    calls: list[CallProposal] = field(default_factory=list)
    ticket: TicketProposal | None = None
    which: Sequence[str] = ()
    lists_orders: bool = False
    wants_person: bool = False
    stalled: str = ""
    """Why the agents gave up, if they did."""
    escalated: str = ""
    """Why the staff must hear of it, although an agent goes on."""


@dataclass
class Turn:
    """What a turn starts from. The graph writes only to `found` and `proposed`."""

    records: Records
    said: str
    choice: Choice | None = None
    result: ToolResult | None = None
    """Set if nobody wrote, but a tool of the team's own has given its result."""
    during_takeover: list[str] = field(default_factory=list)
    """What the customer wrote while a person had the thread."""
    is_answer: bool = False
    """Whether this is the first that they write since an approver asked them something."""
    is_passed_on: bool = False
    """Whether it is copied to an approver, as the next few messages after a question are."""
    offered: Choice | None = None
    """What a yes would choose, if the desk's last answer ended with a question of its own."""
    found: Findings = field(default_factory=Findings)
    proposed: Proposals = field(default_factory=Proposals)

    @property
    def asks_for_refund(self) -> bool:
        """Whether the turn asks for a refund.

        A refused one counts too if no agent is left to explain: one is already waiting, or it came by form.
        """
        return bool(self.proposed.refunds) or any(
            self.choice or refusal.code == "already_waiting" for refusal in self.proposed.refusals
        )

    @property
    def asks_which_of_all(self) -> bool:
        """Whether the customer is asked to choose from a list of their orders.

        A customer who has just named their order may get the list, but isn't asked to choose from it.
        """
        return self.proposed.lists_orders and (bool(self.choice) or not self.found.named)

    @property
    def has_private_matter(self) -> bool:
        """Whether the turn brings in something of the customer's own, apart from an order that they name."""
        return bool(
            self.result
            or self.proposed.calls
            or self.found.waiting
            or self.found.has_read_billing
            or self.proposed.which
            or self.is_answer
            or (self.choice and self.choice["args"])
        )

    @property
    def why_staff(self) -> str:
        return self.proposed.stalled or (
            "they asked for a person" if self.proposed.wants_person else self.proposed.escalated
        )
