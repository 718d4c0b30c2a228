"""The shops that an installation has, which of them pays a refund, and updating the order records from them."""

import re
from collections.abc import AsyncIterator, Mapping
from contextlib import aclosing, asynccontextmanager
from decimal import Decimal
from typing import TYPE_CHECKING, Any

from sqlalchemy.exc import IntegrityError

from bot.base.errors import SignoffError
from bot.base.sheet import spelling_of
from bot.config.approvals import REFUND
from bot.config.environment import Settings
from bot.config.schema import Config
from bot.config.workflows import LOOKUP
from bot.orders import book, invoices
from bot.orders.book import Order
from bot.orders.importing import layouts, merging
from bot.orders.importing.cells import DECIMAL_POINT
from bot.orders.importing.merging import OrderChange
from bot.orders.importing.payment_words import becomes
from bot.orders.importing.rows import Row, RowReader, listed
from bot.orders.ledger import FINANCE
from bot.shops import own as own_shop
from bot.shops.billing import Billing
from bot.shops.interface import Payment, Payout, Shop
from bot.shops.tools import ToolShop
from bot.store.database import Database, Tx
from bot.tools.own_tool import NotDone, OwnTool

if TYPE_CHECKING:  # it needs an extra
    from bot.shops.stripe_billing import StripeBilling


class Finance:
    """The shop of a team that has no other: its imported orders, and a list that finance pays from."""

    async def look_up(self, order_id: str) -> None:
        """Return None, since nothing is newer than the order records."""

    async def pay(self, payout: Payout) -> Payment:
        return Payment("recorded")

    async def trace(self, payout: Payout) -> None:
        """Return None. Recording commits with the request's ending, so one that hasn't ended isn't recorded."""


STRIPE, OWN = "stripe", "shop"
COLUMN_OF = layouts.OURS.sheet({}, has_default_currency=False).column_of


class Shops:
    def __init__(self, db: Database, stripe: "StripeBilling | None", own: Shop | None) -> None:
        self._db = db
        self.billing: Billing | None = stripe
        given = {FINANCE: Finance(), STRIPE: stripe, OWN: own}
        self.by_name: dict[str, Shop] = {name: shop for name, shop in given.items() if shop is not None}

    @property
    def are_live(self) -> bool:
        return len(self.by_name) > 1

    def payer_of(self, order: Order) -> str:
        if STRIPE in self.by_name and order.payment_id:
            return STRIPE
        return OWN if OWN in self.by_name and not order.stripe_customer else FINANCE

    async def read_invoices(self, customer: str) -> None:
        """Bring a Stripe customer's invoices among the orders up to date. It raises as `refresh` does."""
        found = await self.billing.invoices(customer) if self.billing else []
        if await self._db.read(lambda tx: any(invoices.changes(tx, customer, found))):
            await self._db.run(invoices.take_in, customer, found)

    async def refresh(self, order_id: str) -> None:
        """Update an order's record from the shops.

        Raises `NotDone` if a shop's answer rules out a refund, and anything else if it gave none.
        """
        # An invoice is Stripe's alone. The team's shop may have another order with its number.
        if (own := self.by_name.get(OWN)) and not await self._db.read(_is_invoice, order_id):
            await self._take_in(await own.look_up(order_id), OWN)
        if (
            (stripe := self.by_name.get(STRIPE))
            and (order := await self._db.read(book.find, order_id))
            and order.payment_id
        ):
            await self._take_in(await stripe.look_up(order.order_id), STRIPE)

    async def _take_in(self, found: Mapping[str, Any] | None, source: str) -> None:
        def changes(tx: Tx) -> list[OrderChange]:
            rows = [_row(found)]
            return merging.changes_in(tx, rows, merging.known_among(tx, rows), source, "live", source == STRIPE)

        try:
            differences = [] if found is None else await self._db.read(changes)
            if differences:
                await self._db.run(lambda tx: merging.make(tx, changes(tx)))
        except IntegrityError:
            raise NotDone("the shop gives it a payment that is another order's") from None
        except (ValueError, SignoffError) as error:
            raise NotDone(f"the shop's record of it can't be used: {error}") from None


def _is_invoice(tx: Tx, order_id: str) -> bool:
    return bool((order := book.find(tx, order_id)) and order.stripe_customer)


def _row(found: object) -> Row:
    if not isinstance(found, Mapping):
        raise ValueError("it isn't an object with an order's columns")
    reader = RowReader()
    reader.styles_seen, reader.has_seen_all = {DECIMAL_POINT}, True
    given = {name: _cell(value) for name, value in found.items() if value is not None}
    if isinstance(items := found.get("items"), list):  # all else about an item may be the shop's own business
        names = (item.get("name") or item.get("title") if isinstance(item, Mapping) else item for item in items)
        given["items"] = listed(*(name for name in names if isinstance(name, str))) or ""
    cells = {COLUMN_OF.get(spelling_of(str(name)), name): cell for name, cell in given.items()} | given
    layouts.OURS.translate(cells)
    unread = (cell for name, cell in given.items() if re.search("refund(s|ed)", str(name), re.IGNORECASE))
    if "refunded" not in cells and any(re.search("[1-9]|True", cell) for cell in unread):
        becomes(cells, "partially refunded")  # by how much isn't known, so a person looks at any further one
    return reader.read(cells)


def _cell(value: object) -> str:
    return f"{value.normalize():f}" if isinstance(value, Decimal) else str(value).strip()


def load_own(config: Config, tools: Mapping[str, OwnTool]) -> Shop | None:
    if config.shop is None:
        return ToolShop(tools.get(LOOKUP), tools.get(REFUND)) if LOOKUP in tools or REFUND in tools else None
    if LOOKUP in tools or REFUND in tools:
        raise SignoffError("There is both a `shop` and a tool of yours named apply_refund or lookup_order. Keep one.")
    return own_shop.load(config.shop, config.file.parent)


@asynccontextmanager
async def open_stripe(settings: Settings, db: Database) -> AsyncIterator[Any]:
    """Open a Stripe client for the block, or give None if no key is set."""
    if not settings.stripe_api_key.get_secret_value():
        yield None
        return
    try:
        from bot.shops.stripe_billing import StripeBilling
    except ImportError:
        raise SignoffError(
            "STRIPE_API_KEY is set, so Signoff needs its extra `stripe`: pip install '.[stripe]'"
        ) from None
    async with aclosing(StripeBilling(settings, db)) as stripe:
        yield stripe
