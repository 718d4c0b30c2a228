"""Links: an admin's word that a Slack user is the customer with some email, or of an order that has none."""

import secrets
from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import bindparam, delete, insert, select, update

from bot.store import audit, texts
from bot.store.database import Tx
from bot.store.tables import links, orders


@dataclass(frozen=True)
class Link:
    customer: str
    email: str
    admin: str
    linked_at: datetime


_OF = select(links).where(links.c.customer == bindparam("customer"))
_REMOVE = delete(links).where(links.c.customer == bindparam("customer"))


def of(tx: Tx, customer: str) -> Link | None:
    return tx.first(Link, _OF, customer=customer)


def linked_to(tx: Tx, email: str) -> list[str]:
    return tx.column(select(links.c.customer).where(links.c.email == email))


def link(tx: Tx, admin: str, customer: str, email: str) -> None:
    """Link a customer to an email. A customer has one link, so this replaces any that they had."""
    tx.run(_REMOVE, customer=customer)
    tx.run(insert(links), customer=customer, email=email, admin=admin, linked_at=tx.now)
    subject = f"L-{secrets.token_hex(8)}"
    texts.keep(tx, subject, "linked", customer, email)
    audit.record(tx, "linked", admin, customer=customer, words=subject)


def link_order(tx: Tx, admin: str, customer: str, order_id: str) -> bool:
    """Link a customer to an order that has no email. Return False if it has one."""
    unowned = update(orders).where(orders.c.order_id == order_id, orders.c.email.is_(None))
    if is_linked := bool(tx.run(unowned, linked_to=customer, linked_by=admin, linked_at=tx.now)):
        audit.record(tx, "linked", admin, order_id=order_id, customer=customer)
    return is_linked


def unlink(tx: Tx, admin: str, customer: str) -> bool:
    single = tx.run(
        update(orders).where(orders.c.linked_to == customer), linked_to=None, linked_by=None, linked_at=None
    )
    was_linked = bool(single + tx.run(_REMOVE, customer=customer))
    if was_linked:
        audit.record(tx, "unlinked", admin, customer=customer)
    return was_linked
