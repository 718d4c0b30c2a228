"""Business hours. They are set on the wall clock of a time zone, and counted in time that really passes."""

from collections.abc import Iterator
from datetime import UTC, date, datetime, time, timedelta
from functools import cache
from itertools import count
from typing import NamedTuple
from zoneinfo import ZoneInfo

from pydantic import BaseModel

DAY = timedelta(days=1)


class Opening(NamedTuple):
    """A span of open time, counted from the day's midnight. A night shift closes more than a day after that."""

    opens: timedelta
    closes: timedelta


class PublicHolidays(NamedTuple):
    days_off: frozenset[date]
    days_worked: frozenset[date]
    """Weekend days that make up for a holiday, as in China."""


@cache
def public_holidays(region: str, year: int) -> PublicHolidays:
    import holidays  # slow to import, and most desks name no region

    country, _, subdivision = region.partition("-")
    calendar = holidays.country_holidays(country, subdiv=subdivision or None, years=year)
    return PublicHolidays(frozenset(calendar), frozenset(calendar.weekend_workdays))


class Hours(BaseModel, frozen=True):
    timezone: str = "UTC"
    week: tuple[tuple[Opening, ...], ...] | None = None
    """From Monday. None is around the clock, every day."""
    holidays: str | None = None
    closed: tuple[date, ...] = ()

    @property
    def zone(self) -> ZoneInfo:
        return ZoneInfo(self.timezone)

    def after(self, start: datetime, length: timedelta) -> datetime:
        """Return the moment at which this much open time will have passed since `start`."""
        length = max(length, timedelta(0))
        if self.week is None:
            return start + length
        for opens, closes in self._open_from(start):
            if length <= closes - opens:
                break
            length -= closes - opens
        return opens + length

    def between(self, start: datetime, end: datetime) -> timedelta:
        if self.week is None:
            return end - start
        total = timedelta(0)
        for opens, closes in self._open_from(start):
            if opens >= end:
                break
            total += min(closes, end) - opens
        return total

    def next_open(self, now: datetime) -> datetime:
        return self.after(now, timedelta(0))

    def works_on(self, day: date) -> bool:
        return self.week is None or bool(self._openings(day))

    def _open_from(self, start: datetime) -> Iterator[tuple[datetime, datetime]]:
        """Yield the open spans from `start`, in UTC: Python subtracts two times in one zone by the wall clock."""
        yesterday = start.astimezone(self.zone).date() - DAY
        for day in (yesterday + days * DAY for days in count()):
            midnight = datetime.combine(day, time(), self.zone)
            for opening in self._openings(day):
                opens, closes = ((midnight + since).astimezone(UTC) for since in opening)
                if closes > max(opens, start):
                    yield max(opens, start), closes
                    start = closes  # shifts may overlap

    def _openings(self, day: date) -> tuple[Opening, ...]:
        assert self.week
        public = public_holidays(self.holidays, day.year) if self.holidays else None
        if day in self.closed or (public and day in public.days_off):
            return ()
        usual = self.week[day.weekday()]
        return next(filter(None, self.week)) if not usual and public and day in public.days_worked else usual
