"""What is frozen when a request is made, so that no later change of config or orders alters its card."""

from datetime import datetime, timedelta
from decimal import Decimal
from typing import Any, Literal

from pydantic import BaseModel

from bot.base.hours import Hours
from bot.config.keys import Change


class Stage(BaseModel, frozen=True):
    name: str | None = None
    approvers: tuple[str, ...]
    quorum: int


class Rung(BaseModel, frozen=True):
    after: timedelta
    to: tuple[str, ...]


Consent = Literal["asked", "named", "guessed"]
"""Whether the customer plainly asked for a refund's amount, only wrote it somewhere, or the agent chose it."""


class Facts(BaseModel, frozen=True):
    """What the rules ask about a refund, whatever the config. With these a request can be ruled on again."""

    cumulative: Decimal
    cautions: tuple[str, ...] = ()
    doubts: tuple[str, ...] = ()
    """Why the money may have gone back already."""
    paused: bool = False
    in_doubt: bool = False


class OrderAsShown(BaseModel, frozen=True):
    total: Decimal
    status: str
    placed_at: datetime | None
    left: Decimal
    earlier_refunds: tuple[str, ...]
    owned_by_link: bool


class Original(BaseModel, frozen=True):
    """The request as it was made, before any approver lowered or edited it."""

    id: str
    amount: Decimal
    """Zero unless it is a refund."""
    created_at: datetime


class Pause(BaseModel, frozen=True):
    """What a workflow is waiting for."""

    workflow: str
    kind: Literal["value", "action", "tool"]
    """A plain interrupt; a call that the graph will make itself; or one that Signoff is to make for it."""
    can_edit: bool = False
    decision_schema: dict[str, Any] | None = None
    """What an edit must fit, if the graph says."""
    shows_result: bool = False
    answer_schema: dict[str, Any] | None = None
    """What an approver has to fill in, if the graph asks for more than yes or no."""


class Terms(BaseModel, frozen=True):
    """A request's frozen terms. Defaults aren't stored, so a default here or in `Hours` is part of the format."""

    policy: str | None = None
    """What the figures call the policy that gave the stages. None under the default rules."""
    stages: tuple[Stage, ...] = ()
    reasons: tuple[str, ...] = ()
    """The rules that call for a person, in words."""
    interested: tuple[str, ...] = ()
    """Who else can't decide it: the admin whose link it first tests, or whoever it would make an approver."""
    owners: tuple[str, ...] = ()
    """Who can't decide it because its order is theirs too."""
    asked_in: tuple[str, ...] = ()
    """The `ts` of the messages, or of the button or form, that it was made for."""
    consent: Consent = "asked"

    remind_after: timedelta = timedelta(0)
    ladder: tuple[Rung, ...] = ()
    expire_after: timedelta = timedelta(0)
    hours: Hours = Hours()

    facts: Facts | None = None
    order: OrderAsShown | None = None
    original: Original | None = None
    replaces: str | None = None
    """The request for the same thing that ended without effect before this one was made."""
    first_id: str | None = None
    """The first in that line of requests, under which their comments are kept."""
    changes: tuple[Change, ...] = ()
    pause: Pause | None = None
    version: int | None = None
    publish_to: str | None = None

    @property
    def audited(self) -> dict[str, int]:
        """The details that each decision on the request is logged with."""
        return {} if self.version is None else {"version": self.version}
