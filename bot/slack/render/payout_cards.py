"""A refund that finance is to pay: its card in the finance channel, and its line in the digest."""

from bot.actions.refund.request import RefundRequest
from bot.approvals import records
from bot.base import money
from bot.orders import payouts
from bot.orders.ledger import Refund
from bot.slack.render.blocks import Block, Content, button, marked, message, sections, small
from bot.slack.render.text import escape, mentions, moment
from bot.store.database import Tx

MARK_PAID = "mark_paid"
OWED_SHOWN = 15


def draw(tx: Tx, request_id: str) -> Content:
    request = records.get_as(tx, RefundRequest, request_id)
    refund = request.refund
    approvers = mentions(vote.cast_by for vote in records.votes_on(tx, request_id))
    lines = [f"*{escape(request.title)}*", f"To {escape(request.email or 'the customer, whose order has no email')}"]
    lines += [f"For {escape(request.terms.account)}"] if request.terms.account else []
    lines.append("No approval was needed" if request.automatic else f"Approved by {approvers or 'its approvers'}")
    if not refund.is_owed:
        ending = (
            f":white_check_mark: *Paid*, {moment(refund.paid_at)}" if refund.paid_at else ":x: *Void. Don't pay it.*"
        )
        return message(marked("\n".join([*lines, ending])), small(request_id))
    lines += [f":warning: *{escape(why)}*"] if (why := payouts.why_held(tx, refund)) else []
    return message(marked("\n".join(lines)), {"type": "actions", "elements": [_button(refund)]}, small(request_id))


def in_digest(tx: Tx) -> list[Block]:
    count, totals, oldest = payouts.owed(tx, OWED_SHOWN)
    if not count:
        return []
    amounts = ", ".join(money.show(total, currency) for currency, total in totals.items())
    more = " These are the oldest, and `signoff refunds list` has all." if count > len(oldest) else ""
    lines = [f"*Recorded, and not marked paid:* {count:,}, for {amounts}. Once one is, write `/signoff paid ID`.{more}"]
    for refund, why in oldest:
        when = moment(refund.ended_at or refund.created_at)
        what = f"`{refund.id}` {refund.shown_amount} on order {escape(refund.order_id)}, {when}"
        lines.append(f"{what}. :warning: {escape(why)}" if why else what)
    return sections(lines)


def _button(refund: Refund) -> Block:
    return button(MARK_PAID, "Mark paid", f"{refund.id}/0", "primary")
