"""The states of a request, and the transitions between them. Only `lifecycle` makes a transition."""

from collections.abc import Mapping
from enum import StrEnum


class State(StrEnum):
    WAITING = "waiting"
    CLEARED = "cleared"  # needs nobody, or is to be tried again, and is about to run
    RUNNING = "running"
    PENDING = "pending"  # the shop or Slack has yet to confirm it
    UNKNOWN = "unknown"
    DONE = "done"
    FAILED = "failed"
    REJECTED = "rejected"
    EXPIRED = "expired"
    WITHDRAWN = "withdrawn"
    LOWERED = "lowered"  # and replaced by a request for less
    EDITED = "edited"  # and replaced by one with other arguments


AMENDED = (State.LOWERED, State.EDITED)
UNENDED = (State.WAITING, State.CLEARED, State.RUNNING)
DECLINED = (State.REJECTED, State.EXPIRED, State.WITHDRAWN)
MAY_HAVE_GONE_OUT = (State.RUNNING, State.PENDING, State.UNKNOWN, State.DONE)
PAID_OR_RESERVED = (State.WAITING, State.CLEARED, *MAY_HAVE_GONE_OUT)
_OUTCOMES = (State.PENDING, State.UNKNOWN, State.DONE, State.FAILED)

TRANSITIONS: Mapping[State, tuple[State, ...]] = {
    State.WAITING: (State.RUNNING, *_OUTCOMES, *DECLINED, *AMENDED),
    State.CLEARED: (State.RUNNING, *_OUTCOMES, State.WITHDRAWN),
    State.RUNNING: _OUTCOMES,
    State.PENDING: (State.DONE, State.FAILED),
    State.UNKNOWN: (State.DONE, State.FAILED, State.CLEARED),
    State.DONE: (State.FAILED,),  # a bank sends a refund back, or an approver makes one void
}
"""A state that isn't a key here is final."""


def leading_to(state: State) -> list[State]:
    return [before for before, after in TRANSITIONS.items() if state in after]
