import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from structlog.testing import CapturingLogger

from bot.base.errors import SignoffError
from bot.knowledge.library import Library
from tests.bot.knowledge.shop import ARTICLES, write

VOUCHERS = {"vouchers.md": "# Vouchers\nThey never expire."}


class Watched:
    """The real embedder, which first calls `before` each time."""

    def __init__(self, embedder, before, name="watched"):
        self.name = name
        self._embedder = embedder
        self._before = before

    def __getattr__(self, name):
        return getattr(self._embedder, name)

    def embed(self, texts):
        self._before(texts)
        return self._embedder.embed(texts)


@pytest.fixture
def library(tmp_path):
    library = Library(write(tmp_path, ARTICLES))
    assert library.refresh()
    return library


def found(library, question):
    return [passage.id for passage in library.search(question)]


def test_a_missing_folder_is_reported_once_and_read_when_it_comes(tmp_path):
    library = Library(tmp_path / "later")
    with pytest.raises(SignoffError, match="later: No such file"):
        library.refresh()
    assert (library.refresh(), len(library), library.search("vouchers")) == (False, 0, [])
    write(tmp_path / "later", VOUCHERS)
    assert (library.refresh(), len(library)) == (True, 1)


def test_added_changed_and_removed_files_are_picked_up(library, tmp_path):
    write(tmp_path, VOUCHERS | {"kettle.md": "# Teapots\nWarm them first."})
    (tmp_path / "warranty.txt").unlink()
    assert library.refresh()
    results = [found(library, question) for question in ("vouchers", "teapots", "E42", "warranty")]
    assert results == [["vouchers.md"], ["kettle.md"], [], []]


def test_only_changed_files_are_opened(library, tmp_path, monkeypatch):
    opened = []
    read_bytes = Path.read_bytes
    monkeypatch.setattr(Path, "read_bytes", lambda path: opened.append(path.name) or read_bytes(path))
    assert not library.refresh()
    write(tmp_path, VOUCHERS)
    assert library.refresh()
    assert opened == ["vouchers.md"]


def test_a_file_that_goes_bad_is_reported_once_and_keeps_its_old_passages(library, tmp_path):
    write(tmp_path, {"kettle.md": "<!-- half"})
    library.refresh()
    write(tmp_path, VOUCHERS)
    library.refresh()
    [notice] = library.notices.take()
    assert "kettle.md: line 1: a comment never ends" in notice
    assert found(library, "E42") == ["kettle.md"]
    assert found(library, "vouchers") == ["vouchers.md"]


def test_an_article_that_becomes_a_draft_is_withdrawn(library, tmp_path):
    write(tmp_path, {"kettle.md": "---\ndraft: true\n---\n" + ARTICLES["kettle.md"]})
    library.refresh()
    assert found(library, "E42") == []
    assert library.notices.take() == []


def test_what_is_skipped_is_logged_once_with_its_reason(library, tmp_path, monkeypatch):
    # Loggers are cached on first use, so `capture_logs` would miss this one if an earlier test had used it.
    monkeypatch.setattr("bot.knowledge.notices.log", log := CapturingLogger())
    for files in ({"_drafts/sale.md": "Soon"}, VOUCHERS):
        write(tmp_path, files)
        library.refresh()
    skipped = [(call.kwargs["name"], call.kwargs["reason"]) for call in log.calls if "reason" in call.kwargs]
    assert skipped == [("_drafts/", "a draft")]


def test_reading_nearly_nothing_is_a_notice(tmp_path):
    library = Library(write(tmp_path, VOUCHERS | {f"{number}.rst": "Text" for number in range(5)}))
    library.refresh()
    [notice] = library.notices.take()
    assert "1 passage from 1 article. Skipped: 0.rst, 1.rst, 2.rst and 2 more: this kind of file isn't read" in notice


def test_only_new_passages_are_embedded(library, tmp_path, embedder):
    embedded = []
    watched = Watched(embedder, embedded.extend)
    assert library.refresh(watched)
    embedded.clear()
    assert not library.refresh(watched)
    write(tmp_path, {"kettle.md": ARTICLES["kettle.md"] + "## Lid\nIt lifts off."})
    (tmp_path / "returns.md").rename(tmp_path / "renamed.md")
    assert library.refresh(watched)
    assert embedded == ["Lid", "Kettle care › Lid\nIt lifts off."]
    assert found(library, "When will I get my money back?")[0] == "renamed.md"


def test_a_change_can_be_found_by_words_while_it_is_being_embedded(library, tmp_path, embedder):
    meanwhile = []
    write(tmp_path, VOUCHERS)
    library.refresh(Watched(embedder, lambda texts: meanwhile.append(found(library, "vouchers"))))
    assert meanwhile[0] == ["vouchers.md"]


def test_an_edit_made_while_embedding_is_picked_up(library, tmp_path, embedder):
    library.refresh(Watched(embedder, lambda texts: (tmp_path / "vouchers.md").exists() or write(tmp_path, VOUCHERS)))
    assert found(library, "vouchers")[0] == "vouchers.md"


def test_a_stopped_library_embeds_nothing_more(library, embedder):
    embedded = []
    library.stop()
    library.refresh(Watched(embedder, embedded.extend))
    assert (embedded, found(library, "E42")) == ([], ["kettle.md"])


def test_searches_go_on_while_the_index_is_replaced(library, tmp_path):
    with ThreadPoolExecutor(3) as pool:
        searches = [pool.submit(found, library, "E42") for _ in range(300)]
        for size in range(1, 10):
            write(tmp_path, {"a.md": "## Note\nText\n" * size})
            assert library.refresh()
    assert all(search.result() == ["kettle.md"] for search in searches)


def test_words_need_no_numpy(tmp_path):
    script = """
import pathlib, sys
sys.modules["numpy"] = None
from bot.knowledge.library import Library
library = Library(pathlib.Path())
library.refresh()
print(library.search("vouchers")[0].text)
"""
    folder = write(tmp_path, VOUCHERS)
    assert subprocess.check_output([sys.executable, "-c", script], cwd=folder, text=True).endswith("never expire.\n")


@pytest.fixture
def restart(tmp_path, embedder):
    """Starts a library with a cache, and returns the texts that it embedded."""
    folder = write(tmp_path / "articles", ARTICLES)

    def restart(model="one"):
        embedded = []
        library = Library(folder, cache=tmp_path / "cache")
        library.refresh(Watched(embedder, embedded.extend, model))
        texts = list(embedded)
        assert found(library, "When will I get my money back?")[0] == "returns.md"
        return texts

    return restart


def test_a_restart_embeds_only_what_changed(restart, tmp_path):
    restart()
    assert restart() == []
    write(tmp_path / "articles", VOUCHERS)
    assert {text.partition("\n")[0] for text in restart()} == {"Vouchers"}


def test_another_model_embeds_everything_again(restart):
    assert restart("one") == restart("another")


@pytest.mark.parametrize(
    "damage",
    [
        lambda content: b"not a database" * 100,
        lambda content: content[: len(content) // 2],
        lambda content: content.replace(b"NUMPY", b"JUMPY"),
    ],
)
def test_a_damaged_cache_only_costs_time_and_is_mended(restart, tmp_path, damage):
    everything = restart()
    file = tmp_path / "cache/vectors.db"
    file.write_bytes(damage(file.read_bytes()))
    assert restart() == everything
    assert restart() == []


def test_a_cache_that_cant_be_written_only_costs_time(restart, tmp_path):
    (tmp_path / "cache").write_text("A file is in the way")
    assert restart() == restart()


def test_old_vectors_are_forgotten_unless_they_are_in_use(restart, monkeypatch):
    monkeypatch.setattr("bot.knowledge.vector_store.UNUSED_KEPT_SECONDS", -1)
    everything = restart("one")
    assert restart("one") == []
    restart("another")
    assert restart("one") == everything
