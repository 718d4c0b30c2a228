"""The card. One function draws it from the record, in every state."""

from dataclasses import dataclass
from datetime import datetime
from decimal import Decimal

from bot import money
from bot.approvals import deadlines, records
from bot.approvals.decisions import REASON_CHARACTERS
from bot.approvals.records import Approval, Request, Vote
from bot.approvals.terms import OrderAsShown
from bot.orders.ledger import State
from bot.slack.blocks import Block, View, button, field, form, marked, mrkdwn, plain, small, text_box
from bot.slack.text import escape, mention, mentions, moment, thread_link
from bot.store import words
from bot.store.database import Tx
from bot.store.outbox import Content

APPROVE, REJECT, REASON = "approve", "reject", "reason"


@dataclass(frozen=True)
class Card:
    request: Request
    approval: Approval | None
    """None for a request that needed nobody, which is only ever drawn for `/signoff show`."""
    votes: list[Vote]
    words: dict[str, str]
    now: datetime


def load(tx: Tx, request: Request, stage: int = -1) -> Card:
    reached = records.approvals_of(tx, request.id)
    approval = reached[stage] if reached else None
    return Card(request, approval, records.votes_on(tx, request.id), words.about(tx, request.id), tx.now)


def draw(card: Card, workspace_url: str, buttons: bool = True) -> Content:
    request, approval = card.request, card.approval
    status = _status(card)
    asked = f"Asked by {mention(request.requester)} in {thread_link(workspace_url, request.thread)}"
    blocks = [marked(f"*{escape(request.title)}*\n{asked}")]
    blocks += (
        _order_facts(request.terms.order, request.refund.currency) if request.terms.order and request.refund else []
    )
    blocks += [] if request.refund else _arguments(card.words)
    if request.terms.stages:
        blocks.append(marked("\n".join(["*Why it needs approval*", *map(escape, request.terms.reasons)])))
    blocks += [*_claims(card.words, bool(request.refund)), {"type": "divider"}, marked(status)]
    if approval and approval.state == "rejected" and "rejected" in card.words:
        blocks.append(plain(f"Reason: {card.words['rejected']}"))
    if approval and approval.state == "open" and buttons:
        blocks.append(decision_buttons(request, approval))
    stages = len(request.terms.stages)
    blocks.append(small(request.id + (f" · stage {approval.stage + 1} of {stages}" if approval and stages > 1 else "")))
    return {"text": f"{escape(request.title)}. {status}"[:3000], "blocks": blocks}


def _order_facts(order: OrderAsShown, currency: str) -> list[Block]:
    def show(amount: Decimal) -> str:
        return money.show(amount, currency)

    fields = {
        "Order total": f"{show(order.total)} ({show(order.left)} left before this)",
        "Status": order.status + (f", placed {order.placed_at:%Y-%m-%d}" if order.placed_at else ""),
        "Earlier refunds on it": "\n".join(order.earlier_refunds) or "None",
        "This plus the customer's recent refunds": show(order.cumulative),
    }
    if order.owned_by_link:
        fields["Owner known by"] = "an admin's link, not their Slack profile"
    return [marked("*From the records*") | {"fields": [mrkdwn(f"*{k}*\n{escape(v)}") for k, v in fields.items()]}]


def _arguments(written: dict[str, str]) -> list[Block]:
    """As JSON, so that no value can pose as another argument, and whole: `TeamsTool` keeps them short enough."""
    return [marked("*With exactly these arguments*"), plain(written.get("requested", "(erased)"))]


def _claims(written: dict[str, str], with_summary: bool) -> list[Block]:
    said, reason = written.get("said", ""), written.get("requested", "")
    blocks = [marked("*What the customer says* (not checked)"), plain(said)] if said else []
    if with_summary and reason and reason not in said:
        blocks += [marked("*The agent's summary* (not checked)"), plain(reason)]
    return blocks


def _status(card: Card) -> str:
    request, approval = card.request, card.approval
    if approval is None:
        return _result(request) if request.terms.stages else f"No approval was needed. {_result(request)}"
    votes = [vote for vote in card.votes if vote.stage == approval.stage]
    in_favour = mentions(vote.voter for vote in votes if vote.approved)

    if approval.state == "open":
        barred = {request.requester, request.terms.linked_by, *(vote.voter for vote in card.votes)}
        voters = mentions(name for name in records.voters_for(request, approval) if name not in barred)
        quorum = request.terms.stages[approval.stage].quorum
        lines = [f"*Waiting for* {voters}" if voters else "*Waiting*, but none of its approvers may decide this one."]
        if quorum > 1:
            lines.append(f"{len(votes)} of {quorum} approvals so far{in_favour and ': '}{in_favour}")
        return "\n".join([*lines, f"*Deadline:* {moment(deadlines.expires_at(request, approval, card.now))}"])
    if approval.state == "expired":
        return f":hourglass: *Expired.* {_result(request)}"
    if approval.state == "rejected":
        return f":x: *Rejected* by {mentions(v.voter for v in votes if not v.approved)}, {moment(votes[-1].cast_at)}."
    is_last = approval.stage + 1 == len(request.terms.stages)
    result = _result(request) if is_last else "It went on to the next stage."
    return f":white_check_mark: *Approved* by {in_favour}, {moment(votes[-1].cast_at)}. {result}"


def _result(request: Request) -> str:
    if request.state == State.DONE:
        return "It is recorded for finance to pay." if request.refund else "It has run."
    return escape(request.result or "It is under way.")


def decision_buttons(request: Request, approval: Approval) -> Block:
    value = f"{request.id}/{approval.stage}"
    approve = button(
        APPROVE, f"Approve {request.refund.shown_amount}" if request.refund else "Approve", value, "primary"
    )
    return {"type": "actions", "elements": [approve, button(REJECT, "Reject…", value, "danger")]}


def stage_named(value: str) -> tuple[str, int]:
    """The request and stage in a button's value, or in the metadata of the modal that it opened."""
    request_id, _, stage = value.partition("/")
    return request_id, int(stage)


def rejection_form(request: Request, metadata: str) -> View:
    what = marked(f"*{escape(request.title)}*")
    reason = field(REASON, "Reason", text_box(REASON_CHARACTERS), "The customer will read this.")
    return form(REJECT, "Reject request", "Reject", metadata, what, reason)
