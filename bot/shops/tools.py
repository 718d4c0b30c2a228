"""A shop made of a team's tools, from an MCP server or in Python, that are named like the built-in ones."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from bot import money
from bot.shops.interface import Payment, Payout
from bot.tools import built_ins
from bot.tools.own_tool import Caller, NotDone, OwnTool


@dataclass(frozen=True)
class ToolShop:
    lookup_order: OwnTool | None
    apply_refund: OwnTool | None

    async def look_up(self, order_id: str) -> Mapping[str, Any] | None:
        if self.lookup_order is None:
            return None
        await self.lookup_order.reach()
        answer = await self.lookup_order.call({"order_id": order_id}, Caller("", None, ""))
        try:
            found: Mapping[str, Any] | None = json.loads(answer or "null", parse_float=str)
        except ValueError:
            raise NotDone("lookup_order didn't answer in JSON") from None
        return found

    async def pay(self, payout: Payout) -> Payment:
        if (tool := self.apply_refund) is None:
            return Payment("recorded")
        arguments = built_ins.fitted(tool, vars(payout) | {"amount": money.plain(payout.amount, payout.currency)})
        try:
            return Payment(
                "paid", await tool.call(arguments, Caller(payout.customer_id, payout.customer_email, payout.id))
            )
        except NotDone as refusal:
            return Payment("failed", reason=str(refusal))
