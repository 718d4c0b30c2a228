"""Whether every stage can get its votes, when each person counts only once."""

from collections.abc import Mapping, Set
from itertools import combinations
from typing import NamedTuple

from pydantic import BaseModel

MOST_STAGES = 8
"""Every set of stages is tried, so the work doubles with each."""


class Stage(BaseModel, frozen=True, revalidate_instances="subclass-instances"):
    name: str | None = None
    approvers: tuple[str, ...]
    quorum: int


class Need(NamedTuple):
    votes: int
    people: Set[str]


class Shortfall(NamedTuple):
    people: int
    stages: tuple[int, ...]
    """The fewest stages that lack that many between them."""


def shortfall(needs: Mapping[int, Need]) -> Shortfall:
    """Find the stages that lack the most people between them.

    By Hall's marriage theorem, all stages can be met unless some of them need more votes than they have people.
    """
    # A stage with enough people for the whole request can always be served last, so a large group costs nothing.
    total = sum(need.votes for need in needs.values())
    scarce = [stage for stage, need in needs.items() if len(need.people) < total]
    worst = Shortfall(0, ())
    for size in range(1, len(scarce) + 1):
        for stages in combinations(scarce, size):
            people = set[str]().union(*(needs[stage].people for stage in stages))
            if (lacking := sum(needs[stage].votes for stage in stages) - len(people)) > worst.people:
                worst = Shortfall(lacking, stages)
    return worst
