"""What a team's tool is given when it does the work of a built-in one."""

import re
from collections.abc import Mapping
from typing import Any

from bot.base.errors import SignoffError
from bot.base.json_schema import Schema, non_null_alternatives
from bot.config.approvals import REFUND
from bot.config.workflows import LOOKUP, TICKET, tool_name
from bot.tools.own_tool import OwnTool

NEEDED = {LOOKUP: {"order_id"}, REFUND: {"order_id", "amount"}, TICKET: {"summary"}}
OPTIONAL = {LOOKUP: set(), REFUND: {"reason", "currency"}, TICKET: {"priority", "ticket", "thread"}}
IN_MINOR_UNITS = re.compile(
    r"(?<!not )\b(in|of) (\S+ )?(cents|pence|minor units?)\b|\((cents|pence)\)|smallest (currency )?unit", re.IGNORECASE
)


def check(reference: str, tool: OwnTool) -> None:
    name, schema = tool_name(reference), tool.schema
    parameters, required = schema.get("properties", {}), set(schema.get("required", ()))
    needs_more = not required <= NEEDED[name] | OPTIONAL[name] or (name == LOOKUP and tool.filled_in)
    if needs_more or not NEEDED[name] <= parameters.keys() or (name == REFUND and _may_mean_cents(schema)):
        besides = f" but {' or '.join(sorted(OPTIONAL[name]))}" if OPTIONAL[name] else ""
        units = ", with decimals in the amount (19.99, not cents)" * (name == REFUND)
        raise SignoffError(
            f"{reference} has the name of a built-in tool, and so would do its work. For that it must take "
            f"{' and '.join(sorted(NEEDED[name]))}{units}, "
            f"and need nothing else{besides}. To leave out a server's, set `performs = []` on the server."
        )


def fitted(tool: OwnTool, values: Mapping[str, Any]) -> dict[str, Any]:
    """Keep the values that a tool takes. An amount is exact text, made a number only for a tool that insists."""
    schema = tool.schema
    taken = {name: value for name, value in values.items() if name in schema["properties"]}
    if "amount" in taken and not any(form.get("type") == "string" for form in _forms_of_amount(schema)):
        taken["amount"] = float(taken["amount"])
    return taken


def _forms_of_amount(schema: Schema) -> list[Schema]:
    return non_null_alternatives(schema["properties"]["amount"], schema)


def _may_mean_cents(schema: Schema) -> bool:
    """Tell whether a tool's amount may be in cents. A whole number is cents for one tool, and dollars for another."""
    forms = _forms_of_amount(schema)
    if any(IN_MINOR_UNITS.search(part.get("description") or "") for part in (schema, *forms)):
        return True
    if any(form.get("type") == "number" and form.get("multipleOf", 0) < 1 for form in forms):
        return False
    return any(
        form.get("type") not in ("string", None) or not re.search(form.get("pattern", ""), "19.99") for form in forms
    )
