"""Column types that store the same, exact value on any database."""

from datetime import UTC, datetime, timedelta
from decimal import Decimal

from sqlalchemy import BigInteger, Dialect, Integer, Text, TypeDecorator

from bot.base.thread import Thread

INTEGER = Integer().with_variant(BigInteger(), "postgresql")
"""64 bits wide on both."""

EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
MICROSECOND = timedelta(microseconds=1)


def stored_instant(at: datetime) -> int:
    return (at - EPOCH) // MICROSECOND


def loaded_instant(stored: int) -> datetime:
    return EPOCH + stored * MICROSECOND


def stored_amount(amount: Decimal) -> int:
    return int(amount.scaleb(4))


def loaded_amount(stored: int) -> Decimal:
    return Decimal(stored).scaleb(-4)


class ThreadKey(TypeDecorator[Thread]):
    impl = Text
    cache_ok = True

    def process_bind_param(self, value: Thread | None, dialect: Dialect) -> str | None:
        return None if value is None else str(value)

    def process_result_value(self, value: str | None, dialect: Dialect) -> Thread | None:
        return None if value is None else Thread.parse(value)


class Instant(TypeDecorator[datetime]):
    """A moment, stored as microseconds since 1970."""

    impl = BigInteger
    cache_ok = True

    def process_bind_param(self, value: datetime | None, dialect: Dialect) -> int | None:
        return None if value is None else stored_instant(value)

    def process_result_value(self, value: int | None, dialect: Dialect) -> datetime | None:
        return None if value is None else loaded_instant(value)


class Length(TypeDecorator[timedelta]):
    """A length of time, stored as microseconds."""

    impl = BigInteger
    cache_ok = True

    def process_bind_param(self, value: timedelta | None, dialect: Dialect) -> int | None:
        return None if value is None else value // MICROSECOND

    def process_result_value(self, value: int | None, dialect: Dialect) -> timedelta | None:
        return None if value is None else value * MICROSECOND


class Names(TypeDecorator[tuple[str, ...]]):
    """Slack ids with a space on either side of each, so that LIKE can find one."""

    impl = Text
    cache_ok = True

    def process_bind_param(self, value: tuple[str, ...] | None, dialect: Dialect) -> str | None:
        return None if value is None else f" {' '.join(value)} "

    def process_result_value(self, value: str | None, dialect: Dialect) -> tuple[str, ...] | None:
        return None if value is None else tuple(value.split())


class Amount(TypeDecorator[Decimal]):
    """An amount of money, stored as ten-thousandths of the major unit, whatever the currency.

    Not minor units: the number of decimals that a currency is said to have changes between releases
    of the locale data, and that must never rescale what is stored.
    """

    impl = BigInteger
    cache_ok = True

    def process_bind_param(self, value: Decimal | None, dialect: Dialect) -> int | None:
        return None if value is None else stored_amount(value)

    def process_result_value(self, value: int | None, dialect: Dialect) -> Decimal | None:
        return None if value is None else loaded_amount(value)
