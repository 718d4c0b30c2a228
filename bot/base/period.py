"""Stretches of the calendar, which begin and end at midnight in a time zone."""

import re
from collections.abc import Iterator
from datetime import date, datetime, time, timedelta, tzinfo
from typing import Literal, NamedTuple, Self

from dateutil.relativedelta import relativedelta

Unit = Literal["day", "week", "month", "year"]

LENGTHS: dict[Unit, relativedelta] = {
    "day": relativedelta(days=1),
    "week": relativedelta(weeks=1),
    "month": relativedelta(months=1),
    "year": relativedelta(years=1),
}
MONTH_FORMATS = ("%Y %m", "%m %Y", "%B %Y", "%b %Y", "%B", "%b")
YEARS = range(2000, 3000)


class Period(NamedTuple):
    start: datetime
    end: datetime
    """The first moment after it."""

    @classmethod
    def around(cls, day: date, unit: Unit, zone: tzinfo) -> Self:
        """Return the day, week, month or year that a day is in. A week begins on Monday."""
        firsts = {
            "day": day,
            "week": day - timedelta(days=day.weekday()),
            "month": day.replace(day=1),
            "year": day.replace(month=1, day=1),
        }
        start = datetime.combine(firsts[unit], time(), zone)
        return cls(start, start + LENGTHS[unit])

    @classmethod
    def named(cls, typed: str, now: datetime) -> Self | None:
        """Read a month or a year as people write it, in the time zone of `now`. A bare month is the latest one."""
        text, today, zone = " ".join(re.split(r"[\s/.-]+", typed.strip().lower())), now.date(), now.tzinfo
        assert zone
        if found := re.fullmatch("(this|last) (month|year)", text):
            unit: Unit = "month" if found[2] == "month" else "year"
            return cls.around(today - LENGTHS[unit] if found[1] == "last" else today, unit, zone)
        if re.fullmatch("[0-9]{4}", text):
            return cls.around(date(int(text), 1, 1), "year", zone) if int(text) in YEARS else None
        for form in MONTH_FORMATS:
            try:
                day = datetime.strptime(text, form).replace(tzinfo=zone).date()
            except ValueError:
                continue
            day = day if "%Y" in form else day.replace(year=today.year - (day.month > today.month))
            return cls.around(day, "month", zone) if day.year in YEARS else None
        return None

    @property
    def name(self) -> str:
        """What a calendar month or a year is called."""
        return f"{self.start:%B %Y}" if self.is_month else f"{self.start:%Y}"

    @property
    def is_month(self) -> bool:
        return self.end == self.start + LENGTHS["month"]

    def has(self, moment: datetime) -> bool:
        return self.start <= moment < self.end

    def days(self) -> Iterator[date]:
        first = self.start.date()
        return (first + timedelta(days=later) for later in range((self.end.date() - first).days))
