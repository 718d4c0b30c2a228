"""The shape of `signoff.toml`."""

from collections.abc import Iterable, Mapping
from datetime import timedelta
from decimal import Decimal
from functools import cached_property
from pathlib import Path
from typing import Annotated, Any, NamedTuple, Self, get_args

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from bot.base.catalogue.wording import Language, Wording, check_rewording
from bot.base.hours import Hours
from bot.base.ladder import Ladder, Rung
from bot.config.approvals import CHANGE_CONFIG, CREDIT, PUBLISH, REFUND, Approvals, Policy
from bot.config.desk import Agents, Embeddings, Knowledge, Routing, check_targets
from bot.config.hours import BusinessHours
from bot.config.models import DEFAULT, ModelOptions
from bot.config.money import Budgets, MoneyTools
from bot.config.section import Section
from bot.config.tickets import Tickets
from bot.config.values import DESK_CURRENCY, ChannelId, Count, Currency, Duration, People, UserId, UserOrGroupId
from bot.config.workflows import (
    REPLACEABLE,
    REVIEW,
    SHIPPED,
    SUPPORT,
    TRAVEL,
    TRAVEL_TOOLS,
    McpServer,
    Pipeline,
    PlainName,
    Review,
    Workflow,
    WorkflowTools,
    tool_name,
)

DEFAULT_ESCALATION = timedelta(minutes=30)
DAILY_LIMIT_FACTOR = 10
WEEKS_IN_A_YEAR = 52
ANY_TIER = "default"


class Timing(NamedTuple):
    """A stage's deadlines, each counted from the stage's start."""

    remind_after: timedelta
    ladder: tuple[Rung, ...]
    expire_after: timedelta


def _by_tier(value: object) -> object:
    times = value if isinstance(value, dict) else {ANY_TIER: value}
    return {tier.strip().lower(): time for tier, time in times.items()}


class Limits(Section):
    messages_per_user_per_minute: Count = 20
    message_characters: Count = 40_000
    model_timeout: Duration = timedelta(seconds=90)
    tool_timeout: Duration = timedelta(seconds=60)
    step_timeout: Duration = timedelta(minutes=10)
    runs_at_once: Count = 2000
    steps_per_run: Count = 100
    direct_messages_idle: Duration = timedelta(hours=1)
    quick_lines: Duration = timedelta(minutes=2)


class Sla(Section):
    first_reply: Annotated[dict[str, Duration], BeforeValidator(_by_tier)] = {}


class Retention(Section):
    conversations: Duration | None = None


class Config(Section):
    admins: People
    staff: tuple[UserOrGroupId, ...] = ()
    staff_channel: ChannelId | None = None
    finance: tuple[UserId, ...] = ()
    finance_channel: ChannelId | None = None
    shop: str | None = None
    currency: Currency = "USD"
    mention_only: tuple[ChannelId, ...] = ()
    channels: dict[ChannelId, Workflow] = {}
    approvals: Approvals
    policies: tuple[Policy, ...] = ()
    money: MoneyTools = {}
    budgets: Budgets = ()
    business_hours: BusinessHours | None = None
    sla: Sla = Sla()
    tickets: Tickets | None = None
    limits: Limits = Limits()
    retention: Retention = Retention()
    agents: Agents = Field(default={}, validate_default=True)
    models: ModelOptions = {}
    routing: Routing = Routing()
    embeddings: Embeddings = Embeddings()
    knowledge: Knowledge = Knowledge()
    mcp: dict[PlainName, McpServer] = {}
    tools: WorkflowTools = {}
    review: Review | None = None
    pipeline: Pipeline = Pipeline()
    messages: dict[Language, Annotated[dict[str, str], AfterValidator(check_rewording)]] = {}
    _file: Path = Path("signoff.toml")
    _source: bytes = b""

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
        if REVIEW in self.channels.values() and self.review is None:
            raise ValueError("review: is missing. Add [review], and under it its stages and publish_to")
        if SUPPORT in self.tools:
            raise ValueError("tools.support: give the desk's tools to an agent, under [agents.NAME]")
        return self

    @model_validator(mode="after")
    def _names_exist(self) -> Self:
        check_targets(self.routing.rules, self.agents)
        if unused := self.models.keys() - {DEFAULT, self.routing.model, *self.agents_models}:
            raise ValueError(
                f"models: no agent and no routing names {min(unused)!r}. For the default, write [models.default]"
            )
        if not (self.mcp or self.own_graphs):
            self.check_tool_names(())
        return self

    def check_tool_names(self, found: Iterable[str]) -> None:
        """Raise if a setting names an unknown tool. `found` are the tools of the loaded servers and own graphs."""
        named = {*map(tool_name, self.own_tools), *found, *self.own_graphs}.difference([*REPLACEABLE, PUBLISH])
        guarded = list(dict.fromkeys([REFUND, CREDIT, CHANGE_CONFIG, TRAVEL, *TRAVEL_TOOLS, *sorted(named)]))
        if unknown := [policy.tool for policy in self.policies if policy.tool not in guarded]:
            raise ValueError(f"policies: {unknown[0]!r} isn't a tool that can need approval: {', '.join(guarded)}")
        tools = [tool for tool in guarded if tool not in (CHANGE_CONFIG, TRAVEL)]
        if CREDIT in self.money and CREDIT not in named:
            raise ValueError(f"money: {CREDIT} is a built-in tool, whose money Signoff knows already. Remove it")
        for key, names in (("money", self.money), *(("budgets", budget.tools or ()) for budget in self.budgets)):
            if unknown := [name for name in names if name not in tools]:
                raise ValueError(f"{key}: {unknown[0]!r} isn't a tool. There are: {', '.join(tools)}")

    @model_validator(mode="after")
    def _waits_end(self) -> Self:
        waits = [self.timing(policy).expire_after for policy in (None, *self.every_policy)]
        waits += [self.ladder.rungs[-1].after, *self.sla.first_reply.values()]
        if self.business_hours and max(waits) > WEEKS_IN_A_YEAR * self.business_hours.per_week:
            raise ValueError(
                "business_hours: only open time counts, so a request could wait for over a year. "
                "Open for longer, or shorten expire_after"
            )
        return self

    def read_from(self, file: Path, source: bytes) -> Self:
        self._file, self._source = file.absolute(), source
        return self

    def replacing(self, **parts: Any) -> "Config":
        """Copy the config with these parts replaced. Unlike `model_copy`, this drops all cached values."""
        fields = {name: getattr(self, name) for name in type(self).model_fields}
        return type(self).model_construct(**fields | parts).read_from(self._file, self._source)

    @property
    def source(self) -> bytes:
        """The file's contents at the time when this config was read."""
        return self._source

    @property
    def file(self) -> Path:
        """The config file's path. Paths in the config are relative to its folder."""
        return self._file

    def wording(self, language: Language) -> Wording:
        return self._wordings[language]

    @cached_property
    def _wordings(self) -> dict[Language, Wording]:
        return {language: Wording(language, self.messages.get(language, {})) for language in get_args(Language)}

    @property
    def every_policy(self) -> tuple[Policy, ...]:
        """All the policies, with that of [review] first so that no other can auto-approve a draft."""
        return (self.review.policy, *self.policies) if self.review else self.policies

    @property
    def agents_models(self) -> list[str]:
        """The models that agents name, besides the default."""
        return list(dict.fromkeys(agent.model for agent in self.agents.values() if agent.model))

    @property
    def own_graphs(self) -> set[str]:
        return set(self.channels.values()).difference(SHIPPED)

    @property
    def own_tools(self) -> set[str]:
        """The team's own tools, as they are written for an agent or a workflow."""
        return set[str]().union(*(agent.own_tools for agent in self.agents.values()), *self.tools.values())

    def tools_of(self, workflow: str) -> list[str]:
        """Return the names of the team's tools that a workflow may call."""
        return list(map(tool_name, self.tools.get(workflow, TRAVEL_TOOLS if workflow == TRAVEL else ())))

    def has_channel(self, channel: str) -> bool:
        """Tell whether the config has a use for this channel."""
        return channel in (*self.channels, *self.private_channels, self.review and self.review.publish_to)

    @property
    def alerts_channel(self) -> str:
        return self.staff_channel or self.approvals.channel

    @property
    def first_alerted(self) -> tuple[str, ...]:
        return self.staff or self.approvals.approvers

    @property
    def private_channels(self) -> dict[str, str]:
        """The channels where cards go, each with the config key that names it."""
        finance = {self.finance_channel: "finance_channel"} if self.finance_channel else {}
        return finance | {self.alerts_channel: "staff_channel", self.approvals.channel: "approvals.channel"}

    @cached_property
    def ladder(self) -> Ladder:
        return Ladder(self.approvals.escalate or (Rung(after=DEFAULT_ESCALATION, to=self.admins),), self.hours)

    @cached_property
    def hours(self) -> Hours:
        return self.business_hours.hours if self.business_hours else Hours()

    def timing(self, policy: Policy | None = None) -> Timing:
        """Return a policy's deadlines, taking those that it doesn't set from [approvals]."""
        expire_after = (policy and policy.expire_after) or self.approvals.expire_after
        ladder = tuple(rung for rung in (policy and policy.escalate) or self.ladder.rungs if rung.after < expire_after)
        first_step = ladder[0].after if ladder else expire_after
        remind_after = (policy and policy.remind_after) or self.approvals.remind_after or first_step / 2
        return Timing(remind_after, ladder, expire_after)

    @cached_property
    def stage_approvers(self) -> frozenset[str]:
        """Every user and group that some stage names."""
        stages = (stage.approvers for policy in self.every_policy for stage in policy.stages)
        return frozenset(self.approvals.approvers).union(*stages)

    @cached_property
    def voters(self) -> frozenset[str]:
        """Every user and group that may be asked to vote on some request."""
        ladders = [self.approvals.escalate, *(self.timing(policy).ladder for policy in (None, *self.policies))]
        return self.stage_approvers.union(*(rung.to for ladder in ladders for rung in ladder))

    @cached_property
    def deciders(self) -> frozenset[str]:
        return self.voters.union(self.admins)

    @cached_property
    def all_staff(self) -> frozenset[str]:
        return self.deciders.union(self.staff)

    @cached_property
    def thresholds(self) -> dict[str, Decimal]:
        return self.by_currency(self.approvals.refunds_over)

    @cached_property
    def daily_limits(self) -> dict[str, Decimal]:
        """The most that goes automatically in 24 hours. In a currency that isn't here, the limit is on the number."""
        by_default = {code: DAILY_LIMIT_FACTOR * each for code, each in self.thresholds.items() if each}
        return by_default | self.by_currency(self.approvals.auto_refunds_per_day)

    def by_currency(self, limit: Mapping[str, Decimal]) -> dict[str, Decimal]:
        return {self.currency if code == DESK_CURRENCY else code: most for code, most in limit.items()}

    def currency_of(self, tool: str) -> str:
        """Return the currency that a tool's numbers are in, as long as a call names none."""
        return ((declared := self.money.get(tool)) and declared.fixed_currency) or self.currency
