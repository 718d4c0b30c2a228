"""One language's messages, and the check on a team's own wording of them."""

import tomllib
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from string import Formatter
from typing import Literal

from graphs.refusal import Refusal

Language = Literal["en", "zh"]

LONGEST = {"button_": 24, "form_order_option": 40, "form_": 150, "": 1000}
"""By the start of its key. A button's label is also the title of its form."""


@cache
def shipped(language: Language) -> dict[str, str]:
    return tomllib.loads(Path(__file__).with_name(f"{language}.toml").read_text("utf-8"))


class Wording:
    def __init__(self, language: Language, reworded: Mapping[str, str] = {}) -> None:
        self.language = language
        self._messages = {**shipped(language), **reworded}

    def __call__(self, key: str, /, **values: object) -> str:
        return self._messages[key].format(**values)

    def refusal(self, refusal: Refusal) -> str:
        return self(f"refused_{refusal.code}", **refusal.values)

    def status(self, imported: str) -> str:
        return self._messages.get(f"status_{imported.replace(' ', '_')}", imported)


ENGLISH = Wording("en")
"""As shipped. It is what models and staff are told."""


def check_rewording(reworded: dict[str, str]) -> dict[str, str]:
    """Check a team's wording. Each message must keep its placeholders, so that none can leave out an amount."""
    for key, text in reworded.items():
        if key not in shipped("en") and not key.startswith("status_"):
            raise ValueError(f"{key} isn't a message. `signoff messages` lists them")
        longest = next(length for start, length in LONGEST.items() if key.startswith(start))
        if not text.strip() or len(text) > longest:
            raise ValueError(f"{key} must be 1 to {longest} characters long")
        if _placeholders(text) != (needed := _placeholders(shipped("en").get(key, ""))):
            listed = ", ".join(f"{{{name}}}" for name, *_ in sorted(needed)) or "none"
            raise ValueError(f"{key} must have these placeholders and no others: {listed}")
    return reworded


def _placeholders(text: str) -> set[tuple[str | None, ...]]:
    return {tuple(field) for _, *field in Formatter().parse(text) if field[0] is not None}
