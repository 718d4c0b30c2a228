"""`[business_hours]` in `signoff.toml`."""

import calendar
import re
from datetime import date, timedelta
from functools import cached_property
from typing import Annotated, Self
from zoneinfo import available_timezones

from pydantic import AfterValidator, BeforeValidator, model_validator

from bot.base.hours import DAY, Hours, Opening, public_holidays
from bot.config.section import Section

WEEKDAYS = [day.lower() for day in calendar.day_name]
DASH = r"\s*[-–]\s*"
TIME = r"(\d\d?)(?::([0-5]\d))?"
ANY_YEAR = 2025


def _timezone(name: str) -> str:
    known = {zone.lower(): zone for zone in available_timezones()}
    if name.lower() not in known:
        raise ValueError(f'{name!r} isn\'t a time zone. Write one such as "Europe/Berlin" or "America/New_York"')
    return known[name.lower()]


def _region(code: str) -> str:
    try:
        public_holidays(code.upper(), ANY_YEAR)
    except (NotImplementedError, TypeError):
        raise ValueError(f'{code!r} isn\'t a region with known holidays. Write one such as "US" or "DE-BY"') from None
    return code.upper()


def _day(value: object) -> object:
    if not (type(value) is date or re.fullmatch(r"\d{4}-\d\d-\d\d", str(value))):
        raise ValueError(f"{str(value)!r} isn't a day. Write it like 2027-12-24")
    return value


def _weekday(name: str) -> int:
    for number, day in enumerate(WEEKDAYS):
        if len(name) >= 3 and day.startswith(name):
            return number
    raise ValueError(f'open: {name!r} isn\'t a day of the week. Write "sat", "mon-fri" or "mon,wed"')


def _weekdays(days: str) -> list[int]:
    found = []
    for part in days.lower().split(","):
        ends = [_weekday(name) for name in re.split(DASH, part.strip(), maxsplit=1)]
        found += [(ends[0] + step) % 7 for step in range((ends[-1] - ends[0]) % 7 + 1)]
    return found


def _opening(text: str) -> Opening:
    if parts := re.fullmatch(f"{TIME}{DASH}{TIME}", text.strip()):
        opens, closes = (timedelta(hours=int(parts[at]), minutes=int(parts[at + 1] or 0)) for at in (1, 3))
        # "9-5" is an office's day more often than a night shift, so a shift must have four digits at each end.
        is_shift = closes < opens and re.fullmatch(rf"\d\d:\d\d{DASH}\d\d:\d\d", parts[0])
        if opens < DAY and closes <= DAY and (opens < closes or is_shift):
            return Opening(opens, closes + DAY if is_shift else closes)
    raise ValueError(f'open: {text!r} isn\'t a span on the 24-hour clock. Write "09:00-17:00", or "22:00-06:00"')


class BusinessHours(Section):
    timezone: Annotated[str, AfterValidator(_timezone)]
    open: dict[str, str] = {"mon-fri": "09:00-17:00"}
    holidays: Annotated[str, AfterValidator(_region)] | None = None
    closed: tuple[Annotated[date, BeforeValidator(_day)], ...] = ()

    @cached_property
    def hours(self) -> Hours:
        by_day: dict[int, tuple[Opening, ...]] = {}
        for days, spans in self.open.items():
            for day in _weekdays(days):
                if day in by_day:
                    raise ValueError(f"open: {WEEKDAYS[day].title()} is given twice. Keep one")
                by_day[day] = tuple(sorted(map(_opening, spans.split(","))))
        week = tuple(by_day.get(day, ()) for day in range(7))
        return Hours(timezone=self.timezone, week=week, holidays=self.holidays, closed=self.closed)

    @property
    def per_week(self) -> timedelta:
        return sum((closes - opens for day in self.hours.week or () for opens, closes in day), timedelta(0))

    @model_validator(mode="after")
    def _ever_open(self) -> Self:
        if not self.per_week:
            raise ValueError('open: is empty, so no clock would ever run. Write { mon-fri = "09:00-17:00" }')
        return self
