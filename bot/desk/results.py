"""Committing a turn: its requests, its ticket and its one answer, all in one transaction."""

import secrets
from dataclasses import dataclass
from functools import partial

from bot.actions import proposals
from bot.actions.proposals import Source
from bot.approvals import lifecycle, receipts
from bot.approvals.request import Request
from bot.approvals.states import State
from bot.base.catalogue.wording import Wording
from bot.base.notifications import Heading, Notification, Text, in_pieces, to_customer
from bot.base.thread import Thread
from bot.config.schema import Config
from bot.conversations import alerts, complaints, gaps, tickets
from bot.desk import requests
from bot.orders import ledger, link_requests, statements
from bot.orders.book import Account
from bot.store import audit, outbox, texts
from bot.store.database import Tx
from graphs.desk import claims
from graphs.desk.keywords import asks_for_status, topics_in
from graphs.desk.state import DeskState, written_by_customer
from graphs.desk.turn import Article, Guidance, Turn

ORDERS_LISTED = 20
MESSAGES_QUOTED, CHARACTERS_QUOTED = 5, 1000
HANDOFFS_SHOWN = 8
NEXT_STEPS = (to_customer.REFUND, to_customer.PERSON)


def call_a_person(
    tx: Tx, config: Config, thread: Thread, customer: str, why: str, said: str, trail: list[str] | None = None
) -> None:
    if alerts.going_on(tx, thread) is None:
        summary = f"A person is needed, because {why}. The customer wrote: {said[-CHARACTERS_QUOTED:]}"
        alerts.open_ticket(tx, config, thread, customer, summary, "high", trail or ())


@dataclass
class TurnResults:
    tx: Tx
    config: Config
    say: Wording
    source: Source
    turn: Turn
    state: DeskState
    forwards_tickets: bool
    is_private: bool

    @property
    def thread(self) -> Thread:
        return self.source.thread

    @property
    def account(self) -> Account:
        return self.source.account

    def commit(self, reported: list[Request]) -> None:
        """Store what the turn proposed, and post its answer.

        `reported` holds the request whose result this turn puts into words, if there is one.
        """
        tx, turn, customer = self.tx, self.turn, self.account.customer.id
        self._record_routing()
        told = requests.commit(tx, self.config, self.say, self.source, turn, self.state)
        parts = [*told.parts, *self._people()]
        if turn.is_answer and not (turn.proposed.withdrawals or turn.proposed.refunds):
            parts.append(self._line("answer_passed_on"))
        if turn.asks_which_of_all and not turn.choice:
            parts.append(self._line("list_follows"))
        if turn.proposed.which:
            parts.append(self._line("refused_which_order", orders=", ".join(turn.proposed.which)))
        # A turn that asks for money or for a tool is answered from the records alone.
        from_templates = turn.asks_for_refund or bool(
            turn.proposed.calls or turn.proposed.withdrawals or turn.choice or turn.proposed.which
        )
        if not from_templates:
            parts += self._guide(turn.proposed.guidance) if turn.proposed.guidance else self._footnotes()

        self._answer("" if from_templates else turn.proposed.answer, parts, [*reported, *told.requests])
        if turn.proposed.lists_orders:
            outbox.whisper(tx, self.thread, customer, *self._order_list())

    def _answer(self, text: str, closing: list[Notification], told_of: list[Request]) -> None:
        """Post the model's words, in as many messages as they take. The last has `closing`, and the receipt."""
        tx, turn, customer, pieces = self.tx, self.turn, self.account.customer.id, in_pieces(text)
        post = (
            partial(outbox.tell_customer, tx, self.thread, customer)
            if self.is_private
            else partial(outbox.post, tx, self.thread)
        )
        for piece in pieces[:-1]:
            post(piece)
        if last := [*pieces[-1:], *closing]:
            # After a restore, a message gets another turn if what it has left open would otherwise be lost.
            leaves_open = any(r.state == State.WAITING and r.needs_agent for r in told_of)
            answers = () if leaves_open or turn.proposed.ticket or turn.why_staff else self.source.asked_in
            post(*last, receipt=receipts.of(tx, self.thread, customer, told_of, answers))

    def _order_list(self) -> list[Notification]:
        if not (orders := self.account.latest(ORDERS_LISTED + 1)):
            return [self._line("no_orders")]
        heading = Heading(self.say("your_latest_orders" if len(orders) > ORDERS_LISTED else "your_orders"))
        return [heading, Text("\n".join(statements.order_status(self.say, order) for order in orders[:ORDERS_LISTED]))]

    def _record_routing(self) -> None:
        tx, customer = self.tx, self.account.customer.id
        if self.turn.found.complaint:
            complaints.record(tx, customer, self.thread, len(tickets.in_thread(tx, self.thread)))
        for route, by, reason in self.turn.found.routed:
            why = {"reason": reason}
            if by not in ("rule", "examples"):  # a model's reason may repeat what the customer wrote
                why = {"words": f"H-{secrets.token_hex(6)}"}
                texts.keep(tx, why["words"], "routed", customer, reason)
            audit.record(tx, "routed", customer, None, None, thread=str(self.thread), route=route, by=by, **why)

    def _people(self) -> list[Notification]:
        tx, turn, customer, parts = self.tx, self.turn, self.account.customer.id, list[Notification]()
        trail = [
            f"{h['source']} → {h['target']}: {h['reason'][:200]}" for h in self.state["handoffs"][-HANDOFFS_SHOWN:]
        ]
        if turn.proposed.ticket:
            priority = (
                "high"
                if turn.why_staff and turn.proposed.ticket.priority != "urgent"
                else turn.proposed.ticket.priority
            )
            ticket = alerts.open_ticket(
                tx, self.config, self.thread, customer, turn.proposed.ticket.summary, priority, trail
            )
            if self.forwards_tickets:
                proposals.forward_ticket(tx, self.source, ticket, turn.proposed.ticket)
            parts.append(self._line("ticket_opened", ticket=ticket))
            # What was typed in a form isn't repeated for the whole channel to read.
            if not (turn.asks_for_refund or turn.choice or any(claims.claims_in(turn.proposed.ticket.summary))):
                parts.append(Text(self.say("ticket_summary", summary=turn.proposed.ticket.summary)))
        elif turn.why_staff:
            said = "\n".join(written_by_customer(self.state)[-MESSAGES_QUOTED:])
            call_a_person(tx, self.config, self.thread, customer, turn.why_staff, said, trail)
            parts.append(self._line("could_not_answer" if turn.proposed.stalled else "person_asked"))
        is_unmatched = not (turn.found.named or turn.proposed.which or turn.choice or turn.proposed.refunds)
        before = "".join(written_by_customer(self.state)[-2:-1])
        if is_unmatched and link_requests.ask_admins(tx, self.config, self.account, self.thread, turn.said, before):
            parts.append(self._line("cant_match"))
        return parts

    def _footnotes(self) -> list[Notification]:
        """Return what code adds under a model's answer, such as its sources or the ledger."""
        turn, parts = self.turn, list[Notification]()
        if turn.proposed.answered_from_articles:
            parts += [self._sources(turn.found.articles)] if turn.found.articles else self._gap((to_customer.PERSON,))
        models_words = f"{turn.proposed.answer}\n{turn.proposed.ticket.summary if turn.proposed.ticket else ''}"
        is_about_money = claims.ABOUT_MONEY.search(turn.said) or claims.concerns_money(
            models_words, bool(self.state["orders"])
        )
        if turn.proposed.is_withheld:
            parts += [self._line("see_records"), *self._whole_ledger(), self._buttons(NEXT_STEPS)]
        elif turn.proposed.refusals or is_about_money:
            parts += self._whole_ledger()
        elif turn.found.waiting and asks_for_status(turn.said) and (waiting := requests.waiting_in(self.tx, turn)):
            parts += self._ledger([], [], waiting)
        return parts

    def _whole_ledger(self) -> list[Notification]:
        return self._ledger([], self._balances(self.state["orders"]), requests.waiting_in(self.tx, self.turn))

    def _ledger(self, before: list[str], balances: list[ledger.Balance], waiting: list[Request]) -> list[Notification]:
        lines = statements.ledger_lines(self.say, balances) if balances or not waiting else []
        lines = list(dict.fromkeys([*before, *lines, *(request.status(self.say) for request in waiting)]))
        return [to_customer.Records(self.say.language, lines), *lifecycle.expectation(self.tx, self.say, waiting)]

    def _guide(self, guidance: Guidance) -> list[Notification]:
        say, turn, balances = self.say, self.turn, self._balances(guidance.orders)
        parts = (
            [Text(turn.found.articles[0].text), self._sources(turn.found.articles[:1])] if turn.found.articles else []
        )
        lines = [statements.order_status(say, balance.order) for balance in balances]
        if guidance.topic in ("refund", "request") or claims.ABOUT_MONEY.search(turn.said):
            waiting = requests.waiting_in(self.tx, turn)
            parts += self._ledger(lines, balances or self._balances(self.state["orders"]), waiting)
            if len(waiting) == 1:
                parts += requests.ways_to_change(say, self.thread, waiting[0])
        else:
            lines += [status for balance in balances for status in statements.refund_statuses(say, balance)]
            parts += [to_customer.Records(say.language, lines)] if lines else []
        if guidance.topic == "other" and (gap := self._gap(to_customer.MENU)):
            return parts + gap
        is_answered = guidance.topic == "request" or (guidance.topic == "other" and turn.found.articles)
        next_step = "order" if is_answered else guidance.topic
        return [*parts, self._line(f"next_{next_step}"), self._buttons()]

    def _gap(self, buttons: tuple[str, ...]) -> list[Notification]:
        """Record a knowledge gap if the articles were searched in vain, and return a notice that offers a person."""
        turn = self.turn
        if turn.found.articles != [] or not gaps.is_question(turn.said, is_follow_up=bool(turn.found.earlier_articles)):
            return []
        is_about_request = turn.is_answer or (turn.found.waiting and asks_for_status(turn.said))
        if (
            turn.found.named or turn.found.complaint or is_about_request or "order" in topics_in(turn.said)
        ):  # no article's job
            return []
        gaps.record(self.tx, self.thread, self.account.customer.id, self.turn.said)
        return [self._line("no_article"), self._buttons(buttons)]

    def _buttons(self, actions: tuple[str, ...] = to_customer.MENU) -> Notification:
        return to_customer.Buttons(self.say.language, self.thread, "".join(self.state["orders"][-1:]), actions)

    def _sources(self, articles: list[Article]) -> Notification:
        return to_customer.Sources(self.say.language, {article.title: article.link for article in articles})

    def _balances(self, orders: list[str]) -> list[ledger.Balance]:
        return [ledger.balance(self.tx, order) for order in self.account.with_ids(orders)]

    def _line(self, key: str, **values: str) -> Notification:
        return to_customer.line(self.say, key, **values)
