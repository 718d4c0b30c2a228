"""Checking what the config says of money against the tools, once they are loaded."""

import re
from collections.abc import Mapping

from bot.base import money
from bot.base.json_schema import Schema, non_null_alternatives
from bot.config.approvals import REFUND
from bot.config.schema import Config
from bot.config.workflows import REPLACEABLE
from bot.spending.arguments import MoneyArguments, parameter
from bot.tools.built_ins import IN_MINOR_UNITS

QUOTED_CODE = re.compile(r"""["']([A-Za-z]{3})["']""")


def check(config: Config, schemas: Mapping[str, Schema]) -> None:
    """Raise `ValueError` if a payment could be misread, or a budget would cover nothing. `schemas` are by tool."""
    for tool, schema in schemas.items():
        if tool not in REPLACEABLE and (found := MoneyArguments.of(config, tool, schema)):
            _check_tool(config, found, schema)
    for budget in config.budgets:
        for tool in set(budget.tools or ()).intersection(schemas) - {REFUND}:
            if not MoneyArguments.of(config, tool, schemas[tool]):
                raise ValueError(f"budgets: {tool} moves no money. Say where its amount is, under [money.{tool}]")


def _check_tool(config: Config, found: MoneyArguments, schema: Schema) -> None:
    tool, declared = found.tool, config.money.get(found.tool)
    named = [found.amount, *([found.currency] if declared and "currency" in declared.model_fields_set else [])]
    for argument in filter(None, named):
        if parameter(schema, argument) is None and not schema.get("additionalProperties"):
            there_are = ", ".join(schema.get("properties", ())) or "none"
            raise ValueError(f"money.{tool}: the tool has no argument {argument!r}. There are: {there_are}")

    if not found.currency and parameter(schema, "currency") is not None:
        raise ValueError(f"money.{tool}: the tool takes a currency, which may be another. Remove `currency` here")

    forms = non_null_alternatives(parameter(schema, found.amount) or {}, schema)
    otherwise = f"If it isn't money, write `{tool} = false` under [money]"
    if not any(form.get("type") in ("number", "integer", "string", None) for form in forms):
        fix = f'Under [money.{tool}], name the number in it, as in amount = "{found.amount}.value"'
        raise ValueError(f"the {found.amount} of {tool} isn't a number. {fix}. {otherwise}")
    described = " ".join(part.get("description") or "" for part in (schema, *forms))
    may_be_cents = IN_MINOR_UNITS.search(described) or found.amount.lower().endswith("cents")
    if may_be_cents and not (declared and "minor_units" in declared.model_fields_set):
        fix = f"Under [money.{tool}], write minor_units = true if it is, or false if it isn't"
        raise ValueError(f"the {found.amount} of {tool} may be in cents. {fix}. {otherwise}")

    for policy in (policy for policy in config.policies if policy.tool == tool and "currency" in policy.variables):
        for code in QUOTED_CODE.findall(policy.when):
            if code != code.upper() and code.upper() in money.known_currencies():
                raise ValueError(f"when = {policy.when!r} would never see {code!r}. Write {code.upper()!r}")
