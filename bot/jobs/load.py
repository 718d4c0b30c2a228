"""Sparing the process and the model when they are overwhelmed."""

import asyncio
import time
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta

from bot.store.database import Clock, Database

TIMEOUT = TimeoutError.__name__
TIMEOUTS_IN_A_ROW = 3
REST = timedelta(seconds=30)
CROWD, AT_ONCE = 32, 6
"""With more at once a click waits longer, and with fewer each turn costs more."""
LULL_SECONDS, LONGEST_WAIT_SECONDS = 0.001, 0.1


class TurnThrottle:
    """A throttle that, under load, lets turns go on a few at a time, as fast as the process finishes its work.

    No queue on the way knows priorities. A thousand turns begun together would hold up each acknowledgement and click.
    """

    def __init__(self, db: Database) -> None:
        self._db = db
        self.running = 0
        """The desk's turns and the workflows' runs that this process has going."""
        self._newcomers, self._next = asyncio.Semaphore(AT_ONCE), asyncio.Semaphore(AT_ONCE)

    @contextmanager
    def one_more(self) -> Iterator[None]:
        self.running += 1
        try:
            yield
        finally:
            self.running -= 1

    async def before_starting(self) -> None:
        """Wait to start a turn. Only a few new turns queue at a time, so those that are ending go first."""
        async with self._newcomers:
            await self.before_ending()

    async def before_ending(self) -> None:
        if self.running < CROWD and not self._next.locked():  # few go faster together, and share their commits
            return
        async with self._next:
            await _lull()
            if self._db.backend.is_shared:  # its transactions queue up beside the loop
                await self._db.read(lambda tx: None)
                await self._db.run(lambda tx: None)


async def _lull() -> None:
    """Wait until the event loop goes round with next to nothing to do."""
    deadline = time.perf_counter() + LONGEST_WAIT_SECONDS
    while (round_began := time.perf_counter()) < deadline:
        await asyncio.sleep(0)
        if time.perf_counter() - round_began < LULL_SECONDS:
            return


class Breaker:
    """A circuit breaker. While the model hangs, one turn now and then tries it, and the rest use guided mode."""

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
