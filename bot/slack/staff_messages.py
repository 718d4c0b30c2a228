"""What Signoff tells approvers and admins, apart from the cards."""

from collections.abc import Iterable
from datetime import timedelta

from bot.approvals.records import Request
from bot.approvals.terms import Rung
from bot.orders.book import Account, Order
from bot.slack.blocks import button, marked, message, note, plain
from bot.slack.text import duration, escape, mention, mentions
from bot.store.outbox import Content

LINK, DONT_LINK = "link", "dont_link"
FIXES = {
    "not_in_channel": "Invite Signoff to the channel.",
    "channel_not_found": "Check the channel's id, and invite Signoff to it.",
    "is_archived": "Unarchive the channel.",
}


def escalation(request: Request, rung: Rung) -> Content:
    what = f"refund of {request.refund.shown_amount}" if request.refund else "request"
    return note(
        f"{mentions(rung.to)} nobody has decided on this {what} "
        f"in {duration(rung.after)}. You can now approve or reject it."
    )


def unclaimed(whom: Iterable[str], customer: str, waited: timedelta) -> Content:
    return note(f"{mentions(whom)} nobody has taken over from the bot for {mention(customer)} in {duration(waited)}.")


def left_unanswered(whom: Iterable[str], customer: str, waited: timedelta) -> Content:
    return note(f"{mentions(whom)} nobody has answered {mention(customer)} in {duration(waited)}.")


def another_ticket(whom: Iterable[str], ticket: str, summary: str) -> Content:
    return message(marked(f"{mentions(whom)} this conversation has a new pressing ticket, *{ticket}*."), plain(summary))


def link_card(
    admins: Iterable[str],
    account: Account,
    said: str,
    order: Order | None,
    email: str | None,
    linked: list[str],
    request: str | None,
) -> Content:
    who = mention(account.customer.id)
    lines = [f"{mentions(admins)} *{who} asks about an order that isn't theirs, as far as Slack can tell.*"]
    if email:
        lines += [f"{f'Order {escape(order.order_id)} belongs' if order else 'Orders belong'} to {escape(email)}."]
        lines += [f"Already linked to that email: {mentions(linked[:10]) or 'nobody'}."]
        lines += [f"Linking replaces their link to {escape(account.link.email)}."] if account.link else []
    else:
        lines += [f"Order {escape(order.order_id)} has no email." if order else "No order has that number or email."]
    lines += [":warning: *The claim is unverified.* Anyone can type an order number or an email, so check another way."]
    blocks = [marked("\n".join(lines)), plain(f"They wrote: {said[:500]}")]
    if request:
        choices = [button(LINK, "Link them", request, "primary"), button(DONT_LINK, "Don't link", request)]
        blocks.append({"type": "actions", "elements": choices})
    return message(*blocks)


def not_linked(admin: str, customer: str) -> Content:
    return note(f"{mention(admin)} chose not to link {mention(customer)}, who hasn't been told.")


def daily_limit_reached(admins: Iterable[str], limit: str) -> Content:
    return note(
        f"{mentions(admins)} automatic refunds have reached their limit of {limit} in 24 hours "
        "(`auto_refunds_per_day`). Any that would pass it now need approval."
    )


def linked(admin: str, customer: str, email: str) -> Content:
    news = f"{mention(admin)} linked {mention(customer)} to the orders of {escape(email)}."
    return note(f"{news} Their next refund needs approval, by someone else.")


def unlinked(admin: str, customer: str) -> Content:
    return note(f"{mention(admin)} unlinked {mention(customer)}.")


def model_down(error: str) -> Content:
    return note(
        f"The model failed (`{escape(error)}`). Until it answers again, customers get guided mode's buttons, "
        "and approvals go on. Run `signoff doctor` for the cause."
    )


def cards_held(channel: str, exposure: str) -> Content:
    return note(
        f"The team's channel <#{channel}> {exposure}. Until then I'm holding every new card, but the old ones "
        "can be read there. `/signoff pending` and my Home tab show what is waiting."
    )


def cards_released(channel: str) -> Content:
    return note(f"The team's channel <#{channel}> is private again, so I'm posting the cards that I held.")


def undeliverable(channel: str, error: str) -> Content:
    problem = f"Slack refuses my messages to <#{channel}> ({channel}): `{escape(error)}`."
    return note(f"{problem} {FIXES.get(error, '')} I'm keeping them, and will try again.")
