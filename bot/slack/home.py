"""App Home: an approver's queue, the week's figures for admins, and for everyone else where to ask."""

from datetime import timedelta

from bot.approvals import figures, queue, records
from bot.approvals.queue import Item
from bot.approvals.team import Team
from bot.slack import card_forms, card_texts, cards, config_messages, reports, unknown_cards
from bot.slack.blocks import Block, View, button, marked, plain, plain_text, sections, small
from bot.slack.text import escape, mention, moment
from bot.store import words
from bot.store.database import Tx

REFRESH = "refresh_home"
# Each of a person's own takes five blocks, and Slack allows a view a hundred.
OWN_SHOWN, OTHERS_SHOWN, UNKNOWN_SHOWN = 15, 10, 3
CLAIM_CHARACTERS, ARGUMENT_CHARACTERS = 200, 500
WEEK = timedelta(days=7)


def draw(tx: Tx, team: Team, user: str, workspace_url: str, notice: str) -> View:
    if not team.sees_requests(user):
        how = "Write in a support channel, or to me under *Messages*, about an order, a refund or a complaint."
        return {"type": "home", "blocks": [_header("Need help?"), marked(how)]}

    own, everything = queue.to_decide(tx, team, user, OWN_SHOWN), queue.everything(tx, OWN_SHOWN + OTHERS_SHOWN)
    shown = f" These {OWN_SHOWN} have the nearest deadlines." if own.total > OWN_SHOWN else ""
    blocks = [_header(f"{own.total:,} waiting for you" if own.total else "Nothing is waiting for you")]
    blocks += [marked(f"As of {moment(tx.now)}.{shown}") | {"accessory": button(REFRESH, "Refresh", "now")}]
    blocks += sections([*([f":warning: {notice}"] if notice else []), *_standing_notes(team, user)])
    for request in records.unknown(tx, UNKNOWN_SHOWN):
        blocks += [marked(unknown_cards.in_brief(request)), unknown_cards.buttons(request)]
    for item in own.first:
        blocks += _to_decide(tx, item, workspace_url)
    if everything.total > own.total:
        blocks += [_header(f"{everything.total - own.total:,} waiting for others")]
        # Past the end of their own list, one of theirs couldn't be told from another's.
        until = own.first[-1].approval.expires_at if own.total > OWN_SHOWN else None
        others = [i for i in everything.first if i not in own.first and not (until and i.approval.expires_at >= until)]
        blocks += sections(cards.in_brief(*item) for item in others[:OTHERS_SHOWN])
    if team.is_admin(user):
        blocks += [_header("The last 7 days"), *reports.sign_off(figures.between(tx, tx.now - WEEK, tx.now))]
    return {"type": "home", "blocks": blocks}


def _standing_notes(team: Team, user: str) -> list[str]:
    notes = ["Automatic refunds are paused, so every refund needs a person."] if team.config.approvals.paused else []
    for absence in team.absences:
        if absence.person == user:
            notes.append(f"{mention(absence.deputy)} stands in for you until {moment(absence.until)}.")
        elif absence.deputy == user:
            notes.append(f"You stand in for {mention(absence.person)} until {moment(absence.until)}.")
    return notes


def _to_decide(tx: Tx, item: Item, workspace_url: str) -> list[Block]:
    request, approval = item
    written = words.about(tx, request.id)
    decide, texts = card_forms.buttons(request, approval, written), card_texts.texts(request, written)
    lines = [cards.heading(request, workspace_url), *map(escape, request.terms.reasons)]
    if request.terms.changes:
        detail = marked("\n".join(map(config_messages.change_line, request.terms.changes)))
    elif request.refund:
        said = written.get("said", "")
        detail = plain(f"The customer says: {said[:CLAIM_CHARACTERS]}{'…' if said[CLAIM_CHARACTERS:] else ''}")
    elif sum(map(len, texts.values())) <= ARGUMENT_CHARACTERS:
        detail = plain("\n\n".join(f"{heading}:\n{text}" for heading, text in texts.items()))
    else:  # nobody should approve what they haven't seen
        detail, decide = plain("It is too long for this list."), small("Decide this one on its card.")
    asked = f" · the {request.role} has been asked a question" if approval.asked_at else ""
    footer = small(f"{request.id} · until {moment(approval.expires_at)}{asked}")
    return [{"type": "divider"}, marked("\n".join(lines)), detail, decide, footer]


def _header(text: str) -> Block:
    return {"type": "header", "text": plain_text(text)}
