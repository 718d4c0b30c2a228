"""Bolt's listeners. Each stores what happened and returns; only then is Slack acknowledged."""

from typing import Any

Payload = dict[str, Any]
