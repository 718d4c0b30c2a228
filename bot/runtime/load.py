"""Sparing the process and the model when they are overwhelmed."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta

from bot.store.database import Clock

TIMEOUT = TimeoutError.__name__
TIMEOUTS_IN_A_ROW = 3
REST = timedelta(seconds=30)


class Runs:
    """The desk's turns and the workflows' runs that this process has going."""

    count = 0

    @contextmanager
    def one_more(self) -> Iterator[None]:
        self.count += 1
        try:
            yield
        finally:
            self.count -= 1


class Breaker:
    """While the model hangs, one turn now and then waits to see if it is back. The others go to guided mode at once."""

    def __init__(self, clock: Clock) -> None:
        self._clock, self._timeouts, self._next_try = clock, 0, clock()

    def allows_a_try(self) -> bool:
        if self._timeouts < TIMEOUTS_IN_A_ROW:
            return True
        if is_due := self._next_try <= self._clock():
            self._next_try = self._clock() + REST
        return is_due

    def record(self, failure: str) -> None:
        self._timeouts = self._timeouts + 1 if failure == TIMEOUT else 0
        self._next_try = self._clock() + REST
