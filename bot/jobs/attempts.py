"""One try at a piece of work, and the pause after a try that failed."""

import time
from collections.abc import Awaitable, Callable, Collection
from datetime import datetime, timedelta
from typing import NamedTuple

import structlog

from bot.jobs import metrics
from bot.store.backend import Unavailable
from bot.store.database import Clock, Work

log = structlog.get_logger()

LONGEST_PAUSE_SECONDS = 60
PAUSE_FOR_THE_DATABASE = timedelta(seconds=1)


class RetryLater(Exception):
    """The work has to wait, through no fault of its own."""

    def __init__(self, wait: timedelta) -> None:
        self.wait = wait


class Setback(NamedTuple):
    failures: int
    retry_at: datetime


class Attempts:
    def __init__(self, do: Callable[[Work, int], Awaitable[None]], clock: Clock) -> None:
        """Set up tries of `do`, which is given the work and how many times in a row it has failed."""
        self._do, self._clock = do, clock
        self._setbacks: dict[Work, Setback] = {}

    def is_pausing(self, work: Work) -> bool:
        return work in self._setbacks and self._setbacks[work].retry_at > self._clock()

    def forget_all_but(self, unfinished: Collection[Work]) -> None:
        """Forget the past failures of work that is no longer unfinished, since another replica has done it."""
        self._setbacks = {w: setback for w, setback in self._setbacks.items() if w in unfinished or self.is_pausing(w)}

    async def make(self, work: Work) -> None:
        structlog.contextvars.clear_contextvars()
        structlog.contextvars.bind_contextvars(**{name: str(value) for name, value in vars(work).items()})
        failures = self._setbacks.pop(work).failures if work in self._setbacks else 0
        kind, began = type(work).__name__.lower(), time.monotonic()
        try:
            await self._do(work, failures)
        except RetryLater as later:
            self._setbacks[work] = Setback(failures, self._clock() + later.wait)
        except Unavailable as error:
            log.warning("work_put_off", cause=repr(error))
            self._setbacks[work] = Setback(failures, self._clock() + PAUSE_FOR_THE_DATABASE)
        except Exception:
            pause = min(2 ** min(failures, 10) / 2, LONGEST_PAUSE_SECONDS)
            log.exception("work_failed", retry_in_seconds=pause)
            metrics.WORK_FAILURES.labels(kind).inc()
            self._setbacks[work] = Setback(failures + 1, self._clock() + timedelta(seconds=pause))
        else:
            metrics.WORK_SECONDS.labels(kind).observe(time.monotonic() - began)
