"""The files that were sent in a conversation. Slack keeps them, so only their names and links are stored."""

from collections.abc import Mapping

from sqlalchemy import bindparam, delete, select

from bot.base.thread import Thread
from bot.store.database import Tx, upsert
from bot.store.tables import attachments

MOST_SHOWN = 10

_ADD = upsert(attachments).on_conflict_do_nothing()
_LATEST = (
    select(*attachments.c["link", "name"])
    .where(attachments.c.thread == bindparam("thread"), attachments.c.writer.in_(bindparam("writers", expanding=True)))
    .order_by(attachments.c.ts.desc(), attachments.c.name.desc())
    .limit(MOST_SHOWN)
)


def keep(tx: Tx, thread: Thread, ts: str, writer: str, names_by_link: Mapping[str, str]) -> None:
    for link, name in names_by_link.items():
        tx.run(_ADD, thread=thread, ts=ts, link=link, writer=writer, name=name)


def sent_by(tx: Tx, thread: Thread, writers: list[str]) -> dict[str, str]:
    """Return the names of these people's latest files in a thread, by link and oldest first."""
    return dict(reversed(tx.rows(_LATEST, thread=thread, writers=writers)))


def forget(tx: Tx, thread: Thread, ts: str) -> None:
    tx.run(delete(attachments).where(attachments.c.thread == thread, attachments.c.ts == ts))
