"""Amounts and dates as people write them.

A cell such as 1.234 or 01/02/2026 has two readings, so each parser returns all of them, by the style
that gives each. The rest of the file then shows which style it is written in.
"""

import re
import unicodedata
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from decimal import Decimal
from functools import cache, lru_cache

from babel import Locale, UnknownLocaleError
from babel.numbers import get_currency_symbol
from dateutil import parser

from bot.base import money

DECIMAL_POINT = "a decimal point"
NUMBER_STYLES = {
    DECIMAL_POINT: (re.compile(r"(\d+|[1-9]\d{0,2}(,\d\d)*(,\d{3})+)(\.\d+)?"), ",", "."),
    "a decimal comma": (re.compile(r"(\d+|[1-9]\d{0,2}(\.\d{3})+)(,\d+)?"), ".", ","),
}
DATE_STYLES = {"the month first": False, "the day first": True}
UNLIKE_DATES = (datetime(2000, 1, 1, tzinfo=UTC), datetime(2004, 3, 3, tzinfo=UTC))
DAY_AND_TIME = re.compile(r"([^:]+?),? (\d\d?:\d\d(?::\d\d)?(?: ?[AaPp][Mm])?)")
SIGNED_NUMBER = re.compile(r"([^\d(+-]*)(\d[\d.,]*)([^\d)+-]*)")


def read_amount(cell: str, currency: str) -> dict[str, Decimal]:
    parts = SIGNED_NUMBER.fullmatch(re.sub(r"(?<=\d)[\s'’](?=\d{3}\b)", "", cell))
    readings = {
        style: Decimal(parts[2].replace(thousands, "").replace(point, "."))
        for style, (shape, thousands, point) in NUMBER_STYLES.items()
        if parts and shape.fullmatch(parts[2])
    }
    if not parts or not readings or max(readings.values()) >= money.LARGEST_AMOUNT:
        raise ValueError("isn't an amount from 0 up. Write it like 1234.50")
    for sign in (parts[1].strip(), parts[3].strip()):
        if sign and sign.upper() not in _signs_of(currency):
            raise ValueError(f"doesn't look like {currency}. Take out {sign!r}, or correct the currency")
    if len(readings) > 1 and "." in cell and money.minor_unit(currency) == Decimal("0.001"):
        return {DECIMAL_POINT: readings[DECIMAL_POINT]}  # three decimals are what this currency has
    return readings


@cache
def _signs_of(currency: str) -> set[str]:
    symbols = {currency, get_currency_symbol(currency, "en"), get_currency_symbol(currency, "en_001")}
    with suppress(UnknownLocaleError, ValueError):
        symbols.add(get_currency_symbol(currency, Locale.parse(f"und_{currency[:2]}")))
    return {unicodedata.normalize("NFKC", symbol).upper() for symbol in symbols}


def read_date(cell: str) -> dict[str, datetime]:
    try:
        return dict.fromkeys(DATE_STYLES, _in_utc(datetime.fromisoformat(cell.replace(" -", "-").replace(" +", "+"))))
    except (ValueError, OverflowError):
        # dateutil is slow, and a file has far fewer days and times of day than it has rows.
        if parts := DAY_AND_TIME.fullmatch(cell):
            return {style: day + _time_of_day(parts[2]) for style, day in _read_loosely(parts[1]).items()}
        return _read_loosely(cell)


@cache
def _time_of_day(text: str) -> timedelta:
    try:
        return parser.parse(text, default=UNLIKE_DATES[0]) - UNLIKE_DATES[0]
    except ValueError:
        raise ValueError("isn't a time of day. Write it like 2026-12-31 17:30") from None


@lru_cache(maxsize=20_000)
def _read_loosely(cell: str) -> dict[str, datetime]:
    try:
        # dateutil fills in whatever is missing from its default, so two defaults show whether anything is.
        if len({parser.parse(cell, default=default, ignoretz=True).date() for default in UNLIKE_DATES}) > 1:
            raise ValueError
        in_numbers = re.match(r"(\d\d?)[./-](\d\d?)[./-]\d", cell)
        readings = {
            style: _in_utc(parser.parse(cell, dayfirst=day_first and bool(in_numbers), ignoretz=True))
            for style, day_first in DATE_STYLES.items()
            if not in_numbers or int(in_numbers[2 if day_first else 1]) <= 12
        }
    except (ValueError, OverflowError):
        readings = {}
    if not readings:
        raise ValueError("isn't a whole date. Write it like 2026-12-31")
    return readings


def _in_utc(moment: datetime) -> datetime:
    return moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)
