"""Filing a ticket in a team's tracker: a ticket becomes the arguments of its tool."""

import json
import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any
from urllib.parse import quote

from pydantic import ValidationError, create_model

from bot.base.errors import SignoffError
from bot.config.tickets import OF_A_TICKET, PLACEHOLDER, Tickets
from bot.tools.own_tool import Caller, OwnTool
from bot.tools.tracker_answers import fields_of
from graphs.desk.tools import TeamsTool, problems_in

ZERO_WIDTH_SPACE = "\u200b"
SAMPLE = dict.fromkeys(OF_A_TICKET, "sample") | {"priority": "high"}


@dataclass(frozen=True)
class Tracker(OwnTool):
    """The tool of `[tickets]`, made to take a ticket as `create_ticket` does."""

    tool: OwnTool
    mapping: Tickets

    @classmethod
    def of(cls, tool: OwnTool, mapping: Tickets) -> "Tracker":
        """Make the tracker, or raise if the tool wouldn't take what the mapping gives it."""
        fields: dict[str, Any] = dict.fromkeys(OF_A_TICKET, (str, ...))
        tracker = cls(create_model("Ticket", __base__=TeamsTool, **fields), frozenset(Caller._fields), tool, mapping)
        known = tool.schema.get("properties", {})
        if unknown := mapping.arguments.keys() - known.keys():
            raise SignoffError(f"tickets.arguments: {mapping.tool} has no {min(unknown)}. It has: {', '.join(known)}.")
        try:
            tool.arguments.model_validate(tracker._filled_in(mapping.arguments, SAMPLE))
        except ValidationError as error:
            raise SignoffError(f"tickets.arguments: {mapping.tool} won't take them. {problems_in(error)}") from None
        return tracker

    async def reach(self) -> None:
        await self.tool.reach()

    async def _call(self, arguments: dict[str, Any], ours: dict[str, Any]) -> str:
        result = await self.tool.call(self._filled_in(self.mapping.arguments, arguments), Caller(**ours))
        fields = dict(reversed(list(fields_of(result))))
        if (link := self.mapping.link) and fields.keys() >= set(PLACEHOLDER.findall(link)):
            return json.dumps({"link": PLACEHOLDER.sub(lambda name: quote(fields[name[1]], safe=""), link)})
        return result

    def _filled_in(self, template: Any, ticket: Mapping[str, str]) -> Any:
        if isinstance(template, dict):
            return {name: self._filled_in(inner, ticket) for name, inner in template.items()}
        if isinstance(template, list):
            return [self._filled_in(inner, ticket) for inner in template]
        if not isinstance(template, str):
            return template
        with suppress(ValueError):  # an argument that is itself JSON must stay so, whatever a customer writes
            if isinstance(inner := json.loads(template), dict | list):
                return json.dumps(self._filled_in(inner, ticket))
        priorities: Mapping[Any, str | int] = self.mapping.priorities
        values = {**ticket, "priority": priorities.get(ticket["priority"], ticket["priority"])}
        if self.mapping.markdown:
            values["summary"] = _as_code(ticket["summary"])
        if whole := PLACEHOLDER.fullmatch(template):  # so that a priority can be a number
            return values[whole[1]]
        return PLACEHOLDER.sub(lambda name: str(values[name[1]]), template)


def _as_code(text: str) -> str:
    """Fence a customer's words, so that they mention nobody and load no image."""
    # Jira's server knows no longer fence than this, and turns it into {code}, so the words must hold neither.
    inert = re.sub(r"`(?=`)|\{(?=code)", rf"\g<0>{ZERO_WIDTH_SPACE}", text, flags=re.IGNORECASE)
    return f"\n```\n{inert}\n```\n"
