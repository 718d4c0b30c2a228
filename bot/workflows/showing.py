"""What a thread is shown of a graph's state: its reply, and anything in `thread_posts` or `thread_files`."""

import re
from collections.abc import Mapping
from typing import Any

from langchain_core.messages import convert_to_messages

from bot.approvals import receipts
from bot.base.notifications import TEXTS_PER_MESSAGE, Notification, answer_in_pieces, in_messages, links_in
from bot.conversations import conversations
from bot.store import named_posts, outbox
from bot.store.database import Tx
from bot.store.runs import Run
from graphs.answers import is_call, without_reasoning

PROGRESS = ("thread_files", "thread_posts")


def progress_in(state: Any) -> dict[str, dict[str, str]]:
    texts = {key: state.get(key) or {} for key in PROGRESS} if isinstance(state, Mapping) else {}
    return {key: {str(name): str(text) for name, text in named.items()} for key, named in texts.items() if named}


def show_progress(tx: Tx, run: Run, progress: Mapping[str, Mapping[str, str]]) -> None:
    """Show a run's files and posts. Each goes by its name, so showing all again after a crash repeats none."""
    for name, text in progress.get("thread_files", {}).items():
        _upload(tx, run, name, text)
    for name, text in progress.get("thread_posts", {}).items():
        if len(messages := in_messages(text)) == 1:
            named_posts.show(tx, f"{run.thread} post {name}", run.thread, *messages[0])
        else:
            _upload(tx, run, f"{name}.txt", text)


def reply_in(state: Mapping[str, Any], run: Run) -> str:
    """Return the last message's words, unless it is still the one that the graph was given."""
    last = convert_to_messages(list(state.get("messages") or ())[-1:])
    if not last or last[0].id == run.ts:
        return ""
    text, is_from_a_model = without_reasoning(last[0].text), bool(last[0].response_metadata)
    return "" if is_from_a_model and is_call(text) else text


def reply(tx: Tx, run: Run, owner: str, text: str, is_from_own_graph: bool, *under: Notification) -> None:
    """Post a run's reply. A team answers for its own graph's links, unless they only repeat the message."""
    trusted = set(links_in(text)).difference(links_in(run.said)) if is_from_own_graph else ()
    if 0 < len(pieces := answer_in_pieces(text, trusted)) <= TEXTS_PER_MESSAGE:
        outbox.tell_customer(tx, run.thread, owner, *pieces, *under, is_outcome=True, receipt=receipt(tx, run))
    else:
        outbox.upload(tx, run.thread, "reply.txt", text)
        if under:
            outbox.post(tx, run.thread, *under)


def receipt(tx: Tx, run: Run) -> str:
    """Return what a run's last post carries, to say that its message needs nothing more."""
    return receipts.of(tx, run.thread, str(conversations.get(tx, run.thread).owner), answers=[run.ts])


def _upload(tx: Tx, run: Run, name: str, text: str) -> None:
    if text.strip():
        named_posts.upload(tx, run.thread, re.sub(r"[^\w.-]+", "-", name)[-100:], text)
