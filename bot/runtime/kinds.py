"""The kinds of request that this bot knows."""

from bot.actions.action import Action
from bot.actions.changes import SettingChange
from bot.actions.interrupts import GraphCall, PlainInterrupt
from bot.actions.publishing import Publication
from bot.actions.refund.request import RefundRequest
from bot.actions.tool_call import TicketCopy, ToolCall

KINDS: list[type[Action]] = [RefundRequest, ToolCall, TicketCopy, SettingChange, Publication, GraphCall, PlainInterrupt]
