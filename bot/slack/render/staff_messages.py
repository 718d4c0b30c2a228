"""Drawing the notifications for the staff."""

from collections.abc import Mapping
from typing import Any

from bot.base import causes
from bot.base.notifications import Notification, to_staff
from bot.base.terminal import counted
from bot.config import names
from bot.config.keys import Change
from bot.orders.link_requests import LinkRequest
from bot.slack.render import account_cards, config_messages, draft_cards, refusals, unknown_cards, waiting
from bot.slack.render.blocks import Block, button, marked, plain, sections
from bot.slack.render.text import escape, in_markup
from graphs.refusal import Refusal

LINK, DONT_LINK = "link", "dont_link"
SENTENCES: Mapping[type[Notification], str] = {
    to_staff.ClockRestarted: "{whom} the customer hasn't answered, so the clock is running again.",
    to_staff.Failed: "`{id}` {subject} for {requester} failed.",
    to_staff.NotSettled: "{whom} nobody has settled `{id}` yet.",
    to_staff.StillPending: "{admins} `{id}`, {subject}, has been pending for over a week. Look at it in the shop.",
    to_staff.DailyLimitReached: (
        "{admins} automatic payments have reached their daily limit of {limit} in 24 hours. "
        "Any that would pass it now need approval."
    ),
    to_staff.Voided: "Don't pay `{id}`, {subject}. It was sent to you, and has been made void.",
    to_staff.NoApproverLeft: config_messages.NOBODY_LEFT,
    to_staff.WentAway: "{person} is away until {until}, and {deputy} can decide in their place.",
    to_staff.MadeDeputy: (
        "{person} has made you their deputy until {until}. What waits for them is in my Home tab, "
        "and in `/signoff pending`."
    ),
    to_staff.CameBack: "{person} is back, so {deputy} no longer decides in their place.",
    to_staff.Unclaimed: "{whom} nobody has taken over from the bot for {customer} in {waited}.",
    to_staff.LeftUnanswered: "{whom} nobody has answered {customer} in {waited}.",
    to_staff.AnotherTicket: "{whom} this conversation has a new pressing ticket, *{ticket}*.",
    to_staff.TicketAssigned: "{person} gave you ticket *{ticket}*, from {customer} in {thread}.",
    to_staff.WaitDismissed: "{person} found that no reply is needed.",
    to_staff.NotLinked: "{admin} chose not to link {customer}, who hasn't been told.",
    to_staff.Unlinked: "{admin} unlinked {customer}.",
    to_staff.ModelDown: (
        "The model failed ({error}). Until it answers again, customers get guided mode's buttons, "
        "and approvals go on. Run `signoff doctor` for the cause."
    ),
    to_staff.WorkflowFailed: "In {thread}, {workflow} failed: {cause}. The log says where.",
    to_staff.SetAside: (
        "I keep failing on a message from {writer} in {thread} ({cause}), so I've set it aside. Please answer it."
    ),
    to_staff.ChannelExposed: (
        "The team's channel <#{channel}> {exposure}. Until then I'm holding every new card, but the old ones "
        "can be read there. `/signoff pending` and my Home tab show what is waiting."
    ),
    to_staff.ChannelPrivate: "The team's channel <#{channel}> is private again, so I'm posting the cards that I held.",
    to_staff.Restored: (
        "*The database has been restored from an earlier copy.* I'm reading what has happened since from Slack's "
        "history. Whatever was asked for before now needs a person, and recorded refunds are held back from exports."
    ),
    to_staff.CardLost: "The restored database lacks this card of `{id}`. `/signoff pending` lists what waits.",
    to_staff.NotRecovered: (
        "Slack shows the refund `{id}`, of {amount}, but the restored database has no order {order_id}. "
        "So the ledger lacks it, and any further refund on that order needs approval."
    ),
}
"""Those that are always the same sentence. A notification's `text` follows it, as plain text."""
COMMENTS = {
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


def draw(part: Notification, workspace_url: str) -> list[Block]:
    shown = in_markup(_in_words(vars(part)), workspace_url)
    match part:
        case to_staff.OutcomeUnknown():
            return unknown_cards.to_settle(part, shown)
        case to_staff.LinkRequested():
            return _link_card(part, shown)
        case to_staff.Invited():
            return account_cards.invitation(part)
        case to_staff.InvitationDecided():
            return account_cards.decided(part)
        case to_staff.AccountChanged():
            return account_cards.changed(part)
        case to_staff.OrganisationUnclear():
            return account_cards.unclear(part)
        case to_staff.Draft():
            return draft_cards.draw(part, workspace_url)
        case to_staff.ReplyDue():
            return waiting.warning(part, workspace_url)
        case to_staff.SettingsChanged(changes, by, approved_by):
            return config_messages.announcement([Change(*change) for change in changes], by, approved_by)
        case to_staff.ChangeEnded(_, state, _, changes, rejection):
            ending = {"done": "was approved, and is in force", "expired": "expired"}.get(state, f"was {state}")
            lines = [f"Your request `{part.id}` {ending}. {shown['result']}".strip()]
            lines += (config_messages.change_line(Change(*change)) for change in changes)
            return [*sections(lines), *([plain(f"Reason: {rejection}")] if rejection else [])]
        case to_staff.RefundsToCheck(lines):
            how = "Then write `/signoff included ID yes` or `no`, `/signoff paid ID` or `/signoff void ID`."
            return sections(
                [
                    "*These refunds need checking against the shop*",
                    *(f"• {escape(one)}" for one in lines),
                    f"Look in the shop. {how}",
                ]
            )
        case to_staff.Refused(code, values):
            return [marked(refusals.explain(Refusal(code, values)))]
    text = getattr(part, "text", "")
    return [marked(_sentence(part).format_map(shown).strip()), *([plain(text)] if text else [])]


def _in_words(fields: Mapping[str, Any]) -> dict[str, Any]:
    """Put into words the fields that may hold a name from the code."""
    wordings = {"error": refusal_in_words, "cause": causes.in_words, "workflow": names.of_workflow}
    return {name: wordings[name](value) if name in wordings else value for name, value in fields.items()}


def refusal_in_words(code: str) -> str:
    """Put one of Slack's error codes, or the name of an exception's class, into words."""
    return causes.in_words(code).replace("_", " ")


def _sentence(part: Notification) -> str:
    """Return a notification's sentence, with its fields still to fill in."""
    match part:
        case to_staff.Reminder(escalates=escalates):
            return (
                f"{{whom}} a reminder: this is still waiting, and {'escalates' if escalates else 'expires'} {{due_at}}."
            )
        case to_staff.Escalation(amount=amount, needed_later=needed_later):
            what = "request for {amount}" if amount else "request"
            but = " But a later stage needs the approval of {needed_later}, so they can only reject here."
            said = f"{{whom}} nobody has decided on this {what} in {{waited}}. You can now approve or reject it."
            return said + (but if needed_later else "")
        case to_staff.TooFewApprovers(_, stages, is_solved):
            what = f"stage {' and '.join(map(str, stages))} of this request" if stages else "this request"
            rest = "" if is_solved else " That is still too few, so unless it escalates to someone else it will expire."
            return f"{{admins}} too few approvers are eligible for {what}, so the admins can decide it too.{rest}"
        case to_staff.BudgetRunningLow(requester=requester):
            used = f"{{percent}}% of the budget “{{budget}}” is used{' by {requester}' if requester else ''}"
            return f"{{admins}} {used}: {{standing}}. Whatever would go over it needs approval."
        case to_staff.Comment(kind):
            return f"{{person}} {COMMENTS[kind]}"
        case to_staff.Settled(finding=finding):
            chose = unknown_cards.FINDINGS[finding]
            return f"`{{id}}` {{subject}} for {{requester}}: its outcome was unknown. {{person}} chose *{chose}*."
        case to_staff.ChangedTooLate(text=text):
            did, now = ("edited", " It now reads:") if text else ("deleted", "")
            what = "`{id}`, {subject}, had already gone ahead when {requester}"
            return f"{what} {did} the message that asked for it, in {{thread}}.{now}"
        case to_staff.Exported(count):
            return f"An export for finance has taken {counted(count, 'refund')}."
        case to_staff.Linked(email=email):
            what = "the orders of {email}" if email else "order {order_id}"
            return f"{{admin}} linked {{customer}} to {what}. Their next payment needs approval, by someone else."
        case to_staff.Undeliverable(_, error):
            problem = "Slack refuses my messages to <#{channel}> ({channel}): {error}."
            return f"{problem} {FIXES.get(error, '')} I'm keeping them, and will try again. See `/signoff undelivered`."
    return SENTENCES[type(part)]


def _link_card(card: to_staff.LinkRequested, shown: Mapping[str, Any]) -> list[Block]:
    lines = ["{admins} *{customer} asks about an order that isn't theirs, as far as Slack can tell.*"]
    if not card.text:
        lines = ["*{customer} asks about order {order_id}, which has an email now.*"]
        lines += ["Linking gives them all the orders of {email}."]
    elif card.email:
        lines += ["Order {order_id} belongs to {email}." if card.order_id else "Orders belong to {email}."]
    else:
        lines += ["Order {order_id} has no email." if card.order_id else "No order has that number or email."]
    if card.email:
        lines += [f"Already linked to that email: {'{linked}' if card.linked else 'nobody'}."]
        lines += ["Linking replaces their link to {old_email}."] if card.old_email else []
    elif card.linked:
        lines += ["Linking takes it from {linked}."]
    lines += [":warning: *The claim is unverified.* Anyone can type an order number or an email, so check another way."]
    blocks = [marked("\n".join(lines).format_map(shown)), *([plain(f"They wrote: {card.text}")] if card.text else [])]
    if card.email or card.order_id:
        value = str(LinkRequest(card.customer, card.email, None if card.email else card.order_id, card.thread))
        choices = [button(LINK, "Link them", value, "primary"), button(DONT_LINK, "Don't link", value)]
        blocks.append({"type": "actions", "elements": choices})
    return blocks
