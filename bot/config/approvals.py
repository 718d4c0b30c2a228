"""The parts of `signoff.toml` that say who approves what, and by when."""

from datetime import time, timedelta
from decimal import Decimal
from operator import attrgetter
from typing import Annotated, Self

from pydantic import AfterValidator, Field, StrictBool, model_validator

from bot.base import quorum
from bot.base.ladder import Rung
from bot.base.people import is_group
from bot.base.quorum import Stage
from bot.config.section import Conditional, Section
from bot.config.values import (
    DESK_CURRENCY,
    ChannelId,
    Count,
    Duration,
    Limit,
    People,
    TimeOrOff,
    UserId,
)

REFUND, CREDIT, CHANGE_CONFIG, PUBLISH = "apply_refund", "credit_balance", "change_config", "publish"
"""The tools of Signoff's own that can need approval."""

VARIABLES = {
    REFUND: ("order_id", "amount", "currency", "cumulative", "reason", "account", "tier"),
    CHANGE_CONFIG: ("keys",),
}
"""What a policy's condition sees of them."""

Name = Annotated[str, Field(min_length=1, max_length=60)]


class RungConfig(Section, Rung):
    after: Duration
    to: People


Rungs = Annotated[tuple[RungConfig, ...], AfterValidator(lambda rungs: tuple(sorted(rungs, key=attrgetter("after"))))]


class StageConfig(Section, Stage):
    name: Name | None = None
    approvers: People
    quorum: Count = 1

    @property
    def has_group(self) -> bool:
        return any(map(is_group, self.approvers))

    @model_validator(mode="after")
    def _can_be_met(self) -> Self:
        if self.quorum > len(self.approvers) and not self.has_group:
            raise ValueError(f"a quorum of {self.quorum} needs as many approvers. Add some, or lower it")
        return self


def check_stages(stages: tuple[StageConfig, ...]) -> None:
    if len(stages) > quorum.MOST_STAGES:
        raise ValueError(f"has {len(stages)} stages. A policy can have {quorum.MOST_STAGES}")
    # A group's size isn't known until there is a request.
    named = {number: stage for number, stage in enumerate(stages, 1) if not stage.has_group}
    short = quorum.shortfall({n: quorum.Need(stage.quorum, set(stage.approvers)) for n, stage in named.items()})
    if short.people:
        raise ValueError(
            f"can never be met. Each person counts once, so stages {' and '.join(map(str, short.stages))} "
            f"need {short.people} more between them. Add approvers, or lower a quorum"
        )


class Policy(Conditional):
    name: Name | None = None
    tool: str
    stages: tuple[StageConfig, ...]
    escalate: Rungs = ()
    expire_after: Duration | None = None
    remind_after: Duration | None = None

    @model_validator(mode="after")
    def _can_be_met(self) -> Self:
        if self.tool == CHANGE_CONFIG and not self.stages:
            raise ValueError(f"{CHANGE_CONFIG} always needs a person, so its stages can't be empty")
        if self.tool == REFUND and not self.stages and "reason" in self.variables:
            raise ValueError("can't free a refund by its reason, which the customer or the model chooses")
        check_stages(self.stages)
        if self.tool in VARIABLES:
            self.require_variables_among(VARIABLES[self.tool])
        return self


class Approvals(Section):
    channel: ChannelId
    approvers: People
    barred: tuple[UserId, ...] = ()
    paused: StrictBool = False
    escalate: Rungs = ()
    expire_after: Duration = timedelta(hours=24)
    remind_after: Duration | None = None
    refunds_over: Limit = {DESK_CURRENCY: Decimal(500)}
    auto_refunds_per_day: Limit = {}
    digest_at: TimeOrOff = time(9)
