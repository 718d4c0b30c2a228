"""App Home: for approvers and admins what is waiting, and for everyone else where to ask."""

from bot.approvals import deadlines, decisions, records
from bot.approvals.decisions import Ballot
from bot.approvals.records import Approval
from bot.config.schema import Config
from bot.slack import cards
from bot.slack.blocks import Block, View, button, marked, plain, plain_text, small
from bot.slack.directory import Person
from bot.slack.text import escape, mention, moment, thread_link
from bot.store import words
from bot.store.database import Tx

REFRESH = "refresh_home"
REQUESTS_SHOWN = 15
CLAIM_CHARACTERS = 200


def draw(tx: Tx, config: Config, person: Person, workspace_url: str, notice: str) -> View:
    if not person.is_among(config.deciders):
        how = "Write in a support channel, or to me under *Messages*, about an order, a refund or a complaint."
        return {"type": "home", "blocks": [_header("Need help?"), marked(how)]}

    count = records.count_open(tx)
    shown = f" These {REQUESTS_SHOWN} escalate or expire soonest." if count > REQUESTS_SHOWN else ""
    blocks = [_header(f"{count:,} waiting for sign-off" if count else "Nothing is waiting")]
    blocks += [marked(f"As of {moment(tx.now)}.{shown}") | {"accessory": button(REFRESH, "Refresh", "now")}]
    blocks += [marked(f":warning: {notice}")] if notice else []
    for approval in records.open_approvals(tx, REQUESTS_SHOWN):
        blocks += _waiting(tx, config, person, approval, workspace_url)
    return {"type": "home", "blocks": blocks}


def _waiting(tx: Tx, config: Config, person: Person, approval: Approval, workspace_url: str) -> list[Block]:
    request = records.get(tx, approval.request_id)
    lines = [
        f"*{escape(request.title)}*",
        f"Asked by {mention(request.requester)} in {thread_link(workspace_url, request.thread)}",
        *map(escape, request.terms.reasons),
    ]
    said = words.about(tx, request.id).get("said", "")
    # A call's arguments can be too long for this list, and nobody should approve what they haven't seen.
    decide = cards.decision_buttons(request, approval) if request.refund else small("Decide this one on its card.")
    claim = said if len(said) <= CLAIM_CHARACTERS else f"{said[:CLAIM_CHARACTERS]}…"
    refused = decisions.objection(config, person, Ballot(request, approval, records.votes_on(tx, request.id)))
    return [
        {"type": "divider"},
        marked("\n".join(lines)),
        plain(f"The customer says: {claim}"),
        small(refused.explanation) if refused else decide,
        small(f"{request.id} · until {moment(deadlines.expires_at(request, approval, tx.now))}"),
    ]


def _header(text: str) -> Block:
    return {"type": "header", "text": plain_text(text)}
