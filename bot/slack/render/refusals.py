"""The words for each refusal that the staff can get. A customer's are in the catalogue."""

from bot.base.catalogue.wording import ENGLISH
from bot.slack.render.text import escape, in_markup
from graphs.refusal import Refusal

NO_OTHER_APPROVER = "That loosens the rules, and there is no other approver to approve it. Edit signoff.toml instead."
TEXTS = {
    # Deciding
    "not_waiting": "No request with that id is waiting. `/signoff pending` lists them.",
    "expired": "{id} expired before anyone decided.",
    "withdrawn": "{id} was withdrawn.",
    "recovered": "{id} had already ended before the database was restored.",
    "lowered": "{id} was lowered. The new amount has a card of its own.",
    "edited": "{id} was edited. The new arguments have a card of their own.",
    "already_decided": "{id} was already {state} by {people}.",
    "needed_later": (
        "Each person counts once, and a later stage couldn't be met without this vote. "
        "Someone else has to approve this stage."
    ),
    "own_request": "Nobody decides their own request. Another approver has to.",
    "own_order": "Nobody decides a payment on their own order or account, or on that of someone they stand in for.",
    "own_link": "You linked this customer, so someone else has to decide their first payment.",
    "own_interest": "This would make you an approver, so someone else has to decide it.",
    "deputy_of_requester": "You stand in for the requester, and nobody decides their own request.",
    "already_voted": "You have already approved this request, and each person counts once.",
    "vote_already_cast": "The vote of {people} has been cast, and it counts once.",
    "group_unreadable": "Slack didn't say who is in the approvers' group. Try again.",
    "not_an_approver": "Only an approver can decide this: {people}.",
    "not_yet_an_approver": "Only an approver can decide this: an admin, once it escalates.",
    "needs_answer": "{id} asks for an answer. Give it with the button on its card.",
    "already_answered": "Someone has just answered {id}. Read their answer on its card.",
    # Lowering, editing, commenting and asking
    "no_amount": "That request has no amount to lower.",
    "cant_be_lowered": "That request can only be approved or rejected as it is.",
    "not_lower": "The amount must be less than {amount}.",
    "no_edits": "This request can't be edited.",
    "bad_edit": "The tool wouldn't take that. {problem}",
    "may_not_comment": "Only approvers and admins can comment on a request.",
    "no_longer_waiting": "That request isn't waiting any more. `/signoff pending` lists what is.",
    "too_many_comments": "This request has {most} comments. Go on in its card's thread.",
    "no_customer": "This request has no customer. Ask in its card's thread.",
    # After the approval
    "already_settled": "That try of {id} has been settled already.",
    "own_outcome": "Someone with no part in this request has to settle it.",
    "may_not_settle": "Only an approver can settle this.",
    "approvers_only": "Only an approver can do that.",
    "no_refund": "No refund has that id.",
    "own_refund": "Someone else has to do that for your own refund.",
    "approved_it": "You approved this refund, so someone else has to mark it as paid, such as {people}.",
    "not_owed": "That can't be done to {id}, which is {standing}.",
    "not_included": "The shop has reported less than that as refunded, so it can't be included.",
    # Settings
    "unchanged": "That is so already.",
    "last_approver": "That would leave no approver. Add another first.",
    "group_named_elsewhere": "{people} is named by a policy or an escalation chain. Take it out in signoff.toml.",
    "no_other_approver": NO_OTHER_APPROVER,
    "no_other_approver_to_add": (
        f"{NO_OTHER_APPROVER}\nTo undo a removal there, take the name out of `approvers`, put a user in `barred`, "
        "and save. Once the bot has read that, change it back."
    ),
    # Absences
    "not_away": "You aren't away.",
    "nothing_to_delegate": "You have no approvals of your own to hand over, and a deputy can't delegate further.",
    "own_deputy": "You can't be your own deputy.",
    "deputy_not_staff": "{people} isn't on the staff. An admin can add them to `staff` in signoff.toml.",
    "deputy_barred": "{people} has been removed as an approver, so they can't be a deputy.",
    "deputy_away": "{people} is away too.",
    "absence_too_long": "That is {until}. An absence must end within the next {days} days.",
    # Staff alerts, and links
    "staff_only": "Only the staff can do that: admins, approvers and those in `staff`.",
    "own_conversation": "This is your own conversation, so someone else has to take it.",
    "already_taken": "{people} has already taken this over.",
    "already_closed": "{people} has already closed this.",
    "just_taken": "{people} has just taken this over.",
    "draft_gone": "That draft has been dealt with, or the conversation has moved on.",
    "empty_answer": "Write an answer.",
    "wait_over": "That customer isn't waiting any more.",
    "admins_only": "Only an admin can link a customer.",
    "link_to_oneself": "You can't link yourself. Ask another admin.",
    "link_decided": "Another admin has just dealt with this.",
    "order_has_email": (
        "That order has an email now, so nobody was linked. The card shows it: check it, and choose again."
    ),
}


def explain(refusal: Refusal) -> str:
    """Put a refusal into words, as mrkdwn. One about an amount reads as it does for a customer."""
    if refusal.order_id or refusal.tool:
        return escape(ENGLISH.refusal(refusal))
    return TEXTS[refusal.code].format_map(in_markup(refusal.values))
