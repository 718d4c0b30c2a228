import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from bot.base.errors import SignoffError
from bot.knowledge.library import Library
from tests.bot.knowledge.shop import ARTICLES, write

VOUCHERS = {"vouchers.md": "# Vouchers\nThey never expire."}


class Watched:
    """The real embedder, which first calls `before` each time."""

    def __init__(self, embedder, before):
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
    read_text = Path.read_text
    monkeypatch.setattr(Path, "read_text", lambda path, **how: opened.append(path.name) or read_text(path, **how))
    assert not library.refresh()
    write(tmp_path, VOUCHERS)
    assert library.refresh()
    assert opened == ["vouchers.md"]


def test_a_bad_file_is_reported_once_and_the_old_index_stays(library, tmp_path):
    write(tmp_path, {"kettle.md": "<!-- half"})
    with pytest.raises(SignoffError, match=r"kettle\.md: line 1"):
        library.refresh()
    assert not library.refresh()
    assert found(library, "E42") == ["kettle.md"]
    write(tmp_path, {"kettle.md": "<!-- whole -->"})
    assert library.refresh()
    assert found(library, "E42") == []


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
    assert subprocess.check_output([sys.executable, "-c", script], cwd=folder, text=True) == "They never expire.\n"
