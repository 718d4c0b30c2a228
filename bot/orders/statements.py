"""What a customer or an agent is told of an order and its refunds, in the catalogue's words."""

from decimal import Decimal

from bot.approvals.states import State
from bot.base import money
from bot.base.catalogue.wording import Wording
from bot.orders.book import Order
from bot.orders.ledger import Balance

STATUSES_SHOWN = 6


def refund_statuses(say: Wording, balance: Balance) -> list[str]:
    statuses = [refund.status(say) for refund in balance.refunds[-STATUSES_SHOWN:]]
    if by_shop := balance.order.refunded_by_shop:
        statuses.insert(0, say("refunded_by_shop", amount=balance.show(by_shop), order=balance.order.order_id))
    parts = [*(refund.amount for refund in balance.refunds if refund.state == State.DONE), *filter(None, [by_shop])]
    if len(parts) > 1 or (parts and len(balance.refunds) > STATUSES_SHOWN):
        whole = {"order": balance.order.order_id, "total": balance.show(balance.order.total)}
        statuses.append(say("refunds_in_all", amount=balance.show(sum(parts, Decimal(0))), **whole))
    return statuses


def ledger_lines(say: Wording, balances: list[Balance]) -> list[str]:
    return [
        status
        for balance in balances
        for status in refund_statuses(say, balance) or [say("no_refund_on_order", order=balance.order.order_id)]
    ] or [say("no_refund")]


def order_status(say: Wording, order: Order, with_items: bool = False) -> str:
    """Say where an order stands. What was bought is for the customer alone, and not for a channel."""
    return say(
        "order_status_tracked" if order.tracking_number else "order_status",
        order=f"{order.order_id} ({order.items})" if with_items and order.items else order.order_id,
        total=money.show(order.total, order.currency),
        status=say.status(order.status),
        tracking=order.tracking_number,
    )
