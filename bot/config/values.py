"""The kinds of value in `signoff.toml`. Each refuses a wrong one with the fix."""

import re
from datetime import time, timedelta
from decimal import Decimal
from typing import Annotated

from pydantic import AfterValidator, BeforeValidator, Field, PlainSerializer

from bot.base import money

SECONDS = {"s": 1, "m": 60, "h": 3600, "d": 86400}
LONGEST_WAIT = timedelta(days=365)


def _slack_id(prefixes: str, kind: str) -> AfterValidator:
    def check(value: str) -> str:
        if not re.fullmatch(rf"[{prefixes}][A-Z0-9]{{2,}}", value):
            raise ValueError(f"{value!r} isn't the id of {kind}")
        return value

    return AfterValidator(check)


def _not_empty(people: tuple[str, ...]) -> tuple[str, ...]:
    if not people:
        raise ValueError('is empty. Name at least one person, as in ["U024BE7LH"]')
    return tuple(dict.fromkeys(people))


def _duration(value: object) -> timedelta:
    parts = re.fullmatch(r"(\d{1,9}(?:\.\d+)?) ?([smhd])", str(value).strip().lower())
    seconds = float(parts[1]) * SECONDS[parts[2]] if parts else 0
    if not 0 < seconds <= LONGEST_WAIT.total_seconds():
        raise ValueError(f'{value!r} isn\'t a length of time. Write "45s", "30m", "24h" or "2d", a year at most')
    return timedelta(seconds=seconds)


def _as_written(length: timedelta) -> str:
    seconds = length.total_seconds()
    unit = next((unit for unit in "dhm" if seconds % SECONDS[unit] == 0), "s")
    return f"{seconds / SECONDS[unit]:.12g}{unit}"


def _time_of_day(value: object) -> time | None:
    if (text := str(value).strip().lower()) == "off":
        return None
    if not (parts := re.fullmatch(r"([01]?\d|2[0-3]):([0-5]\d)(?::00)?", text)):
        raise ValueError(f'{str(value)!r} isn\'t a time of day. Write "09:00" or "17:30", or "off"')
    return time(int(parts[1]), int(parts[2]))


def _currency(code: str) -> str:
    if code.upper() not in money.known_currencies():
        raise ValueError(f'{code!r} isn\'t a currency code. Write three letters, such as "USD"')
    return code.upper()


def _amount(value: object) -> Decimal:
    # Quoted text is refused: "1.000" is one or a thousand, depending on who wrote it.
    if type(value) not in (int, Decimal) or not (amount := Decimal(str(value))).is_finite() or amount < 0:
        raise ValueError("must be a number from 0 up, without quotes, or a table such as { USD = 500, EUR = 450 }")
    return amount


ChannelId = Annotated[str, _slack_id("CG", "a channel. Slack shows it at the foot of the channel's details")]
UserOrGroupId = Annotated[
    str,
    _slack_id("UWS", "a user (U…) or user group (S…). In Slack, open the profile and choose Copy member ID"),
]
UserId = Annotated[str, _slack_id("UW", "a user. In Slack, open the profile and choose Copy member ID")]
People = Annotated[tuple[UserOrGroupId, ...], AfterValidator(_not_empty)]
Duration = Annotated[timedelta, BeforeValidator(_duration), PlainSerializer(_as_written)]
TimeOrOff = Annotated[time | None, BeforeValidator(_time_of_day), PlainSerializer(lambda at: at and f"{at:%H:%M}")]
Currency = Annotated[str, AfterValidator(_currency)]
Amount = Annotated[Decimal, BeforeValidator(_amount)]
Count = Annotated[int, Field(ge=1, strict=True)]

DESK_CURRENCY = "desk"
"""Stands for the desk's own currency in a limit that was given as a bare number."""

Limit = Annotated[
    dict[
        Annotated[str, AfterValidator(lambda code: code if code == DESK_CURRENCY else _currency(code))],
        Amount,
    ],
    BeforeValidator(lambda value: value if isinstance(value, dict) else {DESK_CURRENCY: value}),
]
