"""A shop made of a team's tools, from an MCP server or in Python, that are named like the built-in ones."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from bot.base import money
from bot.shops.interface import Payment, Payout
from bot.tools import built_ins, payment_results
from bot.tools.own_tool import Caller, NotDone, OwnTool, ReportedError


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
        if (found := payment_results.object_in(answer)) is None and answer.strip() not in ("", "null"):
            raise NotDone("lookup_order didn't answer in JSON")
        return found

    async def pay(self, payout: Payout) -> Payment:
        if (tool := self.apply_refund) is None:
            return Payment("recorded")
        arguments = built_ins.fitted(tool, vars(payout) | {"amount": money.plain(payout.amount, payout.currency)})
        try:
            caller = Caller(payout.customer_id, payout.customer_email, payout.id, payout.account, payout.tier)
            answer = await tool.call(arguments, caller)
        except NotDone as refusal:
            return Payment("failed", reason=str(refusal))
        return Payment("paid", payment_results.reference_in(answer) or answer)
