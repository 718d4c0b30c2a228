"""Handing a ticket to the team's own `create_ticket`, however it was opened. Like the built-in one, it needs nobody."""

import json
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from bot.actions.call import CallTerms
from bot.actions.source import Source
from bot.actions.tool_call import ToolCall
from bot.approvals.submitting import id_for, submit
from bot.base.people import Customer, People
from bot.base.thread import Thread
from bot.config.schema import Config
from bot.config.workflows import TICKET
from bot.conversations import conversations, tickets
from bot.orders.book import OrderBook
from bot.store import texts
from bot.store.database import Database, Tx
from bot.tools import built_ins, tracker_answers
from bot.tools.own_tool import OwnTool

TITLE_CHARACTERS = 100


class TicketTerms(CallTerms, frozen=True):
    ticket: str = ""


@dataclass(frozen=True)
class TicketCopy(ToolCall):
    terms: TicketTerms

    kind = "ticket_copy"
    terms_type = TicketTerms
    is_silent = True

    @property
    def subject(self) -> str:
        return f"{self.name} for {self.terms.ticket}" if self.terms.ticket else self.name

    def fitted(self, tool: OwnTool, arguments: dict[str, Any]) -> dict[str, Any]:
        return built_ins.fitted(tool, arguments)

    def succeed(self, tx: Tx, config: Config, result: str, reference: str | None) -> None:
        super().succeed(tx, config, result, reference)
        sent = texts.about(tx, self.id).get("requested", "")
        ticket = tickets.find(tx, self.terms.ticket) if self.terms.ticket else None
        if ticket and (link := tracker_answers.link_in(result, sent)):
            tickets.keep_link(tx, ticket, link)


@dataclass(frozen=True)
class Forwarder:
    db: Database
    directory: People
    tools: Callable[[], Mapping[str, OwnTool]]
    address_of: Callable[[Thread], str]

    async def forward(self, ticket_id: str) -> None:
        if ticket := await self.db.read(tickets.find, ticket_id):
            customer = await self.directory.customer(ticket.customer) if TICKET in self.tools() else None
            await self.db.run(self._submit, ticket, customer)

    def _submit(self, tx: Tx, ticket: tickets.Ticket, customer: Customer | None) -> None:
        if not (tickets.mark_forwarded(tx, ticket) and customer):
            return
        order_book = OrderBook(tx, customer.speaking_for(conversations.get(tx, ticket.thread).account))
        source, title = Source(order_book, ticket.thread, (), ""), " ".join(ticket.summary.split())
        arguments = source.of_customer | {
            "ticket": ticket.id,
            "title": title if len(title) <= TITLE_CHARACTERS else f"{title[: TITLE_CHARACTERS - 1]}…",
            "summary": ticket.summary,
            "priority": ticket.priority,
            "customer": re.sub(r"[^\w '-]", "", customer.name or customer.id),  # which they chose themselves
            "thread": self.address_of(ticket.thread),
        }
        request_id, terms = id_for(tx, ticket.thread, ticket.id), TicketTerms(**source.of_customer, ticket=ticket.id)
        written = {"requested": json.dumps(arguments, ensure_ascii=False)}
        submit(tx, TicketCopy, request_id, terms, written, tool=TICKET, **source.columns)
