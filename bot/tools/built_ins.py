"""What a team's tool is given when it does the work of a built-in one."""

from collections.abc import Mapping
from typing import Any

from bot.config.approvals import REFUND
from bot.config.workflows import LOOKUP, TICKET, tool_name
from bot.errors import SignoffError
from bot.tools.own_tool import OwnTool

NEEDED = {LOOKUP: {"order_id"}, REFUND: {"order_id", "amount"}, TICKET: {"summary"}}
OPTIONAL = {LOOKUP: set(), REFUND: {"reason", "currency"}, TICKET: {"priority", "ticket"}}


def check(reference: str, tool: OwnTool) -> None:
    name, schema = tool_name(reference), tool.arguments.model_json_schema()
    parameters, required = schema.get("properties", {}), set(schema.get("required", ()))
    # A whole number would be in cents for one tool, and in dollars for another.
    is_in_doubt = "integer" in str(parameters.get("amount", {}).get("type"))
    needs_more = not required <= NEEDED[name] | OPTIONAL[name] or (name == LOOKUP and tool.filled_in)
    if is_in_doubt or needs_more or not NEEDED[name] <= parameters.keys():
        besides = f" but {' or '.join(sorted(OPTIONAL[name]))}" if OPTIONAL[name] else ""
        raise SignoffError(
            f"{reference} has the name of a built-in tool, and so would do its work. For that it must take "
            f"{' and '.join(sorted(NEEDED[name]))}{', with decimals in the amount' * (name == REFUND)}, "
            f"and need nothing else{besides}. To leave out a server's, set `performs = []` on the server."
        )


def fitted(tool: OwnTool, values: Mapping[str, Any]) -> dict[str, Any]:
    """Those that it takes. An amount comes as exact text, and is made a number only for a tool that insists."""
    parameters = tool.arguments.model_json_schema()["properties"]
    taken = {name: value for name, value in values.items() if name in parameters}
    if "amount" in taken and "string" not in str(parameters["amount"]):
        taken["amount"] = float(taken["amount"])
    return taken
