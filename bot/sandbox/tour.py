"""The things for a visitor to try. Each is ticked off once the audit log shows that it happened."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from bot.approvals import records
from bot.config.schema import Config
from bot.config.workflows import SUPPORT, TRAVEL, TRAVEL_TOOLS
from bot.sandbox import casting
from bot.sandbox.sample import STORE_CREDIT
from bot.sandbox.scene import Scene
from bot.store.database import Tx


class Step(NamedTuple):
    title: str
    how: str
    is_done: bool


def steps(tx: Tx, config: Config, scene: Scene, log: Sequence[dict[str, Any]], has_read_log: bool) -> Iterator[Step]:
    """Yield the steps that this config allows. `log` is the audit log."""
    events = {row["event"] for row in log}
    approvers = {user for name in config.approvals.approvers for user in casting.users_in(config, name)}
    approver = next((one.first_name for one in scene.staff if one.id in approvers), "an approver")
    outsider = next((one.first_name for one in scene.staff if one.id not in approvers), None)
    has_desk = SUPPORT in config.channels.values()

    if has_desk:
        refunds = (records.get(tx, row["request_id"]) for row in log if row["event"] == "requested" and row["order_id"])
        form = "" if scene.model else ", and send the form that Signoff offers"
        how = f"As Chloe, press the suggestion “A-1002 arrived broken”{form}."
        yield Step("Ask for a large refund", how, any(not refund.automatic for refund in refunds))
    else:
        yield Step("Ask for something", "Write in a channel on the customer's side.", "requested" in events)
    if outsider:
        how = f"On the team's side, be {outsider} and press Approve. Signoff refuses."
        yield Step("Try the wrong approver", how, "decision_refused" in events)
    how = f"Be {approver}, and press Approve or Reject on the card. The customer is told."
    yield Step("Approve it, or reject it", how, bool(events & {"approved", "rejected"}))
    if config.timing().ladder:
        how = "Make another request, leave its card alone, and skip ahead."
        yield Step("Let a request escalate", how, "escalated" in events)
    if has_desk:
        how = "As Chloe, ask for a person. Then press Take over on the team's side."
        yield Step("Take over from the bot", how, "taken_over" in events)
    if any(customer.organisation for customer in scene.customers):
        how = "As Ivy, ask for a refund on H-3001. Its card names her company. Then be Raj, and reply in her thread."
        yield Step("Be a company", how, any(row["event"] == "requested" and "account" in row["detail"] for row in log))
    if STORE_CREDIT in config.channels.values():
        how = "Ask for $200 in #credit. Its card shows what is left of the budget. Lower it, or approve it."
        yield Step("Give store credit", how, any(row["event"] == "tool_ran" and row["amount"] for row in log))
    if TRAVEL in config.channels.values():
        is_booked = any(row["event"] == "tool_ran" and row["detail"]["tool"] in TRAVEL_TOOLS for row in log)
        yield Step("Book a trip", "Ask for a hotel in #travel, and approve the booking.", is_booked)
    yield Step("Read the audit log", "Open Audit log on the team's side. Every step is in it.", has_read_log)
