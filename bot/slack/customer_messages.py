"""All that Signoff itself says to customers."""

from bot import money
from bot.orders.book import Order
from bot.orders.ledger import Balance, Refund, State
from bot.slack.blocks import Block, marked, message, note, plain
from bot.slack.text import escape
from bot.store.outbox import Content
from graphs.desk.turn import Refusal, Topic

STATUSES_SHOWN = 3
STATUS = {
    State.WAITING: "is waiting for approval",
    State.CLEARED: "is being recorded",
    State.RUNNING: "is being recorded",
    State.DONE: "is recorded for our finance team to pay",
    State.REJECTED: "was rejected",
    State.EXPIRED: "expired before anyone decided on it",
    State.FAILED: "could not be made",
    State.UNKNOWN: "is being checked, because we can't yet tell whether it went through",
}
NEXT_STEP: dict[Topic, str] = {
    "order": "Can I help with anything else?",
    "refund": "To ask for a refund, press *Request a refund* and fill in the amount.",
    "complaint": "I'm sorry to hear that. Press *Make a complaint*, and it goes straight to our team.",
    "other": "Here is what I can do. For anything else, press *Talk to a person*.",
}


def refund_status(refund: Refund) -> str:
    return f"The refund of {refund.shown_amount} on order {refund.order_id} {STATUS[refund.state]} ({refund.id})."


def refund_statuses(balance: Balance) -> list[str]:
    statuses = [refund_status(refund) for refund in balance.refunds[-STATUSES_SHOWN:]]
    if by_shop := balance.order.refunded_by_shop:
        statuses.insert(0, f"The shop has refunded {balance.show(by_shop)} on order {balance.order.order_id}.")
    return statuses


def _from_the_records(lines: list[str]) -> Block:
    """A model's words are always plain text, so it can't produce this heading or the bar beside the lines."""
    return marked("\n".join(["*From our records*", *(f"> {escape(line)}" for line in lines)]))


def ledger(balances: list[Balance]) -> list[Block]:
    lines = [
        line
        for balance in balances
        for line in refund_statuses(balance) or [f"There is no refund on record for order {balance.order.order_id}."]
    ]
    return [_from_the_records(lines or ["There is no refund on record in this conversation."])]


def guidance(topic: Topic, balances: list[Balance]) -> list[Block]:
    lines = []
    for balance in balances:
        none = ["There is no refund on record for it."] if topic == "refund" else []
        lines += [f"Order {_order_status(balance.order)}.", *(refund_statuses(balance) or none)]
    if topic == "refund" and not balances:
        return [*ledger([]), marked(NEXT_STEP[topic])]
    return [*([_from_the_records(lines)] if lines else []), marked(NEXT_STEP[topic])]


def _order_status(order: Order) -> str:
    tracking = f", tracking number {order.tracking_number}" if order.tracking_number else ""
    return f"{order.order_id}: {money.show(order.total, order.currency)}, {order.status}{tracking}"


def waiting_for_approval(refund: Refund) -> list[Block]:
    return [
        _from_the_records([refund_status(refund), "You'll hear the outcome here, and can go on writing meanwhile."])
    ]


def refund_refused(refusals: list[Refusal]) -> list[Block]:
    lines = [f"{refusal.explanation} No new request was made." for refusal in refusals]
    return [_from_the_records(lines)] if lines else []


def outcome(refund: Refund, rejection: str) -> Content:
    if refund.state == State.REJECTED:
        return message(_from_the_records([refund_status(refund)]), plain(f"The reason given: {rejection}"))
    follow_up = [] if refund.state == State.DONE else ["A person will follow up with you."]
    return message(_from_the_records([refund_status(refund), *follow_up]))


def ticket_opened(ticket: str, summary: str) -> list[Block]:
    noted = [plain(f"What I noted: {summary}")] if summary else []
    return [marked(f"I've opened ticket *{ticket}*, and a person will follow up with you."), *noted]


def person_called(asked: bool) -> list[Block]:
    sorry = "" if asked else "Sorry, I couldn't work this out. "
    return [marked(f"{sorry}I've asked a person on our team to follow up with you.")]


def list_follows() -> list[Block]:
    return [marked("I've sent you a list of your orders that only you can see. Which one do you mean?")]


def order_list(orders: list[Order], most: int) -> Content:
    if not orders:
        return no_orders()
    lines = "\n".join(map(_order_status, orders[:most]))
    return message(marked("*Your latest orders*" if len(orders) > most else "*Your orders*"), plain(lines))


def no_orders() -> Content:
    return note("I found no orders for your Slack account. An admin can link it to your order's email.")


def answered_privately() -> Content:
    return note("Other organisations read this channel, so only you will see my answers about your order.")


def start_your_own() -> Content:
    return note("This thread is someone else's, so I can't help you in it. Please start your own in the channel.")


def too_fast() -> Content:
    return note("That's too many messages at once, so I've skipped the latest. Please send them again in a minute.")


def too_long(most: int) -> Content:
    return note(f"That message is too long for me. Please send it again in under {most:,} characters.")
