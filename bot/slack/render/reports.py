"""The figures, for `/signoff stats`, App Home and the digest."""

import re
from datetime import datetime, timedelta

from bot.approvals.figures import Figures, between
from bot.approvals.states import State
from bot.base import money
from bot.base.terminal import rough_duration
from bot.config import names
from bot.config.approvals import REFUND
from bot.config.schema import Config
from bot.conversations.reply_times import ReplyTimes
from bot.conversations.stats import Stats
from bot.slack.render import payout_cards
from bot.slack.render.blocks import Block, Content, marked, message, sections
from bot.slack.render.text import escape, moment
from bot.spending import budgets
from bot.store.database import Tx

STAGES_SHOWN, ACCOUNTS_SHOWN = 20, 15
OUTCOMES = {State.DONE: "approved", State.RUNNING: "under way"}


def approvals(figures: Figures) -> list[Block]:
    asked = f"{figures.automatic + figures.needing_a_person:,} ({figures.needing_a_person:,} needed a person)"
    earlier = f", and {figures.from_before:,} still open from before" if figures.from_before else ""
    outcomes = [
        f"{figures.outcomes[state]:,} {OUTCOMES.get(state, state)}" for state in State if figures.outcomes[state]
    ]
    paid = [
        f"{money.show(out.total, currency)} ({money.show(out.automatically, currency)} automatically)"
        for currency, out in figures.money_out.items()
    ]
    by_tool = [
        f"• {escape(names.of_payer(tool))}: {money.show_all(out)}" for tool, out in figures.money_by_tool.items()
    ]
    when = "at its end" if figures.is_past else "now"
    rates = [
        f"• {escape(_stage_in_words(label))}: {rate.passed / rate.ended:.0%} of {rate.ended:,}"
        for label, rate in figures.pass_rates.items()
    ]
    return sections(
        [
            f"Requests: {asked}{earlier}",
            f"Outcomes: {', '.join(outcomes) or 'none'}; {figures.waiting_now:,} waiting {when}",
            *([f"Times lowered or edited: {figures.amendments:,}"] if figures.amendments else []),
            *([f"Changes of settings to decide: {figures.changes_waiting:,}"] if figures.changes_waiting else []),
            f"Time to decision: {_waits(figures.median_wait, figures.p90_wait)}",
            f"Escalations: {figures.escalations:,}",
            f"Money out: {', '.join(paid) or 'none'}",
            *(by_tool[:STAGES_SHOWN] if list(figures.money_by_tool) != [REFUND] else []),
            *(["Pass rate by stage:", *rates[:STAGES_SHOWN]] if rates else []),
        ]
    )


def budgets_now(tx: Tx, config: Config) -> list[Block]:
    standings = budgets.standings(tx, config)
    return sections(escape(f"Budget “{one.budget.name}”: {one.in_words(config.currency)}") for one in standings)


def _stage_in_words(label: str) -> str:
    """Word a stage's label, which begins with a policy's name, or else with a tool's or a graph's."""
    first, colon, stage = label.partition(": ")
    is_from_code = re.fullmatch(r"\w+([_.:]\w+)+", first)
    return names.short_name(first).replace("_", " ") + colon + stage if is_from_code else label


def _waits(median: timedelta | None, p90: timedelta | None) -> str:
    if median is None or p90 is None:
        return "none decided"
    return f"median {rough_duration(median)}, 90th percentile {rough_duration(p90)}"


def desk(figures: Stats) -> Block:
    if not figures.conversations:
        return marked("There has been no conversation.")
    share, waited = figures.without_person / figures.conversations, figures.median_first_answer_ms
    rating = f"{figures.mean_rating:.1f} of 5, from {figures.ratings:,}" if figures.ratings else "none yet"
    lines = [
        f"Conversations: {figures.conversations:,}",
        f"Solved without a person (no ticket, takeover or gap): {share:.0%}",
        f"First answer, median: {'none yet' if waited is None else f'{waited / 1000:.2f} s'}",
        f"Ratings: {rating}",
        f"Tokens used: {figures.tokens:,}",
    ]
    return marked("\n".join(lines))


def replies(by_account: list[ReplyTimes]) -> list[Block]:
    def line(one: ReplyTimes) -> str:
        median = f", median reply {rough_duration(one.median)}" if one.median is not None else ""
        return f"• {escape(one.account or 'No account')}: {one.breaches:,} late of {one.waits:,}{median}"

    late, waits = sum(one.breaches for one in by_account), sum(one.waits for one in by_account)
    more = [f"`signoff report` has all {len(by_account):,}."] if len(by_account) > ACCOUNTS_SHOWN else []
    lines = [f"*Waits for a person:* {late:,} late of {waits:,}", *map(line, by_account[:ACCOUNTS_SHOWN]), *more]
    return sections(lines) if by_account else []


def digest(tx: Tx, config: Config, since: str, until: str, rows: int, log_hash: str) -> Content:
    start, end = datetime.fromisoformat(since), datetime.fromisoformat(until)
    seal = f"The audit log has {rows:,} rows. To check them later:\n`signoff audit verify --hash {log_hash}`"
    figures, owed = approvals(between(tx, start, end)), payout_cards.in_digest(tx)
    return message(
        marked(f"*Daily digest*, since {moment(start)}"), *figures, *budgets_now(tx, config), *owed, marked(seal)
    )
