"""What a plain interrupt is resumed with. Its `response_schema` decides that.

No value is safe for a refusal unless the graph has said how it takes one: many test only for truth, compare with a
word, or ignore the value. So without a way to say no, a refusal ends the run.
"""

from typing import Any

from bot.base.json_schema import Schema, alternatives, but_for_null, problem_with, standalone

REVIEWER = ("reviewer", "approver", "approved_by", "decided_by")
REASON = ("reason", "comment", "comments", "feedback", "note", "notes", "message")


class Stopped(Exception):
    """The end of a run whose request wasn't approved, and whose graph takes no other answer."""


def to_fill_in(schema: Schema | None) -> dict[str, Any] | None:
    """Return the schema of what an approver must give besides their vote, if anything."""
    if schema is None or _is_yes_or_no(schema):
        return None
    if not (decision := _as_decision(schema)):
        return dict(schema)
    known = _filled(decision, schema, True, None, "")
    lacking = {name: decision["properties"].get(name, {}) for name in decision.get("required", ()) if name not in known}
    return standalone({"type": "object", "properties": lacking, "required": list(lacking)}, schema) if lacking else None


def response(schema: Schema | None, approved: bool, reviewer: str | None, reason: str, filled_in: Any) -> Any:
    if schema is not None and _is_yes_or_no(schema):
        value: Any = approved
    elif schema is not None and (decision := _as_decision(schema)):
        value = _filled(decision, schema, approved, reviewer, reason) | ((filled_in or {}) if approved else {})
    elif not approved:
        raise Stopped
    else:
        return {"approved": True, "reviewer": reviewer, "reason": reason} if schema is None else filled_in
    if not approved and problem_with(value, schema):  # it needs something that only an approval would have given
        raise Stopped
    return value


def _is_yes_or_no(schema: Schema) -> bool:
    return but_for_null(schema, schema).get("type") == "boolean"


def _as_decision(schema: Schema) -> Schema | None:
    found = but_for_null(schema, schema)
    approved = but_for_null(found.get("properties", {}).get("approved", {}), schema)
    return found if approved.get("type") == "boolean" else None


def _filled(decision: Schema, root: Schema, approved: bool, reviewer: str | None, reason: str) -> dict[str, Any]:
    """Return the fields of a graph's own decision object that a vote can fill."""
    values: dict[str, Any] = {"approved": approved}
    for name, field in decision["properties"].items():
        types = {one.get("type") for one in alternatives(field, root) if "enum" not in one}
        if "string" in types and name in REVIEWER:
            values[name] = reviewer or (None if "null" in types else "")
        elif "string" in types and name in REASON:
            values[name] = reason
    return values
