"""Which files and folders are no articles, going by their names."""

import re
from collections.abc import Collection

from bot.knowledge.formats.documents import HTML
from bot.knowledge.generators import DOCUSAURUS, MKDOCS

REPOSITORY_FILE = "a repository's own file"
BUILD_OUTPUT = "build output or a theme"
DRAFT = "a draft"
PARTIAL = "a partial or a template"

FOLDERS = {
    **dict.fromkeys(["node_modules", "bower_components", "site-packages", "venv", "__pycache__"], "installed packages"),
    **dict.fromkeys(["_site", "_build", "_book", "dist"], BUILD_OUTPUT),
    **dict.fromkeys(["_drafts", "drafts", "_draft", "draft"], DRAFT),
    **dict.fromkeys(["snippets", "partials", "includes", "archetypes"], PARTIAL),
}
# Any of these may also be a section of a help centre.
OUTPUT_FOLDERS = ("build", "layouts", "out", "overrides", "public", "site", "static", "themes", "vendor")
GENERATORS = DOCUSAURUS | {*MKDOCS, "_config.yml", "hugo.toml", "hugo.yaml", "config.toml", "astro.config.mjs"}
PROJECTS = GENERATORS | {"package.json", "pyproject.toml", "Cargo.toml", "go.mod"}
# In small letters, security.md or license.md may well be an article.
IN_CAPITALS = re.compile(
    r"(AGENTS|AUTHORS|CHANGES|CLAUDE|CODEOWNERS|CONTRIBUTORS|COPYING|GEMINI|GOVERNANCE|HISTORY|LICEN[CS]E([-_.]\w+)?"
    r"|MAINTAINERS|NOTICE|RELEASING|SECURITY|SKILL|SUMMARY|TODO)\.\w+"
)
IN_ANY_CASE = re.compile(
    r"(changelog|contributing|code[-_]of[-_]conduct|pull_request_template)\.(md|txt)"
    r"|(llms|llms-full|robots|humans|requirements[\w-]*|constraints|cmakelists|license)\.txt|404\.\w+",
    re.I,
)
README = re.compile(r"readme([._-][\w-]+)?\.(md|mdx|markdown|txt)", re.I)


def why_not_folder(name: str, beside: set[str], collections: Collection[str]) -> str | None:
    if reason := FOLDERS.get(name.lower()):
        return reason
    if name.startswith("_") and name != "_posts" and name not in collections:
        return PARTIAL
    return BUILD_OUTPUT if name in OUTPUT_FOLDERS and not GENERATORS.isdisjoint(beside) else None


def why_not_file(path: str, beside: set[str]) -> str | None:
    folder, _, name = path.rpartition("/")
    if name.startswith("_") and not name.startswith("_index."):  # which is a section's own page in Hugo
        return PARTIAL
    if ".draft." in name.lower():
        return DRAFT
    if IN_CAPITALS.fullmatch(name) or IN_ANY_CASE.fullmatch(name):
        return REPOSITORY_FILE
    # A README is a section's first page, except at the top of a project that isn't a GitBook.
    if README.fullmatch(name) and "SUMMARY.md" not in beside and not (folder and PROJECTS.isdisjoint(beside)):
        return REPOSITORY_FILE
    return None


def may_be_built(path: str) -> bool:
    """Tell whether a file is HTML in a folder such as `build`, and so likely made from the Markdown beside it."""
    return path.lower().endswith(HTML) and path.partition("/")[0] in OUTPUT_FOLDERS
