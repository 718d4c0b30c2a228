"""A CSV of texts, each with its right answer."""

from pathlib import Path

from bot.base.errors import SignoffError
from bot.base.sheet import Sheet, SheetError

MOST_BYTES = 20_000_000


def read_labelled(path: Path, *label_spellings: str) -> list[tuple[int, str, str]]:
    """Read a labelled CSV, and return each row's line number, text and label."""
    name = label_spellings[0]
    spellings = {"text": ["text", "question", "message"], name: [label.replace("_", "") for label in label_spellings]}
    if path.stat().st_size > MOST_BYTES:
        raise SignoffError(f"{path} is over {MOST_BYTES // 10**6} MB. Take a sample of it.")
    try:
        with path.open(encoding="utf-8-sig", newline="") as file:
            rows = [(n, row.get("text", ""), row.get(name, "")) for n, row in Sheet(spellings, [*spellings]).rows(file)]
    except UnicodeDecodeError:
        raise SignoffError(f'{path} isn\'t UTF-8 text. In your spreadsheet, save it as "CSV UTF-8".') from None
    except SheetError as error:
        raise SignoffError(f"{path}: {error}.") from None
    if not rows:
        raise SignoffError(f"{path} has no rows under its header.")
    if empty := [line for line, text, _ in rows if not text]:
        raise SignoffError(f"{path}: line {empty[0]} has no text.")
    return rows
