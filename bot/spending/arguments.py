"""Finding the money in a call's arguments."""

import re
from collections.abc import Mapping
from decimal import Decimal
from typing import Any, Self

from pydantic import BaseModel

from bot.base import money
from bot.base.json_schema import Schema, alternatives, but_for_null, problem_with
from bot.base.money import Money
from bot.config.money import MoneyTool
from bot.config.schema import Config
from graphs.refusal import Refusal

PLAIN_NUMBER = re.compile(r"-?[0-9]{1,40}(\.[0-9]{1,40})?")
"""Text that any tool reads as Signoff does. A Python tool's `Decimal` arrives as text."""
VARIABLES = ("amount", "currency", "cumulative")
"""What a policy's condition sees of any payment, besides the tool's own arguments."""


class MoneyArguments(BaseModel, frozen=True):
    """Where a tool's calls hold their money. A request keeps it, so that an edit of the config can't move it."""

    tool: str
    amount: str
    minor_units: bool = False
    currency: str | None = None
    """The argument that holds it, unless it is fixed."""
    usual_currency: str
    amount_schema: dict[str, Any] = {}
    """Which numbers the tool takes."""

    @classmethod
    def of(cls, config: Config, tool: str, schema: Schema, arguments: Any = None) -> Self | None:
        """Return None if the tool moves no money. `schema` is that of its arguments, and empty if it isn't known."""
        has_amount = "amount" in schema.get("properties", ()) or (isinstance(arguments, dict) and "amount" in arguments)
        if (declared := config.money.get(tool, MoneyTool() if has_amount else None)) is None:
            return None
        default = (parameter(schema, declared.currency) or {}).get("default")
        forms = alternatives(parameter(schema, declared.amount) or {}, schema)
        numeric = [form for form in forms if form.get("type") in ("number", "integer")]
        return cls(
            tool=tool,
            amount=declared.amount,
            minor_units=declared.minor_units,
            currency=None if declared.fixed_currency else declared.currency,
            usual_currency=declared.fixed_currency or (default if isinstance(default, str) else config.currency),
            amount_schema={"anyOf": numeric} if numeric else {},
        )

    @classmethod
    def in_question(cls, config: Config, workflow: str, schema: Schema, value: Any) -> Self | None:
        """Do the same for a plain interrupt. That is no call, so an `amount` that is only words isn't money."""
        is_money = workflow in config.money or _is_number(_at(value, "amount"))
        return cls.of(config, workflow, schema, value) if is_money else None

    def read(self, arguments: Any) -> Money | Refusal:
        def refusal(code: str, **values: str) -> Refusal:
            return Refusal(code, {"tool": self.tool, **values})

        given = _at(arguments, self.currency) if self.currency else None
        currency = str(self.usual_currency if given is None else given).upper()
        if currency not in money.known_currencies():
            return refusal("unknown_currency")
        if not (_is_number(written := _at(arguments, self.amount)) and (number := Decimal(str(written))).is_finite()):
            return refusal("no_amount_given", argument=self.amount)
        amount = number.scaleb(-self._decimals(currency))
        if not 0 < amount < money.LARGEST_AMOUNT:
            return refusal("amount_out_of_range")
        step = Decimal(1).scaleb(-money.decimals(currency))
        if number != number.quantize(step.scaleb(self._decimals(currency))):
            return refusal("amount_too_precise", amount=money.show(step, currency))
        return Money(amount, currency)

    def with_amount(self, arguments: dict[str, Any], new: Money) -> dict[str, Any] | Refusal:
        """Return the arguments for another amount, which is written as the first was, or why the tool can't take it."""
        number, was = new.amount.scaleb(self._decimals(new.currency)), _at(arguments, self.amount)
        value = f"{number:f}" if isinstance(was, str) else _as_json(number)
        changed = _with(arguments, self.amount, value)
        if (found := self.read(changed)) != new:
            return found if isinstance(found, Refusal) else Refusal("bad_edit", {"problem": "It has too many digits."})
        problem = problem_with(_as_json(number), self.amount_schema)
        return Refusal("bad_edit", {"problem": problem}) if problem else changed

    def for_conditions(self, arguments: dict[str, Any], asked: Money, cumulative: Decimal) -> dict[str, Any]:
        """Return what a policy's condition sees. A tool's own `amount` keeps its units.

        CEL has no decimal type. These floats are only compared, never paid.
        """
        number, was = asked.amount.scaleb(self._decimals(asked.currency)), _at(arguments, self.amount)
        values = _with(arguments, self.amount, _as_json(number) if type(was) is int else float(number))
        if self.currency:
            values = _with(values, self.currency, asked.currency)
        return {"amount": float(asked.amount), **values, "currency": asked.currency, "cumulative": float(cumulative)}

    def _decimals(self, currency: str) -> int:
        return money.decimals(currency) if self.minor_units else 0


def _is_number(value: object) -> bool:
    return type(value) in (int, float) or (isinstance(value, str) and bool(PLAIN_NUMBER.fullmatch(value)))


def parameter(schema: Schema, path: str) -> Schema | None:
    """Return the schema of an argument, or of a value inside one, if the tool takes it."""
    found: Any = schema
    for name in path.split("."):
        if (found := but_for_null(found, schema).get("properties", {}).get(name)) is None:
            return None
    return found if isinstance(found, Mapping) else {}


def _as_json(number: Decimal) -> int | float:
    return int(number) if number == number.to_integral_value() else float(number)


def _at(arguments: Any, path: str) -> Any:
    for name in path.split("."):
        arguments = arguments.get(name) if isinstance(arguments, dict) else None
    return arguments


def _with(arguments: Any, path: str, value: Any) -> dict[str, Any]:
    name, _, rest = path.partition(".")
    around = arguments if isinstance(arguments, dict) else {}
    return around | {name: _with(around.get(name), rest, value) if rest else value}
