"""The names of the people in the ledger, for readers who don't know Slack's ids. They outlast a Slack account."""

from sqlalchemy import select, text

from bot.store.database import LookUp, Tx, upsert
from bot.store.tables import people

_NEW = upsert(people)
_ADD = _NEW.on_conflict_do_nothing()
_KEEP = _NEW.on_conflict_do_update(index_elements=["id"], set_={"name": _NEW.excluded.name})
_UNNAMED = select(people.c.id.label("user")).where(text("name IS NULL")).limit(1)


def keep(tx: Tx, user: str, name: str | None) -> None:
    tx.run(_KEEP, id=user, name=name or "")


def look_up(tx: Tx, user: str) -> None:
    """Have Slack asked for someone's name, unless that has been done before."""
    if tx.run(_ADD, id=user):
        tx.work.append(LookUp(user))


def unfinished(tx: Tx) -> list[LookUp]:
    """Return one name to look up. At one for each sweep, a backlog stays within Slack's rate limit."""
    return tx.all(LookUp, _UNNAMED)
