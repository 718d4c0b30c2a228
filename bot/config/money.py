"""The parts of `signoff.toml` that say which tools move money, and how much may go in a period."""

from typing import Annotated, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, StrictBool, model_validator

from bot.base import money
from bot.config.approvals import Name
from bot.config.section import Section
from bot.config.values import Limit
from bot.config.workflows import RESERVED

Argument = Annotated[str, Field(pattern=r"^[^.\s]+(\.[^.\s]+)*$", max_length=100)]
"""An argument's name. With dots, it is the way to a value inside one."""


class MoneyTool(Section):
    amount: Argument = "amount"
    minor_units: StrictBool = False
    currency: Argument = "currency"
    """A code, or the argument that holds one."""

    @property
    def fixed_currency(self) -> str | None:
        return self.currency.upper() if self.currency.upper() in money.known_currencies() else None


def _table_or_switch(value: object) -> object:
    return {} if value is True else None if value is False else value


def _not_built_in(tool: str) -> str:
    if tool in RESERVED:
        raise ValueError("is a built-in tool, whose money Signoff knows already. Remove it")
    return tool


MoneyTools = dict[
    Annotated[str, AfterValidator(_not_built_in)], Annotated[MoneyTool | None, BeforeValidator(_table_or_switch)]
]
"""By a tool's name, with None for one whose amount isn't money."""


class Budget(Section):
    name: Name
    tools: tuple[str, ...] | None = None
    """None covers all money."""
    amount: Limit
    per: Literal["day", "week", "month"]
    per_account: StrictBool = False
    """If so, each account has this amount to itself, and so does each customer who is in none."""

    @model_validator(mode="after")
    def _covers_something(self) -> Self:
        if self.tools == ():
            raise ValueError("its tools are empty. Name one, or leave `tools` out to cover all money")
        if not self.amount:
            raise ValueError("its amount is empty. Write a number, or a table such as { USD = 500, EUR = 450 }")
        return self

    def covers(self, tool: str) -> bool:
        return self.tools is None or tool in self.tools


def _named_apart(budgets: tuple[Budget, ...]) -> tuple[Budget, ...]:
    names = [budget.name for budget in budgets]
    if twice := [name for name in names if names.count(name) > 1]:
        raise ValueError(f"two are named {twice[0]!r}. Rename one")
    return budgets


Budgets = Annotated[tuple[Budget, ...], AfterValidator(_named_apart)]
