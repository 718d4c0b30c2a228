"""What the page shows that Slack wouldn't: the rules in force, the audit log and the things to try."""

from collections.abc import Iterator
from typing import Any

from bot.base import money
from bot.base.errors import SignoffError
from bot.config import names
from bot.config.schema import Config
from bot.sandbox import tour
from bot.sandbox.scene import Scene
from bot.sandbox.slack.workspace import Json
from bot.slack.render import setting_values
from bot.slack.render.text import duration, escape, mention, mentions
from bot.store import audit
from bot.store.database import Tx

ROWS_SHOWN = 200
EVENTS = {
    "routed": "Wrote to the desk",
    "decision_refused": "Was refused a decision",
    "command_refused": "Was refused a command",
    "refund_recorded": "Recorded for finance to pay",
    "account_changed": "Set up or changed an account",
    "budget_low": "Warned of a budget",
    "tool_refused": "Was refused a payment",
    "config_changed": "Changed a setting",
    "tool_ran": "Carried out",
    "taken_over": "Took over from the bot",
    "call_escalated": "Escalated a staff alert",
    "call_dismissed": "Dismissed a staff alert",
}
"""Those whose own name doesn't say it."""


def read(tx: Tx, config: Config, scene: Scene, has_read_log: bool) -> Json:
    log = list(audit.export(tx))
    return {
        "kind": "records",
        "rules": list(_rules(config)),
        "tour": [step._asdict() for step in tour.steps(tx, config, scene, log, has_read_log)],
        "log": [_in_words(row) for row in log[-ROWS_SHOWN:]],
        "verdict": _verdict(tx),
    }


def _rules(config: Config) -> Iterator[tuple[str, str]]:
    """Yield each rule's heading, and the rule in Slack's markup."""
    approvers, timing = " or ".join(map(mention, config.approvals.approvers)), config.timing()
    threshold = config.thresholds.get(config.currency)
    if config.approvals.paused or threshold is None:
        yield "Every payment", f"{approvers} decides.{' Automatic payments are paused.' * config.approvals.paused}"
    else:
        yield f"Over {money.show(threshold, config.currency)}", f"{approvers} decides. A customer's refunds add up."
    for number, policy in enumerate(config.policies, 1):
        unsaid = {"name": None, "when": "true"} if policy.name else {}  # its name says when it applies
        rule = setting_values.policy(policy.model_dump(mode="json") | unsaid)
        yield policy.name or f"Policy {number}", f"{rule[0].upper()}{rule[1:]}."
    for budget in config.budgets:
        stored = budget.model_dump() | {"amount": config.by_currency(budget.amount)}
        yield f"Budget: {budget.name}", f"{setting_values.budget(stored)}. Past that, a person decides."
    yield f"After {duration(timing.remind_after)}", "Whoever decides is reminded."
    for rung in timing.ladder:
        yield f"After {duration(rung.after)}", f"It escalates to {mentions(rung.to)}."
    yield f"After {duration(timing.expire_after)}", "It expires. Silence never approves."
    if config.business_hours:
        yield "Business hours", f"Only open time in {escape(config.business_hours.timezone)} counts."


def _in_words(row: dict[str, Any]) -> Json:
    detail, about = row["detail"], [row["request_id"]]
    if row["amount"]:
        about.insert(0, " on ".join(filter(None, [f"{row['amount']} {row['currency']}", row["order_id"]])))
    elif "key" in detail:
        about.insert(0, names.of_setting(detail["key"]))
    elif "tool" in detail:
        about.insert(0, names.short_name(detail["tool"]).replace("_", " "))
    return {
        "at": row["at"].timestamp(),
        "who": row["actor"],
        "what": EVENTS.get(row["event"], row["event"].replace("_", " ").capitalize()),
        "about": " · ".join(filter(None, about)),
        "hash": row["hash"][:8],
    }


def _verdict(tx: Tx) -> str:
    try:
        rows = audit.verify(tx).id
    except SignoffError as error:
        return str(error)
    return f"Every row matches its hash ({rows:,} checked)." if rows else "Nothing has happened yet."
