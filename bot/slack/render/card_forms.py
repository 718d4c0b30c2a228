"""A card's buttons, and the forms that they open."""

from collections.abc import Mapping
from typing import NamedTuple

from bot.approvals.comments import COMMENT_CHARACTERS
from bot.approvals.decisions import lacks_answer
from bot.approvals.records import Approval
from bot.approvals.request import Request
from bot.slack.render import answer_form
from bot.slack.render.blocks import TEXT_BOX_CHARACTERS, Block, View, amount_box, button, field, form, marked, text_box
from bot.slack.render.text import escape

APPROVE, ANSWER, REJECT, LOWER, EDIT, ASK, COMMENT = "approve", "answer", "reject", "lower", "edit", "ask", "comment"
"""Each is a button's action, and the id of its form."""
APPROVING = (ANSWER, LOWER, EDIT)

HOME = "home"


class Target(NamedTuple):
    """The request, stage and place of a pressed button, which its form carries on to the submission."""

    request_id: str
    stage: int
    """On the card of an unknown outcome, the try."""
    place: str
    """A channel, or `HOME`."""

    def __str__(self) -> str:
        return f"{self.request_id}/{self.stage}/{self.place}"

    @classmethod
    def parse(cls, text: str) -> "Target":
        request_id, stage, place = text.split("/")
        return cls(request_id, int(stage), place)


def buttons(request: Request, approval: Approval, written: Mapping[str, str]) -> Block:
    value = f"{request.id}/{approval.stage}"
    action, label = APPROVE, f"Approve {request.shown_amount}" if request.money else "Approve"
    if lacks_answer(request, written):
        action, label = ANSWER, "Approve with an answer…"
    elements = [button(action, label, value, "primary"), button(REJECT, "Reject…", value, "danger")]
    elements += [button(LOWER, "Lower amount…", value)] if request.can_be_lowered else []
    fits_a_form = len(written.get("requested", "")) <= TEXT_BOX_CHARACTERS
    if request.terms.pause and request.terms.pause.can_edit and fits_a_form:
        elements.append(button(EDIT, "Edit…", value))
    elements += [button(ASK, f"Ask {request.role}…", value)] if request.thread else []
    return {"type": "actions", "elements": [*elements, button(COMMENT, "Comment…", value)]}


def form_for(action: str, request: Request, target: Target, written: Mapping[str, str], facts: list[Block]) -> View:
    """Draw the form that a card's button opens. A form that approves begins with the card's `facts`."""
    heading = facts if action in APPROVING else [marked(f"*{escape(request.title)}*")]
    if action == ANSWER:
        blocks = [*heading, *answer_form.draw(request.answer_schema or {})]
        return form(action, "Answer and approve", "Approve", str(target), *blocks)
    reader = f"The {request.role} will read this."
    as_they_are = text_box(TEXT_BOX_CHARACTERS) | {"initial_value": written.get("requested", "")}
    for_the_team = text_box(COMMENT_CHARACTERS), f"For the team alone. The {request.role} and the agents never see it."
    forms = {
        REJECT: ("Reject request", "Reject", [field("reason", "Reason", text_box(COMMENT_CHARACTERS), reader)]),
        LOWER: (
            "Lower and approve",
            "Approve this amount",
            [
                field("amount", "New amount", amount_box(), "Any earlier approvals must be given again."),
                field("comment", "Comment", *for_the_team, optional=True),
            ],
        ),
        EDIT: (
            "Edit and approve",
            "Approve these",
            [field("arguments", "Arguments, as JSON", as_they_are, "Any earlier approvals must be given again.")],
        ),
        ASK: (
            f"Ask the {request.role}",
            "Ask",
            [
                field(
                    "question", "Question", text_box(COMMENT_CHARACTERS), f"{reader} The clock stops until they answer."
                )
            ],
        ),
        COMMENT: ("Add a comment", "Comment", [field("comment", "Comment", *for_the_team)]),
    }
    title, submit, fields = forms[action]
    return form(action, title, submit, str(target), *heading, *fields)
