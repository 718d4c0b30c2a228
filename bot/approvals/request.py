"""A request, and all that the approval engine asks of its kind. The kinds are in `bot.actions`."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, fields
from datetime import datetime, timedelta
from decimal import Decimal
from typing import Any, ClassVar, Self

from bot.approvals.states import State
from bot.approvals.terms import Terms
from bot.base.catalogue.wording import Wording
from bot.base.money import Money
from bot.base.notifications import Notification
from bot.base.thread import Thread
from bot.config.schema import Config
from bot.store.database import Tx

ON_RECEIPTS_OF_MONEY = ("kind", "tool", "account", "order_id", "amount", "currency", "cleared_at")


@dataclass(frozen=True)
class Request(ABC):
    """One row of `requests`. Each kind is a subclass. The defaults suit a call with JSON arguments."""

    kind: ClassVar[str]
    """Its name in the table, which is part of the stored format."""
    terms_type: ClassVar[type[Terms]] = Terms
    verb: ClassVar[str] = "Run"
    audited_as: ClassVar[str] = "tool"
    """How the audit events of its failure and its unknown outcome begin."""
    shows_arguments: ClassVar[bool] = True
    is_question: ClassVar[bool] = False
    """Whether what is shown is a question, and not a call's arguments."""
    is_silent: ClassVar[bool] = False
    """Whether its requester knows nothing of it."""
    interest: ClassVar[str] = "own_interest"
    """The refusal for a vote by one of `terms.interested`."""

    id: str
    tool: str
    thread: Thread | None
    """None if it was asked for by command."""
    requester: str
    account: str | None
    email: str | None
    order_id: str | None
    amount: Decimal | None
    currency: str | None
    terms: Terms
    automatic: bool
    state: State
    result: str | None
    result_by: str | None
    created_at: datetime
    cleared_at: datetime | None
    ended_at: datetime | None
    decided_in: timedelta | None
    admins_at: list[int]
    answers_due: int
    interrupt: str | None
    paid_at: datetime | None
    reference: str | None
    tries: int
    remind_at: datetime | None
    ready_since: datetime | None

    @classmethod
    def from_row(cls, row: dict[str, Any]) -> Self:
        return cls(**{field.name: row[field.name] for field in fields(cls)})

    @property
    def first_id(self) -> str:
        return self.terms.first_id or (self.terms.original or self).id

    @property
    def party(self) -> str:
        """Whose request it is: its account's, or else its requester's."""
        return self.account or self.requester

    @property
    def stakeholders(self) -> set[str]:
        """The people who have a stake in the request, and so no say."""
        return {self.requester, *self.terms.interested, *self.terms.owners}

    @property
    def can_be_stopped(self) -> bool:
        return self.state in (State.WAITING, State.CLEARED) and not self.tries

    @property
    def role(self) -> str:
        """What the approvers call its requester."""
        return "requester" if self.terms.pause or self.thread is None else "customer"

    @property
    def answer_schema(self) -> dict[str, Any] | None:
        return self.terms.pause.answer_schema if self.terms.pause else None

    @property
    def money(self) -> Money | None:
        """The money that it moves, if any."""
        return Money(self.amount, self.currency) if self.amount and self.currency else None

    @property
    def shown_amount(self) -> str | None:
        return self.money.shown if self.money else None

    @property
    def can_be_lowered(self) -> bool:
        return False

    @property
    def lowered_from(self) -> str | None:
        """The amount that was first asked for, in words, if an approver has made it less."""
        if not (self.money and (first := self.terms.original)):
            return None
        asked = Money(first.amount, first.currency or self.money.currency)
        return asked.shown if asked.currency == self.currency and asked.amount > self.money.amount else None

    # How it is described

    @property
    def name(self) -> str:
        """What it runs."""
        return self.tool if self.terms.version is None else f"{self.tool} version {self.terms.version}"

    @property
    def subject(self) -> str:
        return f"{self.shown_amount} with {self.name}" if self.money else self.name

    @property
    def title(self) -> str:
        return f"{self.verb} {self.subject}"

    @property
    def when_done(self) -> str:
        """What its card says once it has been carried out."""
        return "It has run."

    def status(self, say: Wording) -> str:
        """Say where the request stands, for the requester."""
        action = say("go_on") if self.is_question else self.name.replace("_", " ")
        if self.money:
            action = say("action_with_amount", action=action, amount=self.shown_amount)
        return say(f"call_{self.told_as}", action=action, id=self.id)

    @property
    def told_as(self) -> str:
        """What the requester's status calls its state."""
        return State.WAITING if self.state in (State.CLEARED, State.RUNNING) else self.state

    @property
    def needs_agent(self) -> bool:
        """Whether only another turn could make it again, if a restore loses it."""
        return True

    @property
    def on_receipt(self) -> dict[str, Any]:
        """What else a restored database needs of it, as fields of `receipts.Entry`."""
        shown = {name: getattr(self, name) for name in ON_RECEIPTS_OF_MONEY}
        return shown | {"is_paid": bool(self.paid_at)} if self.money else {}

    @property
    def logged(self) -> dict[str, Any]:
        """What the audit log says was asked for, if it has no thread and so nobody's words."""
        return {}

    # Who may decide it

    def benefits(self, tx: Tx, user: str) -> bool:
        """Tell whether the request concerns this person's own order."""
        return user in self.terms.owners

    # How it ends

    @property
    def is_news(self) -> bool:
        """Whether the requester is told how it ended. If it went well, an agent or a graph may be about to say so."""
        if self.money or self.state != State.DONE:  # only the records speak of money
            return True
        return self.terms.pause.shows_result if self.terms.pause else not self.automatic

    def outcome(self, say: Wording) -> list[str]:
        return [self.status(say), *([say("lowered_from", amount=self.lowered_from)] if self.lowered_from else [])]

    def direct_news(self, rejection: str) -> list[Notification]:
        """Return what its requester is sent when it ends, if it has no thread."""
        return []

    def release(self, tx: Tx) -> None:  # noqa: B027  (most kinds hold nothing)
        """Give up whatever the request held, now that it has failed."""

    @abstractmethod
    def confirm(self, tx: Tx, config: Config, by: str) -> None:
        """End the request as done. Its outcome was unknown, and a person has found that it happened."""
