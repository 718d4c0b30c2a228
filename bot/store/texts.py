"""What people and models wrote about a request, a ticket or a link."""

from typing import NamedTuple

from sqlalchemy import bindparam, insert, select

from bot.store.database import Tx
from bot.store.tables import texts


class StoredText(NamedTuple):
    subject: str
    kind: str
    person: str
    text: str


_BETWEEN = (
    select(texts)
    .where(texts.c.subject > bindparam("first"), texts.c.subject < bindparam("last"))
    .order_by(texts.c.subject)
)
_ADD = insert(texts)
_ABOUT = select(texts.c.kind, texts.c.text).where(texts.c.subject == bindparam("subject"))


def keep(tx: Tx, subject: str, kind: str, person: str, text: str) -> None:
    """Store a text about a subject. `person` is whose words they are, or whom they are about."""
    tx.run(_ADD, subject=subject, kind=kind, person=person, text=text)


def about(tx: Tx, subject: str) -> dict[str, str]:
    return dict(tx.rows(_ABOUT, subject=subject))


def under(tx: Tx, prefix: str) -> list[StoredText]:
    """Return the texts whose subject is `prefix/…`, in order. "0" is the character after "/"."""
    return tx.all(StoredText, _BETWEEN, first=f"{prefix}/", last=f"{prefix}0")
