"""Checking a value against a JSON schema that came from outside."""

from collections.abc import Mapping
from typing import Any


def problem_with(value: Any, schema: Mapping[str, Any]) -> str | None:
    from jsonschema import Draft202012Validator, exceptions, validators  # slow to import, and seldom needed
    from referencing import Registry

    # With a registry of its own, it fetches no address that the schema names.
    validator = validators.validator_for(schema, Draft202012Validator)(schema, registry=Registry())
    if (error := exceptions.best_match(validator.iter_errors(value))) is None:
        return None
    return ": ".join([*map(str, error.path), error.message[:300]])
