"""The customers who wait for a person: the warning about one, and the list of them all in App Home."""

from datetime import datetime

from bot.accounts import accounts
from bot.base.notifications import to_staff
from bot.base.terminal import rough_duration
from bot.conversations import waits
from bot.conversations.waits import Wait
from bot.slack.render.blocks import Block, button, header, marked
from bot.slack.render.text import customer_of, mentions, moment, thread_link
from bot.store.database import Tx

NO_REPLY_NEEDED = "no_reply_needed"
SHOWN = 15


def warning(news: to_staff.ReplyDue, workspace_url: str) -> list[Block]:
    who, where = customer_of(news.customer, news.account), thread_link(workspace_url, news.thread)
    due = ":warning: *A reply was due*" if news.is_late else "*A reply is due*"
    text = f"{who} is waiting for a person in {where}. {due} {moment(news.deadline)}."
    return [_with_button(f"{mentions(news.whom)}: {text}" if news.whom else text, news.wait)]


def in_home(tx: Tx, workspace_url: str, owner: str | None) -> list[Block]:
    """List all who wait, or those of one owner's accounts, with the least time left first."""
    count, first = waits.queue(tx, SHOWN, owner)

    def line(wait: Wait) -> str:
        who = customer_of(wait.customer, accounts.name_of(tx, wait.account))
        return f"{_time_left(wait.deadline, tx.now)}: {who} in {thread_link(workspace_url, wait.thread)}"

    heading = [header(f"{count:,} waiting for a reply")] if count else []
    return [*heading, *(_with_button(line(wait), wait.id) for wait in first)]


def _time_left(deadline: datetime, now: datetime) -> str:
    if deadline <= now:
        return f":warning: *{rough_duration(now - deadline)} overdue*"
    return f"*{rough_duration(deadline - now)} left*"


def _with_button(text: str, wait_id: int) -> Block:
    return marked(text) | {"accessory": button(NO_REPLY_NEEDED, "No reply needed", str(wait_id))}
