"""What the parts of `signoff.toml` have in common."""

from functools import cached_property
from typing import Any, Self

from pydantic import BaseModel, ConfigDict, model_validator


class Section(BaseModel):
    # A misspelt key would otherwise leave a limit at its default, unnoticed.
    model_config = ConfigDict(extra="forbid", frozen=True)


class Conditional(Section):
    when: str = "true"

    @cached_property
    def program(self) -> Any:
        import cel  # slow to import, and most commands evaluate nothing

        return cel.compile(self.when)

    @model_validator(mode="after")
    def _parses(self) -> Self:
        try:
            self.program  # noqa: B018
        except ValueError:
            raise ValueError(f"when = {self.when!r} isn't valid CEL. See https://cel.dev") from None
        return self

    def matches(self, values: Any) -> bool | None:
        """None if the condition can't be evaluated on these values."""
        try:
            result = self.program.execute(values)
        except Exception:
            return None
        return result if isinstance(result, bool) else None
