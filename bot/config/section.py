"""What the parts of `signoff.toml` have in common."""

import re
from collections.abc import Collection
from functools import cached_property
from typing import Any, Self

from pydantic import BaseModel, ConfigDict, model_validator

LOOP_VARIABLE = re.compile(r"\.(?:all|exists|exists_one|filter|map)\(\s*(\w+)")
TYPE_NAMES = ("bool", "bytes", "double", "int", "list", "map", "null_type", "string", "type", "uint")


class Section(BaseModel):
    # A misspelt key would otherwise leave a limit at its default, unnoticed.
    model_config = ConfigDict(extra="forbid", frozen=True)


class Conditional(Section):
    when: str = "true"

    @cached_property
    def program(self) -> Any:
        import cel  # slow to import, and most commands evaluate nothing

        return cel.compile(self.when)

    @cached_property
    def variables(self) -> set[str]:
        return set(self.program.variables()).difference(LOOP_VARIABLE.findall(self.when), TYPE_NAMES)

    def require_variables_among(self, known: Collection[str]) -> None:
        if unknown := self.variables.difference(known):
            there_are = ", ".join(known) or "none"
            raise ValueError(
                f"when = {self.when!r} names {min(unknown)}, which isn't a variable. There are: {there_are}"
            )

    @model_validator(mode="after")
    def _parses(self) -> Self:
        try:
            self.program  # noqa: B018
        except ValueError:
            raise ValueError(f"when = {self.when!r} isn't valid CEL. See https://cel.dev") from None
        return self

    def matches(self, values: Any) -> bool | None:
        """Evaluate the condition on these values, or return None if it can't be evaluated."""
        try:
            result = self.program.execute(values)
        except Exception:
            return None
        return result if isinstance(result, bool) else None
