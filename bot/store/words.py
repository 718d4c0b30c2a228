"""What people and models wrote about a request, a ticket or a link."""

from typing import NamedTuple

from sqlalchemy import bindparam, insert, select

from bot.store.database import Tx
from bot.store.tables import words


class Words(NamedTuple):
    subject: str
    kind: str
    person: str
    text: str


_BETWEEN = (
    select(words)
    .where(words.c.subject > bindparam("first"), words.c.subject < bindparam("last"))
    .order_by(words.c.subject)
)
_ADD = insert(words)
_ABOUT = select(words.c.kind, words.c.text).where(words.c.subject == bindparam("subject"))


def keep(tx: Tx, subject: str, kind: str, person: str, text: str) -> None:
    """Store a text about a subject. `person` is whose words they are, or whom they are about."""
    tx.run(_ADD, subject=subject, kind=kind, person=person, text=text)


def about(tx: Tx, subject: str) -> dict[str, str]:
    return dict(tx.rows(_ABOUT, subject=subject))


def under(tx: Tx, prefix: str) -> list[Words]:
    """Return the words whose subject is `prefix/…`, in order. "0" is the character after "/"."""
    return tx.all(Words, _BETWEEN, first=f"{prefix}/", last=f"{prefix}0")
