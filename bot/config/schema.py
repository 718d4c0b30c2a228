"""The shape of `signoff.toml`."""

from datetime import timedelta
from decimal import Decimal
from functools import cached_property
from pathlib import Path
from typing import Annotated, Self, get_args

from pydantic import AfterValidator, Field, field_validator, model_validator

from bot.catalogue.wording import Language, Wording, check_rewording
from bot.config.desk import Agents, Embeddings, Knowledge, Routing, check_targets, tool_name
from bot.config.section import Conditional, Section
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


class Policy(Conditional):
    tool: str
    stages: tuple[Stage, ...]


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
    tool_timeout: Duration = timedelta(seconds=60)
    direct_messages_idle: Duration = timedelta(hours=1)


class Config(Section):
    admins: People
    staff: tuple[UserOrGroupId, ...] = ()
    staff_channel: ChannelId | None = None
    currency: Currency = "USD"
    mention_only: tuple[ChannelId, ...] = ()
    channels: dict[ChannelId, Workflow]
    approvals: Approvals
    policies: tuple[Policy, ...] = ()
    limits: Limits = Limits()
    agents: Agents = Field(default={}, validate_default=True)
    routing: Routing = Routing()
    embeddings: Embeddings = Embeddings()
    knowledge: Knowledge = Knowledge()
    messages: dict[Language, Annotated[dict[str, str], AfterValidator(check_rewording)]] = {}
    _file: Path = Path("signoff.toml")

    @model_validator(mode="after")
    def _channels_fit(self) -> Self:
        for channel, key in self.private_channels.items():
            if channel in self.channels:
                raise ValueError(
                    f"{key}: {channel} is also under [channels], where customers write. "
                    "Give the team a private channel of its own"
                )
        if unbound := [channel for channel in self.mention_only if channel not in self.channels]:
            raise ValueError(f"mention_only: {unbound[0]} isn't under [channels]. Add it there, or remove it here")
        return self

    @model_validator(mode="after")
    def _names_exist(self) -> Self:
        check_targets(self.routing.rules, self.agents)
        guarded = ["apply_refund", *(tool_name(tool) for agent in self.agents.values() for tool in agent.own_tools)]
        if unknown := [policy.tool for policy in self.policies if policy.tool not in guarded]:
            raise ValueError(f"policies: {unknown[0]!r} isn't a tool that can need approval: {', '.join(guarded)}")
        return self

    def read_from(self, file: Path) -> Self:
        self._file = file.absolute()
        return self

    @property
    def file(self) -> Path:
        """Paths in it count from its folder."""
        return self._file

    def wording(self, language: Language) -> Wording:
        return self._wordings[language]

    @cached_property
    def _wordings(self) -> dict[Language, Wording]:
        return {language: Wording(language, self.messages.get(language, {})) for language in get_args(Language)}

    @property
    def calls_channel(self) -> str:
        return self.staff_channel or self.approvals.channel

    @property
    def first_called(self) -> tuple[str, ...]:
        return self.staff or self.approvals.approvers

    @property
    def private_channels(self) -> dict[str, str]:
        """Where cards go, each with the key that names it."""
        return {self.calls_channel: "staff_channel", self.approvals.channel: "approvals.channel"}

    @cached_property
    def escalations(self) -> tuple[Rung, ...]:
        return self.approvals.escalate or (Rung.model_construct(after=DEFAULT_ESCALATION, to=self.admins),)

    @cached_property
    def ladder(self) -> tuple[Rung, ...]:
        """The escalations that come before a request expires."""
        return tuple(rung for rung in self.escalations if rung.after < self.approvals.expire_after)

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
