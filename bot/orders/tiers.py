"""The tier of a customer who is in no account. It comes from an admin or their orders, never from their words."""

from sqlalchemy import bindparam, delete, func, insert, select, text

from bot.store import audit
from bot.store.database import Tx
from bot.store.tables import orders, tiers

_SET_BY_ADMIN = select(tiers.c.tier).where(tiers.c.customer == bindparam("customer"))
_OF_LATEST_ORDER = (
    select(orders.c.tier)
    .where(orders.c.email.in_([bindparam("profile"), bindparam("linked")]), text("tier <> ''"))
    .order_by(orders.c.placed_at.desc().nulls_last(), orders.c.key.desc())
    .limit(1)
)
_OF = select(func.coalesce(_SET_BY_ADMIN.scalar_subquery(), _OF_LATEST_ORDER.scalar_subquery(), ""))


def of(tx: Tx, customer: str, profile: str | None, linked: str | None) -> str:
    return str(tx.value(_OF, customer=customer, profile=profile, linked=linked))


def set_for(tx: Tx, admin: str, customer: str, tier: str | None) -> None:
    """Set a customer's tier. With None, their orders decide again."""
    tx.run(delete(tiers).where(tiers.c.customer == customer))
    if tier:
        tx.run(insert(tiers), customer=customer, tier=tier)
    audit.record(tx, "tier_set", admin, customer=customer, tier=tier)
