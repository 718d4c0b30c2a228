"""The ladder: whom to ask next, and when, while nobody acts. Requests, staff alerts and unknown outcomes all use it."""

from datetime import datetime, timedelta
from typing import NamedTuple

from pydantic import BaseModel

from bot.base.hours import Hours


class Rung(BaseModel, frozen=True, revalidate_instances="subclass-instances"):
    after: timedelta
    """In business hours, from the start of the wait."""
    to: tuple[str, ...]


class Ladder(NamedTuple):
    rungs: tuple[Rung, ...]
    hours: Hours

    def next_rung(self, climbed: int) -> Rung | None:
        return self.rungs[climbed] if climbed < len(self.rungs) else None

    def due_at(self, since: datetime, climbed: int = 0, waited: timedelta = timedelta(0)) -> datetime | None:
        """Return when the next rung is reached, if there is one, by a wait that had lasted `waited` at `since`."""
        return self.hours.after(since, rung.after - waited) if (rung := self.next_rung(climbed)) else None
