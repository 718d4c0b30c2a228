"""App Home: what waits for a decision or a reply, the week's figures, and for everyone else where to ask."""

from datetime import timedelta
from itertools import accumulate, chain

from bot.approvals import details, figures, queue, records
from bot.approvals.queue import Item
from bot.approvals.team import Team
from bot.base.thread import Thread
from bot.slack.render import card_forms, cards, reports, unknown_cards, waiting
from bot.slack.render.blocks import Block, View, button, header, marked, sections, small
from bot.slack.render.text import escape, mention, moment, thread_link
from bot.store.database import Tx

REFRESH = "refresh_home"
OWN_SHOWN, OTHERS_SHOWN, UNKNOWN_SHOWN = 10, 10, 3
BLOCKS_FOR_CARDS = 80
"""Slack allows a view a hundred."""
WEEK = timedelta(days=7)


def after(tx: Tx, team: Team, workspace_url: str, user: str, request_id: str) -> View:
    """Draw App Home with the status of the request on which this person has just acted."""
    card = cards.load(tx, team, records.get(tx, request_id))
    return draw(tx, team, user, workspace_url, f"*{escape(card.request.title)}* ({request_id})\n{cards.status(card)}")


def draw(tx: Tx, team: Team, user: str, workspace_url: str, notice: str) -> View:
    replies = waiting.in_home(tx, workspace_url, owner=None if team.is_staff(user) else user)
    refresh = {"accessory": button(REFRESH, "Refresh", "now")}
    if not team.reads_requests(user):
        how = "Write in a support channel, or to me under *Messages*, about an order, a refund or a complaint."
        blocks = [header("Need help?"), marked(how)]
        if replies or team.is_staff(user):
            blocks = replies or [header("Nobody is waiting for a reply")]
            blocks.insert(1, marked(f"As of {moment(tx.now)}. {notice}".strip()) | refresh)
        return {"type": "home", "blocks": blocks}

    own, everything = queue.to_decide(tx, team, user, OWN_SHOWN), queue.everything(tx, OWN_SHOWN + OTHERS_SHOWN)
    drawn = [_to_decide(tx, team, item, workspace_url) for item in own.first]
    fitting = sum(size <= BLOCKS_FOR_CARDS - len(replies) for size in accumulate(map(len, drawn)))
    shown = f" These {fitting} have the nearest deadlines." if own.total > fitting else ""
    blocks = [header(f"{own.total:,} waiting for you" if own.total else "Nothing is waiting for you")]
    blocks += [marked(f"As of {moment(tx.now)}.{shown}") | refresh]
    blocks += sections([*([notice] if notice else []), *_standing_notes(team, user)])
    for request in records.unknown(tx, UNKNOWN_SHOWN):
        blocks += [marked(unknown_cards.in_brief(request))]
        blocks += [unknown_cards.buttons(request.id, request.tries)] if team.works_on_requests(user) else []
    blocks += chain.from_iterable(drawn[:fitting])
    blocks += replies
    if everything.total > own.total:
        blocks += [header(f"{everything.total - own.total:,} waiting for others")]
        # Past the end of their own list, one of theirs couldn't be told from another's.
        until = own.first[-1].approval.expires_at if own.total > OWN_SHOWN else None
        others = [i for i in everything.first if i not in own.first and not (until and i.approval.expires_at >= until)]
        blocks += sections(cards.in_brief(tx, *item) for item in others[:OTHERS_SHOWN])
    if team.is_admin(user) or team.is_finance(user):
        blocks += [header("The last 7 days"), *reports.approvals(figures.between(tx, tx.now - WEEK, tx.now))]
        blocks += reports.budgets_now(tx, team.config)
    return {"type": "home", "blocks": blocks}


def _standing_notes(team: Team, user: str) -> list[str]:
    notes = ["Automatic payments are paused, so every payment needs a person."] if team.config.approvals.paused else []
    for absence in team.absences:
        if absence.person == user:
            notes.append(f"{mention(absence.deputy)} stands in for you until {moment(absence.until)}.")
        elif absence.deputy == user:
            notes.append(f"You stand in for {mention(absence.person)} until {moment(absence.until)}.")
    return notes


def _to_decide(tx: Tx, team: Team, item: Item, workspace_url: str) -> list[Block]:
    request, approval = item
    card = cards.load(tx, team, request)
    where = "Its card hasn't been posted yet."
    if approval.card_channel and approval.card_ts:
        where = thread_link(workspace_url, Thread(approval.card_channel, approval.card_ts), "Open its card")
    blocks = [{"type": "divider"}, *cards.for_deciding(card, workspace_url), small(f"{cards.status(card)}\n{where}")]
    if details.all_fit(request, card.written):
        return [*blocks, card_forms.buttons(request, approval, card.written)]
    return [*blocks, small("Decide this one on its card.")]  # nobody should approve what they haven't seen
