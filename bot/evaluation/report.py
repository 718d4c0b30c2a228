from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from graphs.desk.turn import Usage

Progress = Callable[[], None]
"""Called once for each case that is done."""


@dataclass(frozen=True)
class Report:
    rows: list[dict[str, Any]]
    misses: list[str]
    figures: list[str]
    usage: Usage


def share(part: int, whole: int) -> str:
    return f"{part:,} of {whole:,} ({part / whole:.1%})" if whole else "none to count"
