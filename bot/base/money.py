"""Amounts are `Decimal`s in a currency's major unit. Babel knows each currency's minor unit and symbol."""

from decimal import Decimal
from functools import cache, lru_cache

from babel.numbers import format_currency, get_currency_precision, list_currencies

LARGEST_AMOUNT = Decimal(10) ** 12
WITHOUT_DECIMALS = frozenset("BIF CLP DJF GNF ISK JPY KMF KRW MGA PYG RWF UGX VND VUV XAF XOF XPF".split())  # noqa: SIM905
"""Others, such as HUF and COP, have no coins that small, but can be charged in hundredths."""


@cache
def known_currencies() -> frozenset[str]:
    return frozenset(list_currencies())


@cache
def minor_unit(currency: str) -> Decimal:
    return Decimal(1).scaleb(-get_currency_precision(currency))


def is_whole(amount: Decimal, currency: str) -> bool:
    return amount == amount.quantize(minor_unit(currency))


def can_be_charged(amount: Decimal, currency: str) -> bool:
    return is_whole(amount, currency) or (currency not in WITHOUT_DECIMALS and amount == round(amount, 2))


@lru_cache(maxsize=4096)
def show(amount: Decimal, currency: str) -> str:
    """Format an amount for people, as in $1,200.50, without rounding."""
    return format_currency(amount, currency, locale="en_US", decimal_quantization=False)


def plain(amount: Decimal, currency: str) -> str:
    """Format an amount for programs, as in 1200.50, without rounding."""
    return f"{amount.quantize(minor_unit(currency)) if is_whole(amount, currency) else amount.normalize():f}"
