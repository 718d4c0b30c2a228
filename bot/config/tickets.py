"""`[tickets]` in `signoff.toml`: a tracker's tool, and how a ticket becomes its arguments."""

import re
from typing import Annotated, Any, Self, get_args

from pydantic import AfterValidator, Field, StrictBool, model_validator

from bot.config.section import Section
from bot.config.workflows import check_own_tool
from graphs.desk.turn import Priority

PLACEHOLDER = re.compile(r"\{(\w+)\}")
OF_A_TICKET = ("ticket", "title", "summary", "priority", "account", "tier", "customer", "thread")


class Tickets(Section):
    tool: Annotated[str, AfterValidator(check_own_tool)]
    arguments: dict[str, Any]
    priorities: dict[Priority, str | int] = {}
    """What the tracker calls each."""
    link: Annotated[str, Field(pattern=r"^https?://[^\s{}/]+/\S*$")] | None = None
    """For a tracker whose answer has no address. Its placeholders are fields of that answer."""
    markdown: StrictBool = True
    """Whether the tracker reads the summary as Markdown."""

    @model_validator(mode="after")
    def _can_be_filled_in(self) -> Self:
        if unknown := set(PLACEHOLDER.findall(repr(self.arguments))).difference(OF_A_TICKET):
            raise ValueError(f"{{{min(unknown)}}} isn't part of a ticket. There are: {', '.join(OF_A_TICKET)}")
        if self.priorities and (missing := [name for name in get_args(Priority) if name not in self.priorities]):
            raise ValueError(f"its priorities lack {', '.join(missing)}. Give all four, or none")
        return self
