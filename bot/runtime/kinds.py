"""The kinds of request that this bot knows."""

from bot.actions.action import Action
from bot.actions.balance_credit import BalanceCredit
from bot.actions.changes import SettingChange
from bot.actions.interrupts import GraphCall, PlainInterrupt
from bot.actions.publishing import Publication
from bot.actions.refund.request import RefundRequest
from bot.actions.ticket_copy import TicketCopy
from bot.actions.tool_call import ToolCall

KINDS: list[type[Action]] = [
    RefundRequest,
    BalanceCredit,
    ToolCall,
    TicketCopy,
    SettingChange,
    Publication,
    GraphCall,
    PlainInterrupt,
]
