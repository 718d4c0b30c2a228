"""All that Signoff itself says to customers. The words are the catalogue's."""

from collections.abc import Sequence
from datetime import datetime

from bot.approvals.states import State
from bot.base import money
from bot.base.catalogue.wording import Wording
from bot.orders.book import Order
from bot.orders.ledger import Balance, Refund
from bot.slack.render.blocks import Block, button, marked, message, plain, small
from bot.slack.render.text import escape, link, moment
from bot.store.outbox import Content
from graphs.desk.turn import Article

STATUSES_SHOWN = 3
RATE = "rate_"


def line(say: Wording, key: str, /, **values: object) -> Block:
    """A team's wording may use Slack's markup. The values in it stay text."""
    return marked(say(key, **{name: escape(str(value)) for name, value in values.items()}))


def notice(say: Wording, key: str, /, **values: object) -> Content:
    return message(line(say, key, **values))


def from_the_records(say: Wording, lines: Sequence[str]) -> Block:
    """A model's words are always plain text, so it can't produce this heading or the bar beside the lines."""
    return marked("\n".join([f"*{say('records_heading')}*", *(f"> {escape(line)}" for line in lines)]))


def refund_status(say: Wording, refund: Refund, state: State | None = None) -> str:
    state = state or (State.RUNNING if refund.state == State.CLEARED else refund.state)
    key = "refund_paid" if state == State.DONE and refund.paid_at else f"refund_{state}"
    return say(key, amount=refund.shown_amount, order=refund.order_id, id=refund.id)


def refund_statuses(say: Wording, balance: Balance) -> list[str]:
    statuses = [refund_status(say, refund) for refund in balance.refunds[-STATUSES_SHOWN:]]
    if by_shop := balance.order.refunded_by_shop:
        statuses.insert(0, say("refunded_by_shop", amount=balance.show(by_shop), order=balance.order.order_id))
    return statuses


def ledger_lines(say: Wording, balances: list[Balance]) -> list[str]:
    return [
        status
        for balance in balances
        for status in refund_statuses(say, balance) or [say("no_refund_on_order", order=balance.order.order_id)]
    ] or [say("no_refund")]


def order_status(say: Wording, order: Order) -> str:
    return say(
        "order_status_tracked" if order.tracking_number else "order_status",
        order=order.order_id,
        total=money.show(order.total, order.currency),
        status=say.status(order.status),
        tracking=order.tracking_number,
    )


def outcome(say: Wording, lines: list[str], quoted: str) -> Content:
    """`quoted` is an approver's or a tool's words."""
    return message(from_the_records(say, lines), *([plain(quoted)] if quoted else []))


def expectation(say: Wording, answer_by: datetime, back_at: datetime | None = None) -> Block:
    """`back_at` is when business hours begin again, if they are over."""
    closed = [say("team_is_back", when=moment(back_at, ", "))] if back_at else []
    return marked(" ".join([*closed, say("expect_answer", when=moment(answer_by, ", "))]))


def question(say: Wording, status: str, asked: str) -> Content:
    return message(from_the_records(say, [status]), line(say, "question_follows"), plain(asked))


def order_list(say: Wording, orders: list[Order], most: int) -> Content:
    if not orders:
        return notice(say, "no_orders")
    heading = marked(f"*{say('your_latest_orders' if len(orders) > most else 'your_orders')}*")
    return message(heading, plain("\n".join(order_status(say, order) for order in orders[:most])))


def sources(say: Wording, articles: Sequence[Article]) -> Block:
    titles = dict.fromkeys(link(article.link, article.title[:150]) for article in articles)
    return small(say("sources", titles=" · ".join(titles)))


def ask_for_rating(say: Wording, ticket: str) -> Content:
    stars = [button(f"{RATE}{rating}", f"{rating} ★", ticket) for rating in range(1, 6)]
    return message(line(say, "ticket_resolved", ticket=ticket), {"type": "actions", "elements": stars})
