"""Reading `signoff.toml`, and saying what is wrong with it."""

import tomllib
from decimal import Decimal
from pathlib import Path

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from bot.base.errors import SignoffError
from bot.config.schema import Config
from bot.config.values import DESK_CURRENCY

CONFIG_FILE = Path("signoff.toml")
EXAMPLES = {
    "admins": 'admins = ["U024BE7LH"], above the first [section]',
    "channels": '[channels], and under it C024BE91L = "support"',
    "approvals": '[approvals], and under it channel = "C024BE92M" and approvers = ["U024BE7LH"]',
    "business_hours.timezone": 'timezone = "Europe/Berlin" under [business_hours]',
    "approvals.channel": 'channel = "C024BE92M" under [approvals]',
    "approvals.approvers": 'approvers = ["U024BE7LH"] under [approvals]',
}
FIXES = {
    "extra_forbidden": "isn't a setting here. Check its spelling and its [section], or remove it",
    "tuple_type": 'must be a list in square brackets, such as ["U024BE7LH"]',
    "bool_type": "must be true or false, without quotes",
    "model_type": "must be a table of keys and values",
}


def load_config(path: Path = CONFIG_FILE) -> Config:
    try:
        return parse_config(path.read_bytes(), path)
    except FileNotFoundError:
        needed = "\n".join(f"  {EXAMPLES[key]}" for key in ("admins", "channels", "approvals"))
        raise SignoffError(
            f"There is no {path} in this folder. Run `signoff init`, or create it with at least:\n{needed}"
        ) from None


def parse_config(source: bytes, path: Path) -> Config:
    try:
        written = tomllib.loads(source.decode("utf-8-sig"), parse_float=Decimal)
        return Config.model_validate(written).read_from(path, source)
    except UnicodeDecodeError:
        raise SignoffError(f"{path.name} isn't UTF-8 text. Save it again with the encoding UTF-8.") from None
    except tomllib.TOMLDecodeError as error:
        raise SignoffError(f"{path.name} isn't valid TOML: {error}.") from None
    except ValidationError as error:
        raise SignoffError("\n".join(f"{path.name}: {_explain(problem)}." for problem in error.errors())) from None


def _explain(problem: ErrorDetails) -> str:
    parts = (part for part in problem["loc"] if part not in ("[key]", DESK_CURRENCY))
    key = "".join(f"[{part + 1}]" if isinstance(part, int) else f".{part}" for part in parts).lstrip(".")
    if problem["type"] == "missing":
        return f"{key}: is missing. Add {EXAMPLES.get(key, 'it')}"
    fix = FIXES.get(problem["type"], problem["msg"].removeprefix("Value error, "))
    return f"{key}: {fix}" if key else fix
