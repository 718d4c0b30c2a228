"""What Signoff tells approvers and admins, apart from the cards."""

from collections.abc import Collection, Iterable
from datetime import timedelta

from bot.approvals.deputies import Absence
from bot.approvals.records import Approval, Request
from bot.approvals.states import State
from bot.base.terminal import counted
from bot.orders.book import Account, Order
from bot.slack.render.blocks import button, marked, message, note, plain, sections
from bot.slack.render.config_messages import change_line
from bot.slack.render.text import duration, escape, mention, mentions, moment
from bot.store.outbox import Content
from bot.store.words import Words

LINK, DONT_LINK = "link", "dont_link"
REMARKS = {
    "commented": "commented, for the team alone:",
    "asked": "asked the customer:",
    "answered": "(the customer) wrote:",
    "wrote": "wrote in the thread:",
    "message_edited": ":warning: *has edited a message since this was asked for.* It now reads:",
    "message_deleted": ":warning: *has deleted a message since this was asked for.*",
}
FIXES = {
    "not_in_channel": "Invite Signoff to the channel.",
    "channel_not_found": "Check the channel's id, and invite Signoff to it.",
    "is_archived": "Unarchive the channel.",
}


def addressed(whom: Iterable[str], text: str) -> Content:
    return note(f"{mentions(dict.fromkeys(whom))} {text}".strip())


def reminder(request: Request, approval: Approval) -> str:
    step = "escalates" if request.terms.ladder else "expires"
    return f"a reminder: this is still waiting, and {step} {moment(approval.due_at or approval.expires_at)}."


def escalation(request: Request, whom: Iterable[str], waited: timedelta, needed_later: Collection[str]) -> Content:
    what = f"refund of {request.refund.shown_amount}" if request.refund else "request"
    text = f"nobody has decided on this {what} in {duration(waited)}. You can now approve or reject it."
    if needed_later:
        text += f" But a later stage needs the approval of {mentions(needed_later)}, so they can only reject here."
    return addressed(whom, text)


def too_few(admins: Iterable[str], request: Request, stages: list[int], is_solved: bool) -> Content:
    numbers = " and ".join(str(stage + 1) for stage in stages)
    what = f"stage {numbers} of this request" if len(request.terms.stages) > 1 else "this request"
    rest = "" if is_solved else " That is still too few, so unless it escalates to someone else it will expire."
    return addressed(admins, f"too few approvers are eligible for {what}, so the admins can decide it too.{rest}")


def remark(said: Words) -> Content:
    return message(marked(f"{mention(said.person)} {REMARKS[said.kind]}"), *([plain(said.text)] if said.text else []))


def change_ended(request: Request, rejection: str) -> Content:
    ending = {State.DONE: "was approved, and is in force", State.EXPIRED: "expired"}.get(request.state)
    news = f"Your request `{request.id}` {ending or f'was {request.state}'}. {request.result or ''}"
    lines = [news.strip(), *map(change_line, request.terms.changes)]
    return message(*sections(lines), *([plain(f"Reason: {rejection}")] if rejection else []))


def failed(request: Request, why: str) -> Content:
    return message(
        marked(f"`{request.id}` {escape(request.subject)} for {mention(request.requester)} failed."), plain(why)
    )


def voided(request: Request) -> Content:
    return note(f"Don't pay `{request.id}`, {escape(request.subject)}. It was sent to you, and has been made void.")


def exported(count: int) -> Content:
    return note(f"An export for finance has taken {counted(count, 'refund')}.")


def restored() -> Content:
    return note(
        "*The database has been restored from an earlier copy.* I'm reading what has happened since from "
        "Slack's history. "
        "Whatever was asked for before now needs a person, and recorded refunds are held back from exports."
    )


def card_lost(request_id: str) -> Content:
    return note(f"The restored database lacks this card of `{request_id}`. `/signoff pending` lists what waits.")


def not_recovered(request_id: str, amount: str, order_id: str) -> Content:
    return note(
        f"Slack shows the refund `{request_id}`, of {amount}, but the restored database has no order "
        f"{escape(order_id)}. "
        "So the ledger lacks it, and any further refund on that order needs approval."
    )


def changed_too_late(request: Request, where: str, now_reads: str) -> Content:
    what = f"`{request.id}`, {escape(request.subject)}, had already gone ahead"
    did = f"{mention(request.requester)} {'edited' if now_reads else 'deleted'} the message that asked for it"
    return message(
        marked(f"{what} when {did}, in {where}."), *([plain(f"It now reads: {now_reads}")] if now_reads else [])
    )


def still_pending(admins: Iterable[str], request: Request) -> Content:
    return addressed(
        admins, f"`{request.id}`, {escape(request.subject)}, has been pending for over a week. Look at it in the shop."
    )


def workflow_failed(workflow: str, where: str, cause: str) -> Content:
    return note(f"The workflow `{escape(workflow)}` failed in {where}: {escape(cause)}. The log says where.")


def went_away(absence: Absence) -> Content:
    person, deputy = mention(absence.person), mention(absence.deputy)
    return note(f"{person} is away until {moment(absence.until)}, and {deputy} can decide in their place.")


def stand_in(absence: Absence) -> Content:
    until = f"{mention(absence.person)} has made you their deputy until {moment(absence.until)}."
    return note(f"{until} What waits for them is in my Home tab, and in `/signoff pending`.")


def came_back(absence: Absence) -> Content:
    return note(f"{mention(absence.person)} is back, so {mention(absence.deputy)} no longer decides in their place.")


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
        lines += [f"Linking takes it from {mentions(linked)}."] if linked else []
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


def linked(admin: str, customer: str, email: str | None, order_id: str | None = None) -> Content:
    what = f"the orders of {email}" if email else f"order {order_id}"
    news = f"{mention(admin)} linked {mention(customer)} to {escape(what)}."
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
    return note(f"{problem} {FIXES.get(error, '')} I'm keeping them, and will try again. See `/signoff undelivered`.")


def set_aside(writer: str, where: str, cause: str) -> Content:
    problem = f"I keep failing on a message from {mention(writer)} in {where} (`{escape(cause)}`)"
    return note(f"{problem}, so I've set it aside. Please answer it.")
