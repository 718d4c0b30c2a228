"""The part of `signoff.toml` with options for the models."""

import re
from decimal import Decimal
from typing import Annotated, Any

from pydantic import AfterValidator, PlainSerializer

from bot.config.workflows import hidden

DEFAULT = "default"
MAY_BE_SECRET = re.compile(r"key|secret|password|credential|header|token$|url|kwargs", re.IGNORECASE)


def _with_floats(value: Any) -> Any:
    """The file's decimals are read exactly, for the sake of amounts. A model's client takes only floats."""
    if isinstance(value, dict):
        return {name: _with_floats(inner) for name, inner in value.items()}
    if isinstance(value, list):
        return list(map(_with_floats, value))
    return float(value) if isinstance(value, Decimal) else value


def _as_shown(options: dict[str, Any]) -> dict[str, Any]:
    return {name: hidden(value) if MAY_BE_SECRET.search(name) else value for name, value in options.items()}


Options = Annotated[dict[str, Any], AfterValidator(_with_floats), PlainSerializer(_as_shown, when_used="json")]
ModelOptions = dict[str, Options]
"""By a model's name as the config gives it, or `default`."""
