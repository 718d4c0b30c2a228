"""A card's buttons, and the forms that they open."""

from typing import NamedTuple

from bot.approvals.records import Approval, Request
from bot.approvals.remarks import REMARK_CHARACTERS
from bot.slack.blocks import Block, View, amount_box, button, field, form, marked, text_box
from bot.slack.text import escape

APPROVE, REJECT, LOWER, ASK, COMMENT = "approve", "reject", "lower", "ask", "comment"
"""Each is a button's action, and the id of its form."""

HOME = "home"


class Target(NamedTuple):
    """What a button was pressed on, which its form carries on to the submission."""

    request_id: str
    stage: int
    place: str
    """A channel, or `HOME`."""

    def __str__(self) -> str:
        return f"{self.request_id}/{self.stage}/{self.place}"

    @classmethod
    def parse(cls, text: str) -> "Target":
        request_id, stage, place = text.split("/")
        return cls(request_id, int(stage), place)


def buttons(request: Request, approval: Approval) -> Block:
    value = f"{request.id}/{approval.stage}"
    elements = [
        button(APPROVE, f"Approve {request.refund.shown_amount}" if request.refund else "Approve", value, "primary"),
        button(REJECT, "Reject…", value, "danger"),
    ]
    elements += [button(LOWER, "Lower amount…", value)] if request.refund else []
    elements += [button(ASK, "Ask customer…", value)] if request.thread else []
    return {"type": "actions", "elements": [*elements, button(COMMENT, "Comment…", value)]}


def form_for(action: str, request: Request, target: Target) -> View:
    reader = "The customer will read this." if request.thread else "The admin who asked will read this."
    for_the_team = text_box(REMARK_CHARACTERS), "For the team alone. The customer and the agents never see it."
    forms = {
        REJECT: ("Reject request", "Reject", [field("reason", "Reason", text_box(REMARK_CHARACTERS), reader)]),
        LOWER: (
            "Lower and approve",
            "Approve this amount",
            [
                field("amount", "New amount", amount_box(), "Any earlier approvals must be given again."),
                field("comment", "Comment", *for_the_team, optional=True),
            ],
        ),
        ASK: (
            "Ask the customer",
            "Ask",
            [
                field(
                    "question", "Question", text_box(REMARK_CHARACTERS), f"{reader} The clock stops until they answer."
                )
            ],
        ),
        COMMENT: ("Add a comment", "Comment", [field("comment", "Comment", *for_the_team)]),
    }
    title, submit, fields = forms[action]
    return form(action, title, submit, str(target), marked(f"*{escape(request.title)}*"), *fields)
