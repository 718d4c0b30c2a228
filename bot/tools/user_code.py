"""Importing a team's own Python, from the folder of `signoff.toml`."""

import importlib.util
import pkgutil
import sys
from importlib.machinery import PathFinder
from pathlib import Path
from typing import Any

from dotenv import load_dotenv


def load(path: str, folder: Path) -> Any:
    """Import and return what a path of the form "module:attribute" names."""
    if str(folder) not in sys.path:
        sys.path.append(str(folder))
    importlib.invalidate_caches()
    # Such code reads its keys from the environment, as ChatOpenAI() does.
    load_dotenv(folder / ".env", encoding="utf-8-sig")

    package = path.partition(":")[0].partition(".")[0]
    theirs, found = PathFinder.find_spec(package, [str(folder)]), importlib.util.find_spec(package)
    if theirs and found and theirs.origin and theirs.origin != found.origin:
        raise ImportError(f"an installed module is also named {package}, so rename yours")
    try:
        return pkgutil.resolve_name(path)
    except SystemExit:
        raise ImportError("it exits when it is imported") from None
