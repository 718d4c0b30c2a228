"""Reading a JSON schema that came from outside, and checking a value against it."""

from collections.abc import Mapping
from typing import Any

Schema = Mapping[str, Any]

DEEPEST = 8
"""A schema may refer to itself."""


def problem_with(value: Any, schema: Schema) -> str | None:
    from jsonschema import Draft202012Validator, exceptions, validators  # slow to import, and seldom needed
    from referencing import Registry

    # With a registry of its own, it fetches no address that the schema names.
    kind = validators.validator_for(schema, Draft202012Validator)
    validator = kind(schema, registry=Registry(), format_checker=kind.FORMAT_CHECKER)
    if (error := exceptions.best_match(validator.iter_errors(value))) is None:
        return None
    return ": ".join([*map(str, error.path), error.message[:300]])


def alternatives(schema: Schema | bool, root: Schema, depth: int = 0) -> list[Schema]:
    """List the plain schemas that a value may fit, seeing through `$ref`, `anyOf`, `oneOf`, `allOf` and lists of types.

    Each has at most one `type`, and the title and description that stood around it.
    """
    if not isinstance(schema, Mapping) or depth > DEEPEST:
        return [{}]

    def expanded(keyword: str, parts: list[Any]) -> list[Schema]:
        around = {name: value for name, value in schema.items() if name != keyword}
        return [found for part in parts for found in alternatives(_merged([part, around]), root, depth + 1)]

    if "$ref" in schema:
        return expanded("$ref", [_target(schema["$ref"], root)])
    if keyword := next((keyword for keyword in ("anyOf", "oneOf") if keyword in schema), None):
        return expanded(keyword, schema[keyword])
    if "allOf" in schema:
        return expanded("allOf", [_merged(schema["allOf"])])
    if isinstance(schema.get("type"), list):
        return expanded("type", [{"type": kind} for kind in schema["type"]])
    return [schema]


def non_null_alternatives(schema: Schema | bool, root: Schema) -> list[Schema]:
    return [one for one in alternatives(schema, root) if one.get("type") != "null"]


def but_for_null(schema: Schema | bool, root: Schema) -> Schema:
    """Return a schema's one alternative besides null, or an empty schema if it has several."""
    found = non_null_alternatives(schema, root)
    return found[0] if len(found) == 1 else {}


def standalone(part: Schema, root: Schema) -> dict[str, Any]:
    """Return a part of a schema together with the definitions that it may refer to."""
    return {**part, **{keyword: root[keyword] for keyword in ("$defs", "definitions") if keyword in root}}


def _merged(parts: list[Any]) -> Schema:
    return {name: value for part in parts if isinstance(part, Mapping) for name, value in part.items()}


def _target(reference: str, root: Schema) -> Any:
    found: Any = root if reference.startswith("#") else {}
    for name in reference.split("/")[1:]:
        found = found.get(name, {}) if isinstance(found, Mapping) else {}
    return found
