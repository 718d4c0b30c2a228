"""What is frozen when a request is made, so that no later change of config or orders alters its card."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from decimal import Decimal
from typing import Any, Literal, Self

from pydantic import BaseModel

from bot.base.hours import Hours
from bot.base.ladder import Ladder, Rung
from bot.base.quorum import Stage
from bot.config.approvals import Policy
from bot.config.schema import Config


@dataclass(frozen=True)
class Ruling:
    """Whose approval a request needs, and why. With no stages, it needs nobody."""

    stages: tuple[Stage, ...]
    reasons: tuple[str, ...]
    policy: Policy | None = None
    daily_limit: str | None = None
    """The daily limit, in words, if that is why it needs a person."""


class Original(BaseModel, frozen=True):
    """The request as it was made, before any approver lowered or edited it."""

    id: str
    amount: Decimal
    """Zero unless it moves money."""
    created_at: datetime
    currency: str | None = None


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
    """The terms that every kind has. Defaults aren't stored, so each, in `Hours` too, is part of the format."""

    policy: str | None = None
    """What the figures call the policy that ruled on it. None under the default rules."""
    stages: tuple[Stage, ...] = ()
    reasons: tuple[str, ...] = ()
    """The rules that call for a person, in words."""
    interested: tuple[str, ...] = ()
    """Who else can't decide it: the admin whose link it first tests, or whoever it would make an approver."""
    owners: tuple[str, ...] = ()
    """Who can't decide it because its order is theirs too."""
    asked_in: tuple[str, ...] = ()
    """The `ts` of the messages, or of the button or form, that it was made for."""
    account: str = ""
    """The name of the account for which it was asked."""
    tier: str = ""

    remind_after: timedelta = timedelta(0)
    ladder: tuple[Rung, ...] = ()
    expire_after: timedelta = timedelta(0)
    hours: Hours = Hours()

    original: Original | None = None
    replaces: str | None = None
    """The request for the same thing that ended without effect before this one was made."""
    first_id: str | None = None
    """The first in that line of requests, under which their comments are kept."""
    pause: Pause | None = None
    version: int | None = None
    arguments_hash: str | None = None
    """The SHA-256 of its arguments as they are stored. The audit log keeps it when they have been erased."""

    @classmethod
    def under(cls, config: Config, ruling: Ruling, **particulars: Any) -> Self:
        """Freeze a ruling, with the deadlines that the config now gives it."""
        policy = ruling.policy
        name = policy and (policy.name or f"{policy.tool} if {policy.when[:60]}".removesuffix(" if true"))
        timing = config.timing(policy)._asdict() | {"hours": config.hours} if ruling.stages else {}
        return cls(policy=name, stages=ruling.stages, reasons=ruling.reasons, **timing, **particulars)

    @property
    def of_customer(self) -> dict[str, str]:
        """What a policy's condition sees of who asks."""
        return {"account": self.account, "tier": self.tier}

    @property
    def escalation(self) -> Ladder:
        return Ladder(self.ladder, self.hours)

    @property
    def audited(self) -> dict[str, Any]:
        """The details that each decision on the request is logged with."""
        details = {"version": self.version, "arguments_hash": self.arguments_hash}
        return {name: value for name, value in details.items() if value is not None}
