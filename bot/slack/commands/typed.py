"""Amounts and times as people type them. Where there are two readings, neither is guessed."""

import re
from datetime import UTC, datetime, time, timedelta
from decimal import Decimal

from dateutil import parser
from dateutil.relativedelta import relativedelta

from bot.base import money
from bot.base.hours import DAY
from bot.orders.importing import cells
from bot.slack.commands import Mistyped

LENGTH = re.compile(r"(\d{1,4}) ?(m|mins?|minutes?|h|hours?|d|days?|w|weeks?)")
UNITS = {"m": timedelta(minutes=1), "h": timedelta(hours=1), "d": DAY, "w": 7 * DAY}
THOUSANDTH = Decimal("0.001")
DAYS_AHEAD = {"today": 0, "tomorrow": 1}


def amount(typed: str, currency: str) -> Decimal:
    """Parse a typed amount. 1,000 is a thousand, as Signoff writes it, unless the currency has three decimals."""
    try:
        by_style = cells.read_amount(typed, currency)
    except ValueError as error:
        raise Mistyped(f"“{typed[:50]}” {error}.") from None
    readings = set(by_style.values())
    if len(readings) > 1 and "," in typed and money.minor_unit(currency) > THOUSANDTH:
        return by_style[cells.DECIMAL_POINT]
    if len(readings) > 1:
        raise Mistyped(
            f"“{typed}” could be {min(readings):f} or {max(readings):f}. Leave out the separator of thousands."
        )
    return readings.pop()


def length(typed: str) -> timedelta | None:
    found = LENGTH.fullmatch(typed.lower())
    return int(found[1]) * UNITS[found[2][0]] if found else None


def until(typed: str, now: datetime) -> datetime:
    """Parse a typed date or length of time into its end. A day lasts to its end, in the time zone of `now`."""
    text, today = re.sub(r"^(until|till|for) ", "", typed.lower()), datetime.combine(now, time(), now.tzinfo)
    if (from_now := length(text)) is not None:
        return now.astimezone(UTC) + from_now
    if text in DAYS_AHEAD:
        return today + (DAYS_AHEAD[text] + 1) * DAY
    try:
        if text.isdigit() or len(text) > 50:
            raise ValueError
        orders = (False,) if re.match(r"\d{4}", text) else (False, True)
        readings = {parser.parse(text.upper(), default=today, dayfirst=day_first) for day_first in orders}
        if max(readings).year > now.year + 1:
            raise ValueError
    except (ValueError, OverflowError):
        raise Mistyped("I can't tell when that is. Write it like 30m, 3d, friday, 15 Jan or 2027-01-15.") from None
    if len(readings) > 1:
        raise Mistyped(f"“{typed}” could be {min(readings):%d %B} or {max(readings):%d %B}. Name the month in letters.")
    moment = readings.pop()
    if moment < today - 300 * DAY and not re.search(r"\d{4}", text):  # "5 Jan", typed in December
        moment += relativedelta(years=1)
    return moment + DAY if moment.time() == time() else moment
