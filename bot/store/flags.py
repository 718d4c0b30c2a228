"""Named flags that expire. Most record that something has been said, so that it isn't repeated."""

from datetime import datetime, timedelta

from sqlalchemy import bindparam, delete, select

from bot.store.database import Tx, upsert
from bot.store.tables import flags

_NEW = upsert(flags)
_CLAIM = _NEW.on_conflict_do_update(
    index_elements=["key"],
    set_={"quiet_until": _NEW.excluded.quiet_until},
    where=flags.c.quiet_until <= bindparam("now"),
)
_RENEW = _NEW.on_conflict_do_update(index_elements=["key"], set_={"quiet_until": _NEW.excluded.quiet_until})
_UNTIL = select(flags.c.quiet_until).where(flags.c.key == bindparam("named"))
_UNDER = select(flags.c.key).where(flags.c.key > bindparam("first"), flags.c.key < bindparam("last"))


def has(tx: Tx, key: str) -> bool:
    return quiet_until(tx, key) is not None


def quiet_until(tx: Tx, key: str) -> datetime | None:
    until: datetime | None = tx.value(_UNTIL, named=key)
    return until


def under(tx: Tx, prefix: str) -> list[str]:
    """Return the rest of each key that is `prefix/…`. "0" is the character after "/"."""
    return [key.removeprefix(f"{prefix}/") for key in tx.column(_UNDER, first=f"{prefix}/", last=f"{prefix}0")]


def renew(tx: Tx, period: timedelta, key: str) -> None:
    tx.run(_RENEW, key=key, quiet_until=tx.now + period)


def first_in(tx: Tx, period: timedelta, key: str) -> bool:
    """Return True once for this key, and then not again until the period has passed."""
    return bool(tx.run(_CLAIM, key=key, quiet_until=tx.now + period, now=tx.now))


def forget(tx: Tx, key: str) -> None:
    tx.run(delete(flags).where(flags.c.key == key))


def forget_old(tx: Tx) -> None:
    tx.run(delete(flags).where(flags.c.quiet_until <= tx.now))
