"""Searching the articles for each question of a labelled file."""

from pathlib import Path

from bot.base.errors import SignoffError
from bot.config.schema import Config
from bot.evaluation.labelled import read_labelled
from bot.evaluation.report import Progress, Report, share
from bot.knowledge.embeddings import Embedder
from bot.knowledge.library import Library, cache_folder
from graphs.desk.turn import Usage


def read_library(config: Config) -> Library:
    """Read the config's articles. A site is fetched only if the user's cache has no recent copy of it."""
    if (library := Library.of(config, cache_folder(None) if config.knowledge.url else None)) is None:
        raise SignoffError("There are no articles to search. Set `path` or `url` under [knowledge] in signoff.toml.")
    if library.site and library.site.is_due:
        library.site.fetch()
    library.refresh()
    return library


def read_cases(path: Path, config: Config) -> list[tuple[str, str]]:
    known = {passage.id for passage in read_library(config).passages}
    rows = read_labelled(path, "id", "faq_id", "article")
    for line, _, wanted in rows:
        if wanted and wanted not in known:
            raise SignoffError(f"{path}: line {line}: no article has the id or file name {wanted[:80]!r}.")
    return [(text, wanted) for _, text, wanted in rows]


def evaluate(config: Config, cases: list[tuple[str, str]], progress: Progress) -> Report:
    """Search for each question, and report how often the right article is found. One with no id should find nothing."""
    library = read_library(config)
    library.refresh(Embedder(config.embeddings.model) if config.embeddings.model else None)
    results = []
    for text, wanted in cases:
        results.append((text, wanted, [passage.id for passage in library.search(text)]))
        progress()

    answerable = [(wanted, found) for _, wanted, found in results if wanted]
    figures = [
        f"Right answer first: {share(sum(found[:1] == [wanted] for wanted, found in answerable), len(answerable))}",
        f"In the first three: {share(sum(wanted in found for wanted, found in answerable), len(answerable))}",
    ]
    if others := [found for _, wanted, found in results if not wanted]:
        figures.append(f"Rightly nothing: {share(others.count([]), len(others))}")
    misses = [
        f"{text[:100]} → {', '.join(found) or 'nothing'}, not {wanted or 'nothing'}"
        for text, wanted, found in results
        if "".join(found[:1]) != wanted
    ]
    return Report([{"text": text, "found": found} for text, _, found in results], misses, figures, Usage())
