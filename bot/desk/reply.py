"""What code says in a turn's answer: the records, an article's source, the buttons, and all of guided mode's words."""

import secrets
from dataclasses import dataclass, field

from bot.actions.source import Source
from bot.approvals import lifecycle, records
from bot.approvals.request import Request
from bot.approvals.states import AMENDED, State
from bot.base import money
from bot.base.catalogue.wording import Wording
from bot.base.notifications import Answer, Heading, Notification, in_pieces, links_in, to_customer
from bot.base.notifications.to_customer import CARRIED_CHARACTERS, MENU, PERSON, REFUND
from bot.config.schema import Config
from bot.conversations import gaps
from bot.conversations.conversations import Offer
from bot.desk import consent
from bot.orders import ledger, statements
from bot.store.database import Tx
from graphs.desk import claims, keywords
from graphs.desk.intents import ABOUT_A_REQUEST, ABOUT_AN_ORDER
from graphs.desk.state import DeskState
from graphs.desk.turn import Article, Choice, Guidance, Turn

ORDERS_LISTED, REQUESTS_LISTED = 20, 5


def offer_of(tool: str, **arguments: str) -> Offer:
    return Offer(choice=Choice(tool=tool, args=arguments), once=secrets.token_hex(8))


@dataclass
class Reply:
    tx: Tx
    config: Config
    say: Wording
    source: Source
    turn: Turn
    state: DeskState
    offer: Offer | None = None
    """What a yes would choose, once the reply has asked a question."""
    private: list[Notification] = field(default_factory=list)
    """What only the customer is shown, after the rest."""

    def line(self, key: str, **values: str) -> Notification:
        return to_customer.line(self.say, key, **values)

    def footnotes(self) -> list[Notification]:
        """Return what goes under a model's answer, such as its sources or the ledger."""
        turn, found, proposed = self.turn, self.turn.found, self.turn.proposed
        parts = [self._sources(found.articles)] if proposed.answered_from_articles and found.articles else []
        models_words = f"{proposed.answer}\n{proposed.ticket.summary if proposed.ticket else ''}"
        is_about_money = claims.ABOUT_MONEY.search(turn.said) or claims.concerns_money(
            models_words, bool(self.state["orders"])
        )
        # The outcome of a payment, with its records, is the message just above the agent's words on its result.
        is_about_money = is_about_money and not (turn.result and turn.result.moved_money and not self.state["orders"])
        is_about_request = found.has_waiting and keywords.asks_for_status(turn.said)
        if proposed.is_withheld:
            return [*parts, self.line("see_records"), *self._whole_ledger(), self._buttons((REFUND, PERSON))]
        if is_about_request and not (found.waiting or self.state["orders"]):
            parts += self._latest_requests()
        elif proposed.refusals or is_about_money:
            parts += self._whole_ledger()
        elif is_about_request and (waiting := self.waiting()):
            parts += self.statuses([], waiting)
        is_for_no_article = found.named or found.complaint or turn.is_passed_on or is_about_request
        may_be_gap = proposed.answered_from_articles and not is_for_no_article
        if may_be_gap and "order" not in keywords.topics_in(turn.said) and (gap := self._gap((PERSON,))):
            return [*parts, *gap]
        asks_back = proposed.answer.endswith(("?", "？"))
        return [*parts, self._feedback()] if proposed.answer and not (asks_back or turn.result) else parts

    def guided(self, guidance: Guidance) -> list[Notification]:
        """Answer a message without a model."""
        say, topic, balances = self.say, guidance.topic, self._balances(guidance.orders)
        lines = [statements.order_status(say, balance.order) for balance in balances]
        if topic in ABOUT_AN_ORDER and not balances and self.turn.found.unknown_number:
            next_step = "list_follows" if self.turn.asks_which_of_all else "next_other"
            return [self.line("refused_no_such_order"), self.line(next_step), self._buttons()]
        if self.turn.asks_which_of_all:
            return [self.line("list_follows"), self._buttons()]
        if topic in ABOUT_A_REQUEST and not (balances or self.turn.found.waiting):
            return [*self._latest_requests(), self._buttons()]
        if topic in ("answer", *ABOUT_A_REQUEST) or (topic == "refund" and balances):
            waiting = self.waiting()
            parts = self.statuses([*lines, *self._ledger_lines(balances, waiting)], waiting)
            if waiting and (topic != "refund" or any(r.order_id in guidance.orders for r in waiting)):
                return [*parts, *self.ways_to_change(waiting, asks_to_withdraw=topic == "withdraw")]
        else:
            lines += [status for balance in balances for status in statements.refund_statuses(say, balance)]
            parts = self.statuses(lines, [])
        if topic == "question" and (articles := self.turn.found.articles):
            quoted = Answer(articles[0].text, links_in(articles[0].text), is_markdown=False)
            return [
                quoted,
                self._sources(articles[:1]),
                self._feedback(),
                *parts,
                self.line("next_order"),
                self._buttons(),
            ]
        if topic == "question" and (gap := self._gap(MENU)):
            return [*parts, *gap]
        if topic == "person":
            self.offer = offer_of("call_person")
        key = {"order": "order", "status": "order", "refund": "refund", "complaint": "complaint", "person": "person"}
        return [*parts, self.line(f"next_{key.get(topic, 'other')}"), self._buttons()]

    def statuses(self, lines: list[str], waiting: list[Request]) -> list[Notification]:
        """Return the records' block with these lines and waiting requests, and when to expect an answer to those."""
        if not (lines := list(dict.fromkeys([*lines, *(request.status(self.say) for request in waiting)]))):
            return []
        return [to_customer.Records(self.say.language, lines), *lifecycle.expectation(self.tx, self.say, waiting)]

    def ways_to_change(self, waiting: list[Request], asks_to_withdraw: bool = False) -> list[Notification]:
        """Return Change and Withdraw for each of these requests."""
        parts: list[Notification] = []
        for request in waiting:
            actions = (to_customer.CHANGE, to_customer.WITHDRAW) if request.order_id else (to_customer.WITHDRAW,)
            if len(waiting) > 1:
                parts.append(self.line("next_one_request", id=request.id))
            elif asks_to_withdraw:
                self.offer = offer_of("withdraw_request", request_id=request.id)
                parts.append(self.line("confirm_withdrawal"))
            else:
                parts.append(self.line("next_request"))
            filled_in = self._filled_in([request.order_id]) if request.order_id else {}
            parts.append(to_customer.Buttons(self.say.language, self.source.thread, request.id, actions, filled_in))
        return parts

    def waiting(self) -> list[Request]:
        """Return the customer's waiting requests: only those on any orders that they have just named."""
        found = self.turn.found
        named = [waiting for waiting in found.waiting if waiting.order_id in found.named]
        requests = [records.get(self.tx, waiting.id) for waiting in named or found.waiting]
        return [request for request in requests if request.state == State.WAITING]

    def list_orders(self) -> None:
        if not (orders := self.source.order_book.latest(ORDERS_LISTED + 1)):
            self.private.append(self.line("no_orders"))
            return
        listed = (statements.order_status(self.say, order, with_items=True) for order in orders[:ORDERS_LISTED])
        heading = Heading(self.say("your_latest_orders" if len(orders) > ORDERS_LISTED else "your_orders"))
        self.private += [heading, *in_pieces("\n".join(listed))]

    def _latest_requests(self) -> list[Notification]:
        """Show the customer alone their latest requests, which they made where this channel may not have read them."""
        party = self.source.order_book.customer.party
        waiting = [request for request in records.waiting_for(self.tx, party) if not request.terms.pause]
        latest = records.latest_of(self.tx, party, REQUESTS_LISTED)
        ended = [r for r in latest if r.state not in (State.WAITING, *AMENDED) and not (r.is_silent or r.terms.pause)]
        if not (waiting or ended):
            return self.statuses([self.say("no_refund")], [])
        lines, waiting = [request.status(self.say) for request in reversed(ended)], waiting[-REQUESTS_LISTED:]
        self.private += [*self.statuses(lines, waiting), *self.ways_to_change(waiting)]
        return [] if self.source.thread.is_direct else [self.line("requests_follow")]

    def _whole_ledger(self) -> list[Notification]:
        waiting = self.waiting()
        return self.statuses(self._ledger_lines(self._balances(self.state["orders"]), waiting), waiting)

    def _ledger_lines(self, balances: list[ledger.Balance], waiting: list[Request]) -> list[str]:
        calls = records.paying_calls(self.tx, self.source.thread)
        on_orders = statements.ledger_lines(self.say, balances) if balances or not (waiting or calls) else []
        return [*on_orders, *(request.status(self.say) for request in calls if request.state not in AMENDED)]

    def _gap(self, buttons: tuple[str, ...]) -> list[Notification]:
        """Record a knowledge gap if the articles were searched in vain, and return a notice that offers a person."""
        found, said = self.turn.found, self.turn.said
        if found.articles != [] or not gaps.is_question(said, is_follow_up=bool(found.earlier_articles)):
            return []
        gaps.record(self.tx, self.source.thread, self.source.order_book.customer.id, said)
        self.offer = offer_of("call_person")
        return [self.line("no_article"), self._buttons(buttons)]

    def _buttons(self, actions: tuple[str, ...] = MENU) -> Notification:
        has_lost_track = self.state.get("lost_track")
        orders = [] if has_lost_track else self.state["orders"][-1:]
        filled_in = self._filled_in(orders) | ({"order": None} if has_lost_track else {})
        return to_customer.Buttons(self.say.language, self.source.thread, "".join(orders), actions, filled_in)

    def _filled_in(self, order_ids: list[str]) -> dict[str, str | None]:
        """Return what a form can take from the message, if that asked for what a form is for."""
        guidance = self.turn.proposed.guidance
        if guidance is None or guidance.topic not in ("refund", "change", "complaint"):
            return {}
        order = next(iter(self.source.order_book.with_ids(order_ids)), None)
        currency = order.currency if order else self.config.currency
        amount = consent.amount_in(self.turn.said, currency, order) if guidance.topic != "complaint" else None
        return {
            "text": self.turn.said[:CARRIED_CHARACTERS],
            "amount": money.plain(amount, currency) if amount else None,
        }

    def _feedback(self) -> Notification:
        return to_customer.Feedback(self.say.language, self.source.thread, self.turn.said[:CARRIED_CHARACTERS])

    def _sources(self, articles: list[Article]) -> Notification:
        return to_customer.Sources(self.say.language, {article.title: article.link for article in articles})

    def _balances(self, orders: list[str]) -> list[ledger.Balance]:
        return [ledger.balance(self.tx, order) for order in self.source.order_book.with_ids(orders)]
