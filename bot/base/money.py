"""Amounts are `Decimal`s in a currency's major unit. Babel knows each currency's minor unit and symbol."""

from collections.abc import Mapping
from decimal import Decimal
from fractions import Fraction
from functools import cache, lru_cache
from typing import NamedTuple

from babel.numbers import format_currency, get_currency_precision, list_currencies

LARGEST_AMOUNT = Decimal(10) ** 12
WITHOUT_DECIMALS = frozenset("BIF CLP DJF GNF ISK JPY KMF KRW MGA PYG RWF UGX VND VUV XAF XOF XPF".split())  # noqa: SIM905
"""Others, such as HUF and COP, have no coins that small, but can be charged in hundredths."""
IN_THOUSANDTHS = frozenset({"BHD", "IQD", "JOD", "KWD", "LYD", "OMR", "TND"})


class Money(NamedTuple):
    amount: Decimal
    currency: str

    @property
    def shown(self) -> str:
        return show(self.amount, self.currency)


@cache
def known_currencies() -> frozenset[str]:
    return frozenset(list_currencies())


@cache
def minor_unit(currency: str) -> Decimal:
    return Decimal(1).scaleb(-get_currency_precision(currency))


def decimals(currency: str) -> int:
    """Return the decimals that ISO 4217 gives a currency, by which programs count it in minor units."""
    return 3 if currency in IN_THOUSANDTHS else 0 if currency in WITHOUT_DECIMALS else 2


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


def show_all(totals: Mapping[str, Decimal]) -> str:
    return " and ".join(show(totals[currency], currency) for currency in sorted(totals))


def share(totals: Mapping[str, Decimal], limits: Mapping[str, Decimal]) -> Fraction:
    """Return how much of a limit some totals use up together. A currency that it allows nothing in is left out.

    Signoff knows no exchange rates. But a limit's amounts in several currencies are each all of it, so shares add up.
    """
    parts = (Fraction(total) / Fraction(limits[code]) for code, total in totals.items() if limits.get(code))
    return sum(parts, Fraction(0))
