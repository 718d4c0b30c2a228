"""Who asks for something, and what that alone means for a request."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from bot.accounts import accounts
from bot.base.people import Customer, People
from bot.base.thread import Thread
from bot.orders import ledger, links
from bot.orders.book import Order, OrderBook
from bot.store.database import Database, Tx

NEWLY_LINKED = "It is the customer's first payment since an admin linked them."
IN_DRAFT_MODE = "The account is in draft mode, in which no payment goes by itself."
HAS_COMMENTS = "There are comments on the request that it replaces."


@dataclass(frozen=True)
class Source:
    """The origin of a proposal: who asks, where, and in which words."""

    order_book: OrderBook
    thread: Thread
    asked_in: tuple[str, ...]
    """The `ts` of the turn's messages. The first is the same in a replay, whatever has been written since."""
    said: str
    owner: str | None = None
    """The colleague who has the email to which the customer is linked, if there is one."""
    is_drafted: bool = False
    """Whether the desk's answers there are drafts for the staff."""

    @property
    def columns(self) -> dict[str, Any]:
        customer = self.order_book.customer
        return {
            "thread": self.thread,
            "requester": customer.id,
            "account": customer.account,
            "email": self.order_book.email,
        }

    @cached_property
    def of_customer(self) -> dict[str, Any]:
        """The terms that a policy's condition sees of who asks."""
        account = self.order_book.account
        return {"account": account.name if account else "", "tier": self.order_book.tier}

    def cautions(self, new_links: Collection[str]) -> list[str]:
        """Say why a payment from here needs a person, whatever it is."""
        return [*[NEWLY_LINKED] * bool(new_links), *[IN_DRAFT_MODE] * self.is_drafted]

    def owners_of(self, tx: Tx, email: str | None) -> tuple[str, ...]:
        """Return the people whose money it is, if it goes to this email."""
        link = self.order_book.link
        colleague = self.owner if link and link.email == email else None
        return tuple(filter(None, [colleague, *links.linked_to(tx, email or "")]))

    def new_links(self, tx: Tx, order: Order | None = None) -> tuple[str, ...]:
        """Return the admins who have linked this customer, if nobody has approved a payment to them since."""
        link, customer = self.order_book.link, self.order_book.customer
        made = [(link.admin, link.linked_at)] if link else []
        if customer.account:
            made += accounts.links_of(tx, customer.account)
        elif order and order.linked_by and order.linked_at and not order.email:
            made.append((order.linked_by, order.linked_at))
        return tuple(admin for admin, at in made if not ledger.approved_since(tx, customer.party, at))


async def owner_behind_link(db: Database, directory: People, customer: Customer) -> str | None:
    link = None if customer.account else await db.read(links.of, customer.id)
    return await directory.member_with(link.email) if link else None
