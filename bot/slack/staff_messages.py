"""What Signoff tells approvers and admins, apart from the cards."""

from collections.abc import Iterable

from bot.approvals.records import Request
from bot.approvals.terms import Rung
from bot.desk.tickets import Ticket
from bot.slack.blocks import marked, message, note, plain
from bot.slack.text import duration, escape, mention, mentions, thread_link
from bot.store.outbox import Content

FIXES = {
    "not_in_channel": "Invite Signoff to the channel.",
    "channel_not_found": "Check the channel's id, and invite Signoff to it.",
    "is_archived": "Unarchive the channel.",
}


def escalation(request: Request, rung: Rung) -> Content:
    return note(
        f"{mentions(rung.to)} nobody has decided on this refund of {request.shown_amount} "
        f"in {duration(rung.after)}. You can now approve or reject it."
    )


def call_staff(staff: Iterable[str], ticket: Ticket, workspace_url: str) -> Content:
    who = f"{mention(ticket.customer)} needs a person in {thread_link(workspace_url, ticket.thread)}"
    return message(marked(f"{mentions(staff)} ticket *{ticket.id}*: {who}."), plain(ticket.summary))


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
        f"The approvers' channel <#{channel}> {exposure}. Until then I'm holding every new card, but the old ones "
        "can be read there. `/signoff pending` and my Home tab show what is waiting."
    )


def cards_released(channel: str) -> Content:
    return note(f"The approvers' channel <#{channel}> is private again, so I'm posting the cards that I held.")


def undeliverable(channel: str, error: str) -> Content:
    problem = f"Slack refuses my messages to <#{channel}> ({channel}): `{escape(error)}`."
    return note(f"{problem} {FIXES.get(error, '')} I'm keeping them, and will try again.")
