"""What came of reading a folder or a site: how much was read, and what was skipped and why."""

from collections import defaultdict
from dataclasses import dataclass
from typing import NamedTuple

# With under this share read, the likely cause is a wrong folder or a format that isn't known.
NEARLY_NOTHING = 0.2
NAMED_FOR_A_REASON = 3
MOST_REASONS = 12


class Skipped(NamedTuple):
    name: str
    reason: str
    is_fault: bool = False
    """Whether it couldn't be read, as opposed to being left out on purpose."""


@dataclass(frozen=True)
class Reading:
    source: str
    articles: int
    passages: int
    skipped: list[Skipped]

    @property
    def is_nearly_empty(self) -> bool:
        return not self.passages or self.articles < NEARLY_NOTHING * (self.articles + len(self.skipped))

    def __str__(self) -> str:
        read = f"{_counted(self.passages, 'passage')} from {_counted(self.articles, 'article')}"
        return f"{read}. Skipped: {described(self.skipped)}" if self.skipped else read


def described(skipped: list[Skipped]) -> str:
    """Name a few of the files for each reason, with faults first."""
    by_reason = defaultdict(list)
    for one in sorted(skipped, key=lambda one: not one.is_fault):
        by_reason[one.reason].append(one.name)
    parts = [f"{_first(names, NAMED_FOR_A_REASON, ', ')}: {reason}" for reason, names in by_reason.items()]
    return _first(parts, MOST_REASONS, "; ") + "."


def _first(parts: list[str], most: int, separator: str) -> str:
    return separator.join(parts[:most]) + (f" and {len(parts) - most:,} more" if len(parts) > most else "")


def _counted(number: int, thing: str) -> str:
    return f"{number:,} {thing}{'' if number == 1 else 's'}"
