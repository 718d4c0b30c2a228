"""Whether a request needs approval, and whose: the first policy that matches, or else one of the approvers."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import replace
from decimal import Decimal
from typing import Any, NamedTuple

from bot.approvals.terms import Pause, Ruling
from bot.base import money
from bot.base.money import Money
from bot.base.quorum import Stage
from bot.config.approvals import Policy
from bot.config.schema import Config
from bot.config.workflows import RESERVED


class InAll(NamedTuple):
    """A payment together with the customer's recent ones."""

    values: dict[str, Any]
    """What a condition would see if all of it were asked for at once."""
    total: Money
    elsewhere: Mapping[str, Decimal]
    """What they have had in other currencies."""

    @property
    def why_not_freed(self) -> str:
        total = money.show_all({self.total.currency: self.total.amount, **self.elsewhere})
        return f"With the customer's recent payments it comes to {total}, which no policy frees."


def with_a_person(config: Config, ruling: Ruling, reasons: Collection[str]) -> Ruling:
    """Make a ruling need someone for these reasons, if there are any."""
    if reasons and not ruling.stages:
        return ask_a_person(config, *reasons)
    return replace(ruling, reasons=(*ruling.reasons, *reasons))


def rule_on_call(
    config: Config,
    tool: str,
    arguments: Any,
    why: str = "No policy frees this tool.",
    pause: Pause | None = None,
    in_all: InAll | None = None,
) -> Ruling:
    """Decide whose approval a call needs. A policy that names a workflow covers all that the workflow asks."""
    by_default = ask_a_person(config, "The workflow asks for it." if pause and pause.kind != "tool" else why)
    values = arguments if isinstance(arguments, dict) else {"value": arguments}
    tools = [tool, pause.workflow] if pause else [tool]
    ruling = by_policy(config, tools, values, lambda: by_default)
    if in_all and not frees_all_of_it(ruling, values, in_all):
        at_once = by_policy(config, tools, in_all.values, lambda: Ruling((), ()))
        return with_a_person(config, at_once, [in_all.why_not_freed])
    # A policy that frees a built-in tool counts on that tool's checks, which a graph's namesake doesn't make.
    needs_a_person = pause and (tool in RESERVED or pause.answer_schema is not None)
    return by_default if needs_a_person and not ruling.stages else ruling


def frees_all_of_it(ruling: Ruling, values: dict[str, Any], in_all: InAll) -> bool:
    """Return False if a policy frees a payment only because the customer has asked for their money in parts."""
    if (policy := ruling.policy) is None or ruling.stages:
        return True
    if in_all.elsewhere:  # so no number is comparable
        return bool(policy.matches(_without_numbers(values)))
    return "cumulative" in policy.variables or bool(policy.matches(in_all.values))


def by_policy(config: Config, tools: list[str], values: dict[str, Any], by_default: Callable[[], Ruling]) -> Ruling:
    """Rule by the first policy that matches, or else by default.

    A condition that fails might have been true or false, so the request gets whichever asks for more votes.
    """
    possible, doubts, has_failed, currency = [], [], False, config.currency_of(tools[0])
    for policy in (policy for policy in config.every_policy if policy.tool in tools):
        if (matches := policy.matches(_comparable(currency, policy, values))) is None:
            possible.append(Ruling(policy.stages, (), policy))
            is_foreign = policy.matches(values) is not None
            why = f"is about amounts in {currency}" if is_foreign else "couldn't be evaluated"
            has_failed = has_failed or not is_foreign
            doubts.append(f"The policy “{policy.name or policy.when}” {why}.")
        elif matches:
            possible.append(Ruling(policy.stages, (f"The policy “{policy.name or policy.when}” applies.",), policy))
            break
    else:
        possible.append(by_default())
    strictest = max(possible, key=lambda ruling: sum(stage.quorum for stage in ruling.stages))
    if has_failed and not strictest.stages:
        return ask_a_person(config, *doubts)
    return replace(strictest, reasons=(*doubts, *strictest.reasons))


def _comparable(usual_currency: str, policy: Policy, values: dict[str, Any]) -> dict[str, Any]:
    """Leave out the numbers if they are in another currency than the usual one, and the condition names none."""
    currency = values.get("currency")
    if not isinstance(currency, str) or currency.upper() == usual_currency or "currency" in policy.variables:
        return values
    return _without_numbers(values)


def _without_numbers(values: dict[str, Any]) -> dict[str, Any]:
    kept = {name: value for name, value in values.items() if type(value) not in (int, float)}
    return {name: _without_numbers(value) if isinstance(value, dict) else value for name, value in kept.items()}


def ask_a_person(config: Config, *reasons: str) -> Ruling:
    return Ruling((Stage(approvers=config.approvals.approvers, quorum=1),), reasons)
