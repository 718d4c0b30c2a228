"""The card on which an approver settles an unknown outcome."""

from collections.abc import Iterable

from bot.approvals.records import Request
from bot.slack.render.blocks import Block, button, marked, message, small
from bot.slack.render.text import escape, mention, mentions
from bot.store.outbox import Content

FINDINGS = {"happened": "It happened", "try_again": "Try again", "give_up": "Give up"}
"""Each is a button's action."""


def in_brief(request: Request) -> str:
    return f":warning: `{request.id}` {escape(request.subject)} for {mention(request.requester)}: *outcome unknown*"


def buttons(request: Request) -> Block:
    value = f"{request.id}/{request.tries}"
    return {"type": "actions", "elements": [button(action, label, value) for action, label in FINDINGS.items()]}


def to_settle(request: Request, why: str, whom: Iterable[str]) -> Content:
    advice = "Look in the other system before you choose. If it did happen, trying again does it twice."
    more = small(f"`/signoff show {request.id}` has the details.")
    return message(
        marked(f"{in_brief(request)}, because {escape(why)}.\n{mentions(whom)} {advice}"), buttons(request), more
    )


def settled(request: Request, user: str, finding: str) -> Content:
    what = f"`{request.id}` {escape(request.subject)} for {mention(request.requester)}"
    return message(marked(f"{what}: its outcome was unknown. {mention(user)} chose *{FINDINGS[finding]}*."))
