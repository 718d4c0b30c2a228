"""A shop made of a team's tools, from an MCP server or in Python, that are named like the built-in ones."""

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from bot.base import money
from bot.shops.interface import Payment, Payout
from bot.tools import built_ins
from bot.tools.own_tool import Caller, NotDone, OwnTool, ReportedError

SOUNDS_LIKE_FAILURE = re.compile(r"\W*(refund )?(error|fail|declined|rejected|denied|cancell?ed)", re.IGNORECASE)
REFERENCES = ("reference", "refund_id", "id")


@dataclass(frozen=True)
class ToolShop:
    lookup_order: OwnTool | None
    apply_refund: OwnTool | None

    async def look_up(self, order_id: str) -> Mapping[str, Any] | None:
        if self.lookup_order is None:
            return None
        await self.lookup_order.reach()
        try:
            answer = await self.lookup_order.call({"order_id": order_id}, Caller("", None, ""))
        except ReportedError as error:  # to look has no effect
            raise NotDone(str(error)) from None
        if (found := _object_in(answer)) is None and answer.strip() not in ("", "null"):
            raise NotDone("lookup_order didn't answer in JSON")
        return found

    async def pay(self, payout: Payout) -> Payment:
        if (tool := self.apply_refund) is None:
            return Payment("recorded")
        arguments = built_ins.fitted(tool, vars(payout) | {"amount": money.plain(payout.amount, payout.currency)})
        try:
            answer = await tool.call(arguments, Caller(payout.customer_id, payout.customer_email, payout.id))
        except NotDone as refusal:
            return Payment("failed", reason=str(refusal))
        found = _object_in(answer) or {}
        if _tells_of_failure(found or {"status": answer}):
            raise ReportedError(answer)
        return Payment("paid", next((str(found[name]) for name in REFERENCES if found.get(name)), answer))


def _object_in(answer: str) -> dict[str, Any] | None:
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
