"""What people call the settings and the workflows, in place of the config's keys and import paths."""

import re

from bot.config.approvals import REFUND

SETTINGS = {
    "admins": "admins",
    "staff": "staff",
    "staff_channel": "channel for staff alerts",
    "finance": "finance team",
    "finance_channel": "finance's channel",
    "shop": "shop connector",
    "currency": "currency",
    "mention_only": "channels where only a mention is answered",
    "approvals.channel": "approvers' channel",
    "approvals.approvers": "approvers",
    "approvals.barred": "people who may decide nothing",
    "approvals.paused": "pause on automatic payments",
    "approvals.escalate": "escalation",
    "approvals.expire_after": "time until a request expires",
    "approvals.remind_after": "time until a reminder",
    "approvals.digest_at": "time of the daily digest",
    r"approvals.refunds_over.(\w+)": "refund threshold in {0}",
    r"approvals.auto_refunds_per_day.(\w+)": "daily limit on automatic payments in {0}",
    r"policies\[(\d+)]": "policy {0}",
    r"budgets\[(\d+)]": "budget {0}",
    r"money.(.+)\.(amount|minor_units|currency)": "money of {0}, {1}",
    "money.(.+)": "counting {0} as money",
    r"routing.rules\[(\d+)]": "routing rule {0}",
    "routing.model": "model for routing",
    "business_hours.timezone": "time zone",
    "business_hours.open.(.+)": "business hours, {0}",
    "business_hours.holidays": "region for public holidays",
    "business_hours.closed": "closed days",
    "sla.first_reply.(.+)": "time for a first reply, {0} tier",
    "tickets.(.+)": "ticket tracker, {0}",
    "limits.(.+)": "limit on {0}",
    "retention.conversations": "time for which conversations are kept",
    "embeddings.model": "embedding model",
    "knowledge.path": "place of the articles",
    "review.stages": "stages of content review",
    "review.publish_to": "channel for published texts",
    "review.(.+)": "content review, {0}",
    "pipeline.stages": "roles of the pipeline",
    r"agents.(\w+)\.(.+)": "{0} agent, {1}",
    r"mcp.([\w-]+)\.(.+)": "MCP server {0}, {1}",
    r"models.(.+)\.(.+)": "model {0}, {1}",
    r"messages.(\w+)\.(.+)": "wording of “{1}” ({0})",
}
"""By a pattern for the key."""
SAYS_NOTHING = ("graph", "app", "agent", "builder", "workflow")
"""The usual names for a module's one graph."""


def of_setting(key: str) -> str:
    """Name a setting, such as "refund threshold in USD" for `approvals.refunds_over.USD`."""
    if key.startswith("tools."):
        return f"tools of {of_workflow(key.removeprefix('tools.'))}"
    for pattern, name in SETTINGS.items():
        if found := re.fullmatch(pattern, key):
            return name.format(*map(_spaced, found.groups()))
    return _spaced(key)


def of_workflow(workflow: str) -> str:
    """Name a workflow, such as "the deploys workflow" for `deploys:graph`."""
    return f"the {_spaced(short_name(workflow))} workflow"


def of_payer(tool: str) -> str:
    """Name a kind of money by its tool, such as "Refunds" or "Issue credit"."""
    name = "refunds" if tool == REFUND else of_workflow(tool) if ":" in tool else _spaced(tool)
    return name[:1].upper() + name[1:]


def short_name(workflow: str) -> str:
    """Return the last part of a graph's import path that says what the graph is for."""
    parts = [re.sub(r"_(graph|workflow)$", "", part) for part in re.split("[.:]", workflow)]
    return next((part for part in reversed(parts) if part not in SAYS_NOTHING), parts[0])


def _spaced(name: str) -> str:
    return re.sub("[._]+", " ", name).strip()
