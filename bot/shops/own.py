"""The shop that the config names. Its methods are called on the team's loop."""

import inspect
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any, cast

from bot.base.errors import SignoffError
from bot.shops.interface import Payment, Payout, Shop, Traceable
from bot.tools import user_code, user_loop


class OwnShop:
    def __init__(self, shop: Shop) -> None:
        self._shop = shop

    async def look_up(self, order_id: str) -> Mapping[str, Any] | None:
        return await user_loop.run(lambda: self._shop.look_up(order_id))

    async def pay(self, payout: Payout) -> Payment:
        return await user_loop.run(lambda: self._shop.pay(payout))


class TraceableOwnShop(OwnShop):
    async def trace(self, payout: Payout) -> Payment | None:
        return await user_loop.run(lambda: cast(Traceable, self._shop).trace(payout))


def load(path: str, folder: Path) -> Shop:
    try:
        found = user_code.load(path, folder)
        shop = _instance_of(found) if isinstance(found, type) else found
        methods = [shop.look_up, shop.pay, getattr(shop, "trace", shop.pay)]
        if not all(map(inspect.iscoroutinefunction, methods)):
            raise TypeError("its methods must be async")
    except Exception as error:
        raise SignoffError(f"The shop {path} can't be loaded: {type(error).__name__}: {error}.") from error
    wrapper = TraceableOwnShop if isinstance(shop, Traceable) else OwnShop
    return wrapper(shop)


@cache
def _instance_of(shop_class: type) -> Any:
    """Make the shop once, so that an edit of the config runs none of its code."""
    return shop_class()
