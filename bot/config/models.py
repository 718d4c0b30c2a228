"""The part of `signoff.toml` with options for the models."""

import re
from decimal import Decimal
from typing import Annotated, Any

from pydantic import AfterValidator, PlainSerializer

from bot.config.workflows import hidden

DEFAULT = "default"
MAY_BE_SECRET = re.compile(r"key|secret|password|credential|header|token$|url|kwargs", re.IGNORECASE)


def _with_floats(value: Any) -> Any:
    """Turn decimals into floats for a model's client. The file is read with exact decimals, for its amounts."""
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
