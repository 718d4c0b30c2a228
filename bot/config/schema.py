"""The shape of `signoff.toml`."""

from datetime import timedelta
from decimal import Decimal
from functools import cached_property
from typing import Any, Literal, Self

from pydantic import BaseModel, ConfigDict, field_validator, model_validator

from bot.config.values import (
    DESK_CURRENCY,
    ChannelId,
    Count,
    Currency,
    Duration,
    Limit,
    People,
    UserOrGroupId,
    Workflow,
    is_group,
)

DEFAULT_ESCALATION = timedelta(minutes=30)
DAILY_LIMIT_FACTOR = 10


class Section(BaseModel):
    # A misspelt key would otherwise leave a limit at its default, unnoticed.
    model_config = ConfigDict(extra="forbid", frozen=True)


class Rung(Section):
    after: Duration
    to: People


class Stage(Section):
    approvers: People
    quorum: Count = 1

    @model_validator(mode="after")
    def _can_be_met(self) -> Self:
        if self.quorum > len(self.approvers) and not any(map(is_group, self.approvers)):
            raise ValueError(f"a quorum of {self.quorum} needs as many approvers. Add some, or lower it")
        return self


class Policy(Section):
    tool: Literal["apply_refund"]
    when: str = "true"
    stages: tuple[Stage, ...]

    @cached_property
    def _program(self) -> Any:
        import cel  # slow to import, and most desks have no policies

        return cel.compile(self.when)

    @model_validator(mode="after")
    def _parses(self) -> Self:
        try:
            self._program  # noqa: B018
        except ValueError:
            raise ValueError(f'when = {self.when!r} isn\'t valid CEL. An example: "cumulative > 2000"') from None
        return self

    def matches(self, values: dict[str, Any]) -> bool | None:
        """None if the condition can't be evaluated on these values."""
        try:
            result = self._program.execute(values)
        except Exception:
            return None
        return result if isinstance(result, bool) else None


class Approvals(Section):
    channel: ChannelId
    approvers: People
    escalate: tuple[Rung, ...] = ()
    expire_after: Duration = timedelta(hours=24)
    refunds_over: Limit = {DESK_CURRENCY: Decimal(500)}
    auto_refunds_per_day: Limit = {}

    @field_validator("escalate")
    @classmethod
    def _in_order(cls, rungs: tuple[Rung, ...]) -> tuple[Rung, ...]:
        return tuple(sorted(rungs, key=lambda rung: rung.after))


class Limits(Section):
    messages_per_user_per_minute: Count = 20
    message_characters: Count = 40_000
    model_timeout: Duration = timedelta(seconds=30)


class Config(Section):
    admins: People
    staff: tuple[UserOrGroupId, ...] = ()
    currency: Currency = "USD"
    mention_only: tuple[ChannelId, ...] = ()
    channels: dict[ChannelId, Workflow]
    approvals: Approvals
    policies: tuple[Policy, ...] = ()
    limits: Limits = Limits()

    @model_validator(mode="after")
    def _channels_fit(self) -> Self:
        if self.approvals.channel in self.channels:
            raise ValueError(
                f"approvals.channel: {self.approvals.channel} is also under [channels], where customers write. "
                "Give the approvers a private channel of their own"
            )
        if unbound := [channel for channel in self.mention_only if channel not in self.channels]:
            raise ValueError(f"mention_only: {unbound[0]} isn't under [channels]. Add it there, or remove it here")
        return self

    @cached_property
    def ladder(self) -> tuple[Rung, ...]:
        """The escalations that come before expiry."""
        rungs = self.approvals.escalate or (Rung.model_construct(after=DEFAULT_ESCALATION, to=self.admins),)
        return tuple(rung for rung in rungs if rung.after < self.approvals.expire_after)

    @cached_property
    def voters(self) -> frozenset[str]:
        """Every user and group that some request may be put before."""
        lists = [self.approvals.approvers, *(rung.to for rung in (*self.approvals.escalate, *self.ladder))]
        lists += [stage.approvers for policy in self.policies for stage in policy.stages]
        return frozenset().union(*lists)

    @cached_property
    def deciders(self) -> frozenset[str]:
        return self.voters.union(self.admins)

    @cached_property
    def all_staff(self) -> frozenset[str]:
        return self.deciders.union(self.staff)

    def refunds_over(self, currency: str) -> Decimal | None:
        """None for a currency that has no limit set, in which every refund needs approval."""
        return self._limit(self.approvals.refunds_over, currency)

    def auto_refunds_per_day(self, currency: str) -> Decimal:
        limit = self._limit(self.approvals.auto_refunds_per_day, currency)
        return DAILY_LIMIT_FACTOR * (self.refunds_over(currency) or Decimal(0)) if limit is None else limit

    def _limit(self, limits: dict[str, Decimal], currency: str) -> Decimal | None:
        return limits.get(currency, limits.get(DESK_CURRENCY) if currency == self.currency else None)
