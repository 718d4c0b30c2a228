"""The settings at the top of an article, and whether they let customers see it."""

import json
import re
import tomllib
from collections.abc import Iterator
from datetime import UTC, datetime

from bot.knowledge.markup import LeftOut, MarkupError, Unreadable

START = re.compile(r"""(?:\s|<!--(?>.*?-->))*+(?:(---|\+\+\+)(?:ya?ml|toml)?[ \t]*\n|(?=\{\s*"[\w-]+"\s*:))""", re.S)
END = re.compile(r"^(---|\+\+\+|\.\.\.)[ \t]*$", re.M)
SETTING = re.compile(r"""^([\w"' -]++)[:：=](.*)""", re.M)
# MkDocs also takes settings with no rules around them.
BARE = re.compile(r"(?:(?:title|draft|hidden|published|status|date|authors?|summary|description): .*\n){2,}+\n", re.I)
MOST_CHARACTERS = 50_000

NO = ("false", "no", "off", "0")
UNSET = ("", "null", "~", "none")
PRIVATE_IF_SET = (
    *("draft", "isdraft", "hidden", "unlisted", "private", "internal", "archived", "unpublished", "noindex"),
    *("headless", "password", "searchexclude", "search.exclude", "excludefromsearch"),
    *("groups", "if"),  # Mintlify and GitBook show such a page to some visitors only.
)
PRIVATE_IF_NO = ("published", "publish", "public", "visible", "listed", "searchable", "build.render", "build.list")
STATES = ("status", "state", "visibility", "access", "audience", "robots")
PRIVATE_STATE = re.compile(r"\b(draft|hidden|unlisted|private|internal|archived|unpublished|review|wip|noindex)\b")


def split(text: str) -> tuple[dict[str, str], str]:
    """Return the settings, and the text with blank lines in their place so that errors name the right line."""
    settings, end = _find(text)
    return dict(_flattened(settings)), "\n" * text.count("\n", 0, end) + text[end:]


def require_published(settings: dict[str, str]) -> None:
    """Raise `LeftOut` if the settings keep the article from the public."""
    for key, given in settings.items():
        name, value = key.removeprefix("params."), given.lower()
        if (
            (name in PRIVATE_IF_SET and is_set(value))
            or (name in PRIVATE_IF_NO and value in (*NO, "never"))
            or (name in STATES and PRIVATE_STATE.search(value))
            or _is_out_of_date(name, given)
        ):
            raise LeftOut(f"not published (`{name}` in the front matter)")


def is_set(value: str) -> bool:
    return value.lower() not in (*NO, *UNSET)


def _is_out_of_date(name: str, value: str) -> bool:
    if name not in ("date", "publishdate", "expirydate"):
        return False
    try:
        is_past = datetime.fromisoformat(value).astimezone(UTC) <= datetime.now(UTC)
    except (ValueError, OverflowError):
        return False
    return is_past == (name == "expirydate")


def _find(text: str) -> tuple[object, int]:
    if bare := BARE.match(text):
        return _line_by_line(bare[0]), bare.end()
    if not (start := START.match(text)):
        return {}, 0
    if not start[1]:
        try:
            return json.JSONDecoder().raw_decode(text, start.end())
        except ValueError:
            raise MarkupError("the front matter isn't valid JSON", text[: start.end()]) from None
    if not (end := END.search(text, start.end())):
        if SETTING.match(text, start.end()):
            raise MarkupError(f"the front matter never ends. Close it with {start[1]}", text[: start.start(1)])
        return {}, 0
    source = text[start.end() : end.start()]
    if not SETTING.search(source) and not source.lstrip().startswith("{"):
        return {}, 0  # Prose between two rules is no front matter.
    if len(source) > MOST_CHARACTERS:
        raise Unreadable(f"its front matter is over {MOST_CHARACTERS:,} characters")
    return _parsed(source, is_toml=start[1] == "+++"), end.end()


def _parsed(source: str, is_toml: bool) -> object:
    import yaml

    try:
        # This loader builds only strings, lists and dicts.
        settings = tomllib.loads(source) if is_toml else yaml.load(source, yaml.BaseLoader)
    except (tomllib.TOMLDecodeError, yaml.YAMLError):
        settings = None
    # A folder that no generator checks has lines such as `title: Refunds: how they work`.
    return settings if isinstance(settings, dict) else _line_by_line(source)


def _line_by_line(source: str) -> dict[str, str]:
    return {key.strip("\"' "): value.partition(" #")[0].strip("\"' \t") for key, value in SETTING.findall(source)}


def _flattened(settings: object, prefix: str = "") -> Iterator[tuple[str, str]]:
    """Yield the top two levels of settings as text. `search_exclude` and `searchExclude` become the same key."""
    for key, value in settings.items() if isinstance(settings, dict) else ():
        name = prefix + re.sub(r"[-_]", "", str(key)).lower()
        if isinstance(value, dict):
            yield from () if prefix else _flattened(value, f"{name}.")
        elif isinstance(value, list):
            yield name, " ".join(item[:100] for item in value[:10] if isinstance(item, str))
        else:
            yield name, str(value)[:2000].strip()
