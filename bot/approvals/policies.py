"""Whether a request needs approval, and whose: the first policy that matches, or else one of the approvers."""

from collections.abc import Callable, Collection
from dataclasses import replace
from typing import Any

from bot.approvals.terms import Pause, Ruling
from bot.base.quorum import Stage
from bot.config.approvals import Policy
from bot.config.schema import Config
from bot.config.workflows import RESERVED


def with_a_person(config: Config, ruling: Ruling, reasons: Collection[str]) -> Ruling:
    """Make a ruling need someone for these reasons, if there are any."""
    if reasons and not ruling.stages:
        return ask_a_person(config, *reasons)
    return replace(ruling, reasons=(*ruling.reasons, *reasons))


def rule_on_call(
    config: Config, tool: str, arguments: Any, why: str = "No policy frees this tool.", pause: Pause | None = None
) -> Ruling:
    """Decide whose approval a call needs. A policy that names a workflow covers all that the workflow asks."""
    if pause is None:
        return by_policy(config, [tool], arguments, lambda: ask_a_person(config, why))
    values = arguments if isinstance(arguments, dict) else {"value": arguments}
    by_default = ask_a_person(config, why if pause.kind == "tool" else "The workflow asks for it.")
    ruling = by_policy(config, [tool, pause.workflow], values, lambda: by_default)
    # A policy that frees a built-in tool counts on that tool's checks, which a graph's namesake doesn't make.
    needs_a_person = tool in RESERVED or pause.answer_schema is not None
    return by_default if needs_a_person and not ruling.stages else ruling


def by_policy(config: Config, tools: list[str], values: dict[str, Any], by_default: Callable[[], Ruling]) -> Ruling:
    """Rule by the first policy that matches, or else by default.

    A condition that fails might have been true or false, so the request gets whichever asks for more votes.
    """
    possible, doubts, has_failed = [], [], False
    for policy in (policy for policy in config.every_policy if policy.tool in tools):
        if (matches := policy.matches(_comparable(config, policy, values))) is None:
            possible.append(Ruling(policy.stages, (), policy))
            is_foreign = policy.matches(values) is not None
            why = f"is about amounts in {config.currency}" if is_foreign else "couldn't be evaluated"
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


def _comparable(config: Config, policy: Policy, values: dict[str, Any]) -> dict[str, Any]:
    """Leave out the numbers if they are in another currency than the desk's, and the condition names none."""
    currency = values.get("currency")
    if not isinstance(currency, str) or currency.upper() == config.currency or "currency" in policy.variables:
        return values
    return {name: value for name, value in values.items() if type(value) not in (int, float)}


def ask_a_person(config: Config, *reasons: str) -> Ruling:
    return Ruling((Stage(approvers=config.approvals.approvers, quorum=1),), reasons)
