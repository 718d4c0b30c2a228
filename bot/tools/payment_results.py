"""Reading the result of a tool that moves money."""

import json
import re
from collections.abc import Mapping
from typing import Any

from bot.tools.own_tool import ReportedError

SOUNDS_LIKE_FAILURE = re.compile(r"\W*((?!no )\w+ )?(error|fail|declined|rejected|denied|cancell?ed)", re.IGNORECASE)
REFERENCES = ("reference", "refund_id", "id")
REFERENCE_CHARACTERS = 200


def reference_in(result: str) -> str | None:
    """Return the reference that a result has in a field, if any, or raise `ReportedError` if it tells of a failure."""
    found = object_in(result) or {}
    if _tells_of_failure(found or {"status": result}):
        raise ReportedError(result)
    return next((str(found[name])[:REFERENCE_CHARACTERS] for name in REFERENCES if found.get(name)), None)


def object_in(answer: str) -> dict[str, Any] | None:
    """Return the JSON object in a tool's answer, if there is one. A server may put a sentence before it."""
    try:
        found: dict[str, Any] = json.JSONDecoder(parse_float=str).raw_decode(answer, answer.index("{"))[0]
    except ValueError:
        return None
    return found


def _tells_of_failure(result: Mapping[str, Any]) -> bool:
    """Tell whether an ordinary result reports an error, as many tools do, so the customer isn't told it was paid."""
    says_no = any(result.get(name) is False for name in ("ok", "success"))
    status = str(result.get("status") or result.get("state") or "")
    return bool(says_no or result.get("error") or result.get("errors") or SOUNDS_LIKE_FAILURE.match(status))
