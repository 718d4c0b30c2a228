from datetime import UTC, date, datetime, timedelta

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bot.base.errors import SignoffError
from bot.config.hours import BusinessHours

QUARTER = timedelta(minutes=15)


def hours(timezone, **keys):
    return BusinessHours(timezone=timezone, **keys).hours


@pytest.mark.parametrize(("saturday", "length"), [(date(2030, 3, 9), 7), (date(2030, 11, 2), 9), (date(2030, 6, 1), 8)])
def test_a_night_shift_is_as_long_as_it_really_is_when_the_clocks_change(saturday, length):
    start = datetime(*saturday.timetuple()[:3], tzinfo=UTC)
    shift = hours("America/New_York", open={"sat": "22:00-06:00"})
    assert shift.between(start, start + timedelta(days=3)) == timedelta(hours=length)


def test_public_holidays_follow_the_region():
    epiphany = date(2031, 1, 6)
    assert [hours("Europe/Berlin", holidays=code).works_on(epiphany) for code in ("de-by", "DE-BE")] == [False, True]
    sunday_worked = date(2024, 2, 4)  # for the Spring Festival
    assert hours("Asia/Shanghai", holidays="CN").works_on(sunday_worked)


@settings(max_examples=60)
@given(
    st.sampled_from(["Europe/London", "America/Santiago", "Australia/Lord_Howe", "Asia/Kathmandu"]),
    st.sampled_from([date(2030, 3, 28), date(2030, 4, 4), date(2030, 9, 5), date(2030, 10, 3), date(2030, 10, 24)]),
    st.integers(0, 400),
    st.integers(1, 200),
)
def test_it_agrees_with_looking_at_the_wall_clock_every_quarter_of_an_hour(timezone, day, offset, quarters):
    ours = hours(timezone, open={"Thu - Sun": "9-12, 13:15-17:00, 20:00-04:00"})
    start = now = datetime(*day.timetuple()[:3], tzinfo=UTC) + offset * QUARTER
    left = quarters
    while left:
        local = now.astimezone(ours.zone)
        hour, shift_began = local.hour + local.minute / 60, (local.weekday() - (local.hour < 4)) % 7
        left -= shift_began >= 3 and (hour < 4 or 9 <= hour < 12 or 13.25 <= hour < 17 or hour >= 20)
        now += QUARTER
    assert ours.after(start, quarters * QUARTER) == now
    assert ours.between(start, now) == quarters * QUARTER


@pytest.mark.parametrize(
    ("keys", "problem"),
    [
        ('timezone = "Berlin"', "isn't a time zone"),
        ('holidays = "US"', "timezone: is missing"),
        ('timezone = "UTC"\nholidays = "Narnia"', "isn't a region"),
        ('timezone = "UTC"\nopen = {}', "is empty"),
        ('timezone = "UTC"\nopen = { mon-fri = "9-5" }', "24-hour clock"),
        ('timezone = "UTC"\nopen = { weekdays = "9-17" }', "isn't a day of the week"),
        ('timezone = "UTC"\nopen = { mon-fri = "9-17", fri = "9-12" }', "Friday is given twice"),
        ('timezone = "UTC"\nopen = { mon = "9:00-9:10" }', "over a year"),
        ('timezone = "UTC"\nclosed = ["01/02/2030"]', "isn't a day"),
    ],
)
def test_hours_that_cant_be_meant_are_refused_on_load(closed_shop, keys, problem):
    with pytest.raises(SignoffError, match=problem):
        closed_shop.configure(tables=f"[business_hours]\n{keys}")
