"""What the kinds with JSON arguments share: how a call is ruled on, lowered and edited, with or without money."""

import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import Any, ClassVar, NamedTuple

from bot.actions import lowering
from bot.actions.action import Action, Amendment
from bot.actions.source import HAS_COMMENTS, Source
from bot.approvals import comments, policies, submitting
from bot.approvals.states import State
from bot.approvals.terms import Pause, Ruling
from bot.base.json_schema import Schema, problem_with
from bot.base.money import Money
from bot.config.schema import Config
from bot.spending import limits, totals
from bot.spending.arguments import MoneyArguments
from bot.spending.limits import BAD_ENDINGS, DOUBTFUL_ENDINGS, Facts, LedgerOutflow, MoneyTerms, Outflow, endings_among
from bot.spending.totals import Payee
from bot.store import names, restores, texts
from bot.store.database import Tx
from graphs.refusal import Refusal

EARLIER = "A recent request of theirs with this tool"
REPEATED = "The same amount was asked for in this thread in the last 24 hours."
REPEATED_BY_ACCOUNT = "This account has asked for the same amount in the last 24 hours."
OF_CUSTOMER = ("account", "tier")


class CallTerms(MoneyTerms, frozen=True):
    money_arguments: MoneyArguments | None = None
    hidden: tuple[str, ...] = OF_CUSTOMER
    """Which facts about the customer its policies can't see, because they see an argument of that name."""


class Asked(NamedTuple):
    """A call whose money, if it moves any, has been read and found sound."""

    tool: str
    arguments: Any
    pause: Pause | None
    money_arguments: MoneyArguments | None = None
    money: Money | None = None
    hidden: tuple[str, ...] = OF_CUSTOMER

    def rule(self, config: Config, of_customer: Mapping[str, str], facts: Facts | None, outflow: Outflow) -> Ruling:
        ours = {name: value for name, value in of_customer.items() if name not in self.hidden}
        arguments = self.arguments | ours if ours and isinstance(self.arguments, dict) else self.arguments
        if not (self.money_arguments and self.money and facts):
            return policies.rule_on_call(config, self.tool, arguments, pause=self.pause)
        values, at_once = (
            self.money_arguments.for_conditions(arguments, self.money._replace(amount=amount), facts.cumulative)
            for amount in (self.money.amount, facts.cumulative)
        )
        in_all = facts.in_all(at_once, self.money.currency)
        ruling = policies.rule_on_call(config, self.tool, values, pause=self.pause, in_all=in_all)
        return limits.impose(config, ruling, self.tool, self.money, facts, outflow)

    @property
    def columns(self) -> dict[str, Any]:
        return {"tool": self.tool, **(self.money._asdict() if self.money else {})}


def read(config: Config, tool: str, arguments: Any, schema: Schema, pause: Pause | None = None) -> Asked | Refusal:
    """Read a call, or refuse it if its money is unsound. `schema` is that of the tool's arguments, if it is known."""
    is_question = pause is not None and pause.kind == "value"
    find = MoneyArguments.in_question if is_question else MoneyArguments.of
    # A model can't pose as another tier by adding an argument that the tool doesn't have.
    hidden = tuple(name for name in OF_CUSTOMER if name in schema.get("properties", OF_CUSTOMER if pause else ()))
    return _with_money(Asked(tool, arguments, pause, find(config, tool, schema, arguments), hidden=hidden))


def _with_money(asked: Asked) -> Asked | Refusal:
    found = asked.money_arguments.read(asked.arguments) if asked.money_arguments else None
    return found if isinstance(found, Refusal) else asked._replace(money=found)


@dataclass(frozen=True)
class Call(Action):
    terms: CallTerms

    terms_type: ClassVar[type[CallTerms]] = CallTerms
    interest = "own_link"

    @property
    def title(self) -> str:
        return f"Pay {self.subject}" if self.money else super().title

    @property
    def can_be_lowered(self) -> bool:
        """Whether it moves money, and is made by Signoff or by a graph that takes other arguments."""
        pause = self.terms.pause
        return bool(self.terms.money_arguments) and (pause is None or pause.kind == "tool" or pause.can_edit)

    def ruling(self, config: Config, requested: str, outflow: Outflow) -> Ruling | None:
        if self.is_silent:
            return None
        terms = self.terms
        asked = Asked(
            self.tool, json.loads(requested or "{}"), terms.pause, terms.money_arguments, self.money, terms.hidden
        )
        return asked.rule(config, terms.of_customer, terms.facts, outflow)

    def amendment(self, tx: Tx, config: Config, change: Decimal | dict[str, Any]) -> Amendment | Refusal:
        return self._lowered(tx, config, change) if isinstance(change, Decimal) else self._edited(tx, config, change)

    def _lowered(self, tx: Tx, config: Config, amount: Decimal) -> Amendment | Refusal:
        if refusal := lowering.objection(self, amount):
            return refusal
        assert self.money and self.terms.money_arguments
        before = json.loads(texts.about(tx, self.id).get("requested", "{}"))
        arguments = self.terms.money_arguments.with_amount(before, self.money._replace(amount=amount))
        if isinstance(arguments, Refusal):
            return arguments
        return self._graphs_objection(arguments) or lowering.to(tx, config, self, amount, _written(arguments))

    def _edited(self, tx: Tx, config: Config, arguments: dict[str, Any]) -> Amendment | Refusal:
        """Work out the call with other arguments, on which policies rule afresh."""
        if not (pause := self.terms.pause) or not pause.can_edit:
            return Refusal("no_edits")
        where = self.terms.money_arguments or MoneyArguments.of(config, self.tool, {}, arguments)
        asked = self._graphs_objection(arguments) or _with_money(
            Asked(self.tool, arguments, pause, where, hidden=self.terms.hidden)
        )
        if isinstance(asked, Refusal):
            return asked
        facts, payee = None, Payee.behind(tx, self)
        if asked.money:
            earlier = totals.of_customer(tx, payee, but_for=self.id)
            warnings = self.terms.facts.model_dump(include={"cautions", "doubts"}) if self.terms.facts else {}
            facts = Facts.after(earlier, asked.money, **warnings)
        particulars: dict[str, Any] = {"facts": facts, "money_arguments": where, "hidden": asked.hidden}
        if (ruling := asked.rule(config, self.terms.of_customer, facts, LedgerOutflow(tx, config, payee))).stages:
            stakes = {"interested": self.terms.interested, "owners": self.terms.owners}
            terms = self.terms_type.under(config, ruling, pause=pause, **stakes, **particulars)
        else:
            terms = self.terms.model_copy(update=particulars)
        return Amendment(State.EDITED, "changed it, and it is now", terms, _written(arguments), asked.columns)

    def _graphs_objection(self, arguments: dict[str, Any]) -> Refusal | None:
        schema = self.terms.pause.decision_schema if self.terms.pause else None
        decision = {"type": "edit", "edited_action": {"name": self.tool, "args": arguments}}
        problem = schema and problem_with(decision, schema)
        return Refusal("bad_edit", {"problem": problem}) if problem else None


def _written(arguments: dict[str, Any]) -> dict[str, str]:
    return {"requested": json.dumps(arguments, ensure_ascii=False)}


def terms_for(
    tx: Tx, config: Config, kind: type[Call], source: Source, asked: Asked, cautions: Sequence[str] = (), **more: Any
) -> CallTerms:
    """Rule on a new call, and return its terms. `cautions` are the caller's own reasons why it needs a person."""
    customer, payee = source.order_book.customer, source.order_book.payee
    earlier, outflow = submitting.replaced_call(tx, kind, source.thread, asked.tool), LedgerOutflow(tx, config, payee)
    cautions = [*cautions, *restores.doubts(tx, source.asked_in[0])]
    more |= {"pause": asked.pause, "asked_in": source.asked_in, **submitting.in_place_of(earlier)}
    more |= {"hidden": asked.hidden, **source.of_customer}
    if asked.money is None:
        ruling = policies.with_a_person(config, asked.rule(config, source.of_customer, None, outflow), cautions)
        return kind.terms_type.under(config, ruling, **more)

    linked_by, states = source.new_links(tx), totals.recent_states(tx, payee, asked.tool)
    cautions += source.cautions(linked_by)
    cautions += [HAS_COMMENTS] if earlier and comments.on(tx, earlier) else []
    cautions += _cautions(tx, source, asked.tool, asked.money, states)
    doubts = [f"{EARLIER} {how}. Check whether it was paid." for how in endings_among(states, DOUBTFUL_ENDINGS)]
    warnings = {"cautions": cautions, "doubts": doubts, "paused": config.approvals.paused}
    facts = Facts.after(totals.of_customer(tx, payee), asked.money, **warnings)
    ruling = asked.rule(config, source.of_customer, facts, outflow)
    limits.announce_daily_limit(tx, config, ruling)
    names.keep(tx, customer.id, customer.name)
    more |= {"interested": linked_by, "owners": source.owners_of(tx, source.order_book.email) if ruling.stages else ()}
    return kind.terms_type.under(config, ruling, facts=facts, money_arguments=asked.money_arguments, **more)


def _cautions(tx: Tx, source: Source, tool: str, asked: Money, states: set[State]) -> Iterator[str]:
    yield from (f"{EARLIER} {how}." for how in endings_among(states, BAD_ENDINGS))
    if totals.is_repeat(tx, source.order_book.payee, source.thread, tool, asked):
        yield REPEATED_BY_ACCOUNT if source.order_book.account else REPEATED
