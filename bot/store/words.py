"""What people and models wrote about a request, a ticket or a link."""

from sqlalchemy import bindparam, insert, select

from bot.store.database import Tx
from bot.store.tables import words

_ADD = insert(words)
_ABOUT = select(words.c.kind, words.c.text).where(words.c.subject == bindparam("subject"))


def keep(tx: Tx, subject: str, kind: str, person: str, text: str) -> None:
    """`person` is whose words they are, or whom they are about."""
    tx.run(_ADD, subject=subject, kind=kind, person=person, text=text)


def about(tx: Tx, subject: str) -> dict[str, str]:
    return {row.kind: row.text for row in tx.run(_ABOUT, subject=subject)}
