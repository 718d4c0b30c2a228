"""The card on which an approver settles an unknown outcome."""

from collections.abc import Mapping

from bot.approvals.request import Request
from bot.base.notifications.to_staff import OutcomeUnknown
from bot.slack.render.blocks import Block, button, marked, small
from bot.slack.render.text import customer_of, escape

FINDINGS = {"happened": "It happened", "try_again": "Try again", "give_up": "Give up"}
"""Each is a button's action."""
UNKNOWN = ":warning: `{id}` {subject} for {requester}: *outcome unknown*"


def in_brief(request: Request) -> str:
    whose = customer_of(request.requester, request.terms.account)
    return UNKNOWN.format(id=request.id, subject=escape(request.subject), requester=whose)


def buttons(request_id: str, tries: int) -> Block:
    value = f"{request_id}/{tries}"
    return {"type": "actions", "elements": [button(action, label, value) for action, label in FINDINGS.items()]}


def to_settle(card: OutcomeUnknown, shown: Mapping[str, str]) -> list[Block]:
    advice = "Look in the other system before you choose. If it did happen, trying again does it twice."
    news = marked(f"{UNKNOWN}, because {{why}}.\n{{whom}} {advice}".format_map(shown))
    return [news, buttons(card.id, card.tries), small(f"`/signoff show {card.id}` has the details.")]
