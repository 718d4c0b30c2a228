"""The card. One function draws it from the record, in every state."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from decimal import Decimal

from bot.actions.balance_credit import BalanceCredit, CreditTerms
from bot.actions.changes import SettingChange
from bot.actions.publishing import Publication
from bot.actions.refund.limits import OrderAsShown
from bot.actions.refund.request import RefundRequest
from bot.approvals import comments, records
from bot.approvals.eligibility import Electorate
from bot.approvals.records import Approval, Vote
from bot.approvals.request import Request
from bot.approvals.states import AMENDED, DECLINED, State
from bot.approvals.team import Team
from bot.base import money
from bot.base.notifications.to_staff import Comment
from bot.base.terminal import counted
from bot.conversations import attachments, conversations
from bot.slack.render import card_forms, config_messages, detail_blocks, staff_messages
from bot.slack.render.blocks import Block, Content, marked, mrkdwn, plain, sections, small
from bot.slack.render.text import customer_of, escape, link, mention, mentions, moment, thread_link
from bot.spending import budgets
from bot.spending.limits import Facts, MoneyTerms
from bot.spending.totals import Payee
from bot.store import restores, texts
from bot.store.database import Tx
from bot.store.texts import StoredText

COMMENTS_SHOWN = {"commented": 3, "asked": 1, "answered": 2, "wrote": 2, "message_edited": 1, "message_deleted": 1}
"""Counted by kind, so that a customer can't push a warning off the card by writing on."""
COMMENTS_CHARACTERS = 6000
"""For all that are shown, so that the card stays within Slack's size. Each is whole in a card's thread."""
REPLACED_SHOWN = 3

CAME_TO_NOTHING = (State.FAILED, *DECLINED, *AMENDED)
NOT_ASKED = {
    "guessed": ":warning: *The amount is the agent's, not the customer's.* They didn't name it.",
    "named": "The agent took the amount from the customer's words. Check that they ask for it.",
}


@dataclass(frozen=True)
class Card:
    request: Request
    approval: Approval | None
    """None for a request that needed nobody, which is only ever drawn for `/signoff show`."""
    is_latest: bool
    electorate: Electorate
    written: dict[str, str]
    comments: list[StoredText]
    replaced: list[tuple[Request, list[Vote]]]
    reasons: list[str]
    attachments: dict[str, str]
    budgets: list[str]
    """What is left of each that covers it, while it waits."""


def load(tx: Tx, team: Team, request: Request, stage: int = -1) -> Card:
    reached = records.approvals_of(tx, request.id)
    approval = reached[stage] if reached else None
    stage, rungs_climbed = (approval.stage, approval.rungs_climbed) if approval else (0, 0)
    is_in_doubt = approval and approval.state == "open" and restores.came_after(tx, request.created_at)
    return Card(
        request,
        approval,
        is_latest=approval is None or approval is reached[-1],
        electorate=Electorate.load(tx, team, request, stage, rungs_climbed),
        written=texts.about(tx, request.id),
        comments=comments.on(tx, request),
        replaced=[(old, records.votes_on(tx, old.id)) for old in records.replaced_by(tx, request, REPLACED_SHOWN)],
        reasons=list(dict.fromkeys([*request.terms.reasons, *([restores.DOUBT] if is_in_doubt else [])])),
        attachments=_attachments(tx, request),
        budgets=_budgets(tx, team, request) if approval and approval.state == "open" else [],
    )


def _attachments(tx: Tx, request: Request) -> dict[str, str]:
    if request.thread is None:
        return {}
    colleagues = conversations.participants_in(tx, request.thread) if request.account else []
    return attachments.sent_by(tx, request.thread, [request.requester, *colleagues])


def _budgets(tx: Tx, team: Team, request: Request) -> list[str]:
    if not (request.currency and team.config.budgets):
        return []
    if not (standings := budgets.standings(tx, team.config, request.tool, Payee.behind(tx, request))):
        return []
    lines = (f"{escape(one.budget.name)}: {escape(one.in_words(request.currency))}" for one in standings)
    return [f"*Budgets before this*, as of {moment(tx.now)}", *lines]


def in_brief(tx: Tx, request: Request, approval: Approval) -> str:
    what = f"{escape(request.subject)} for {customer_of(request.requester, request.terms.account)}"
    unread = (
        f". :speech_balloon: Read its {counted(len(said), 'comment')}" if (said := comments.on(tx, request)) else ""
    )
    return f"`{request.id}` {what}, until {moment(approval.expires_at)}{unread}"


def draw(card: Card, workspace_url: str, buttons: bool = True) -> Content:
    request, approval, standing = card.request, card.approval, status(card)
    blocks = [*for_deciding(card, workspace_url), {"type": "divider"}, marked(standing)]
    if approval and approval.state == "rejected" and "rejected" in card.written:
        blocks.append(plain(f"Reason: {card.written['rejected']}"))
    if approval and approval.state == "open" and buttons:
        blocks.append(card_forms.buttons(request, approval, card.written))
    if approval and (names := _stage_names(request, approval.stage)):
        blocks.append(small(" · ".join(names)))
    return {"text": f"{escape(request.title)} ({request.id}). {standing}"[:3000], "blocks": blocks}


def for_deciding(card: Card, workspace_url: str) -> list[Block]:
    """Draw the facts and comments. Whatever has an Approve button shows these."""
    request, terms = card.request, card.request.terms
    where = f" in {thread_link(workspace_url, request.thread)}" if request.thread else ""
    notes, facts = _of_its_kind(request, card.written)
    notes += [f"Tier: {escape(terms.tier)}"] if terms.account and terms.tier else []
    notes += (
        ["With edited arguments"]
        if terms.original and any(old.state == State.EDITED for old, _ in card.replaced)
        else []
    )
    heading = [
        f"*{escape(request.title)}* ({request.id})",
        f"Asked by {customer_of(request.requester, request.terms.account)}{where}",
        *notes,
    ]
    blocks = [marked("\n".join(heading)), *facts, *sections(card.budgets)]
    if terms.stages:
        blocks.append(marked("\n".join(["*Why it needs approval*", *map(escape, card.reasons)])))
    blocks += _claims(request, card.written)
    if files := [link(url, name[:80]) for url, name in card.attachments.items()]:
        blocks += sections([f"*The {request.role}'s attachments* (not checked)", *files])
    return [*blocks, *sections(_earlier_votes(card)), *_comments(card.comments)]


def _of_its_kind(request: Request, written: Mapping[str, str]) -> tuple[list[str], list[Block]]:
    """Return the lines that a kind adds to the heading, and its facts. Any other kind shows its arguments."""
    notes = [f"Lowered from {request.lowered_from}"] if request.lowered_from else []
    match request:
        case RefundRequest(terms=terms, refund=refund):
            notes += [NOT_ASKED[terms.consent]] if terms.consent != "asked" else []
            return notes, _order_facts(terms.order, terms.facts, refund.currency) if terms.order and terms.facts else []
        case SettingChange():
            return [], sections(map(config_messages.change_line, request.terms.changes))
        case Publication():
            return [f"To <#{request.terms.publish_to}>"], detail_blocks.draw(request, written)
        case BalanceCredit(terms=CreditTerms(stripe_customer=str(customer))):
            notes.append(f"To the Stripe customer {escape(customer)}")
    facts = request.terms.facts if isinstance(request.terms, MoneyTerms) else None
    from_records = _from_the_records(_in_all(facts, request.currency)) if facts and request.currency else []
    return notes, [*detail_blocks.draw(request, written), *from_records]


def _earlier_votes(card: Card) -> Iterator[str]:
    for old, votes in card.replaced:
        cast = [
            f"{word} by {who}" for word, way in (("approved", True), ("rejected", False)) if (who := _who(votes, way))
        ]
        history = f" It had been {' and '.join(cast)}, which doesn't count here." if cast else ""
        yield f"It replaces `{old.id}`, {escape(old.subject)} ({old.state}).{history}"
    for stage in range(card.electorate.stage):
        who = _who([vote for vote in card.electorate.votes if vote.stage == stage], approved=True)
        yield f"Passed {', '.join(_stage_names(card.request, stage))}: {who}"


def _stage_names(request: Request, stage: int) -> list[str]:
    stages = request.terms.stages
    place = [f"stage {stage + 1} of {len(stages)}"] if len(stages) > 1 else []
    return [*place, escape(name)] if (name := stages[stage].name) else place


def _order_facts(order: OrderAsShown, facts: Facts, currency: str) -> list[Block]:
    def show(amount: Decimal) -> str:
        return money.show(amount, currency)

    fields = {
        "Order total": f"{show(order.total)} ({show(order.left)} left before this)",
        "Status": order.status + (f", placed {order.placed_at:%Y-%m-%d}" if order.placed_at else ""),
        "Earlier refunds on it": "\n".join(order.earlier_refunds) or "None",
        **_in_all(facts, currency),
    }
    if order.items:
        fields["What was bought"] = order.items
    if order.owned_by_link:
        fields["Owner known by"] = "an admin's link, not their Slack profile"
    return _from_the_records(fields)


def _in_all(facts: Facts, currency: str) -> dict[str, str]:
    return {"This plus their recent payments": money.show_all({currency: facts.cumulative, **facts.elsewhere})}


def _from_the_records(fields: Mapping[str, str]) -> list[Block]:
    return [marked("*From the records*") | {"fields": [mrkdwn(f"*{k}*\n{escape(v)}") for k, v in fields.items()]}]


def _claims(request: Request, written: dict[str, str]) -> list[Block]:
    said, reason = written.get("said", ""), written.get("requested", "")
    blocks = [marked(f"*What the {request.role} says* (not checked)"), plain(said)] if said else []
    if request.order_id and reason and reason not in said:
        blocks += [marked("*The agent's summary* (not checked)"), plain(reason)]
    return blocks


def _comments(said: list[StoredText]) -> list[Block]:
    latest = {kind: [one for one in said if one.kind == kind][-most:] for kind, most in COMMENTS_SHOWN.items()}
    shown = [one for one in said if one in latest[one.kind]]
    more = [small(f"Comments that are only in the threads: {len(said) - len(shown)}")] if shown != said else []
    most = COMMENTS_CHARACTERS // max(len(shown), 1)
    cut = (one._replace(text=f"{one.text[: most - 1]}…") if len(one.text) > most else one for one in shown)
    return [
        *(block for one in cut for block in staff_messages.draw(Comment(one.kind, one.person, one.text), "")),
        *more,
    ]


def status(card: Card) -> str:
    request, approval = card.request, card.approval
    if approval is None:
        return f"No approval was needed. {_result(request)}" if request.automatic else _result(request)
    votes = [vote for vote in card.electorate.votes if vote.stage == approval.stage]
    when = moment(approval.ended_at or approval.expires_at)
    match approval.state:
        case "open":
            return _waiting(card, approval, votes)
        case "expired":
            return f":hourglass: *Expired.* {_result(request)}"
        case "rejected":
            return f":x: *Rejected* by {_who(votes, approved=False)}, {when}."
        case "approved":
            approved = f"by {_who(votes, approved=True)}, {when}"
            if request.state in CAME_TO_NOTHING:
                ending = f":no_entry_sign: *{request.state.title()}*"
                return f"{ending}, after it was approved {approved}. {_said_of(request)}".strip()
            result = _result(request) if card.is_latest or request.ended_at else "It went on to the next stage."
            return f":white_check_mark: *Approved* {approved}. {result}"
    return f"*{approval.state.title()}* {when}. {_said_of(request)}".strip()


def _waiting(card: Card, approval: Approval, votes: list[Vote]) -> str:
    voters, quorum = mentions(card.electorate.voters), card.request.terms.stages[approval.stage].quorum
    lines = [f"*Waiting for* {voters}" if voters else "*Waiting*, but none of its approvers may decide this one."]
    for away in card.electorate.standing_in:
        lines.append(f"{mention(away.deputy)} stands in for {mention(away.person)} until {moment(away.until)}")
    if quorum > 1:
        lines.append(f"{len(votes)} of {quorum} approvals so far{': ' if votes else ''}{_who(votes, approved=True)}")
    if approval.asked_at and approval.due_at:
        return "\n".join(
            [*lines, f"*The clock is stopped* until the {card.request.role} answers, or {moment(approval.due_at)}"]
        )
    return "\n".join([*lines, f"*Deadline:* {moment(approval.expires_at)}"])


def _who(votes: list[Vote], approved: bool) -> str:
    return ", ".join(
        mention(vote.cast_by) + (f" (for {mention(vote.voter)})" if vote.voter != vote.cast_by else "")
        for vote in votes
        if vote.approved == approved
    )


def _said_of(request: Request) -> str:
    """Return what was noted when the request ended, and by whom, if anything."""
    return f"{mention(request.result_by) if request.result_by else ''} {escape(request.result or '')}".strip()


def _result(request: Request) -> str:
    reference = f" ({escape(request.reference)})" if request.reference else ""
    if request.state == State.PENDING:
        return f"It has been sent, and is pending{reference}."
    if request.state == State.DONE and not request.result:
        return escape(request.when_done)
    if request.state == State.WITHDRAWN:
        return f"It was withdrawn. {_said_of(request)}".strip()
    return _said_of(request) or "It is under way."
