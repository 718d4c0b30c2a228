"""What a team's tool is given when it performs the effect of a built-in one."""

from collections.abc import Mapping
from typing import Any

from bot.config.approvals import REFUND
from bot.config.workflows import TICKET, tool_name
from bot.errors import SignoffError
from bot.tools.own_tool import OwnTool

NEEDED = {REFUND: {"order_id", "amount"}, TICKET: {"summary"}}
OPTIONAL = {REFUND: {"reason", "currency"}, TICKET: {"priority", "ticket"}}


def check(reference: str, tool: OwnTool) -> None:
    name, schema = tool_name(reference), tool.arguments.model_json_schema()
    parameters, required = schema.get("properties", {}), set(schema.get("required", ()))
    # A whole number would be in cents for one tool, and in dollars for another.
    is_in_doubt = "integer" in str(parameters.get("amount", {}).get("type"))
    if is_in_doubt or not NEEDED[name] <= parameters.keys() or not required <= NEEDED[name] | OPTIONAL[name]:
        raise SignoffError(
            f"{reference} has the name of a built-in tool, and so would perform its effect. For that it must take "
            f"{' and '.join(sorted(NEEDED[name]))}, any amount with decimals, and need nothing else but "
            f"{' or '.join(sorted(OPTIONAL[name]))}. To leave out a server's, set `performs = []` on the server."
        )


def fitted(tool: OwnTool, values: Mapping[str, Any]) -> dict[str, Any]:
    """Those that it takes. An amount comes as exact text, and is made a number only for a tool that insists."""
    parameters = tool.arguments.model_json_schema()["properties"]
    taken = {name: value for name, value in values.items() if name in parameters}
    if "amount" in taken and "string" not in str(parameters["amount"]):
        taken["amount"] = float(taken["amount"])
    return taken
