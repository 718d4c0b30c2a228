import hashlib
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from huggingface_hub import constants

from bot.base.errors import SignoffError
from bot.knowledge import model_files
from bot.knowledge.embeddings import download
from bot.knowledge.model_files import EXPORT, EXPORTED, PUBLISHED, TOKENIZER, find

MODEL = "shop/model"


class Hub(BaseHTTPRequestHandler):
    """A stand-in for Hugging Face, on which each file holds its own name."""

    def do_HEAD(self):
        name = self.path.removeprefix(f"/{MODEL}/resolve/").partition("/")[2]
        self.server.asked.append(name)
        if self.server.is_silent:
            return self.server.closing.wait()
        self.send_response(200 if name in self.server.files else 404)
        self.send_header("X-Repo-Commit", "a" * 40)
        self.send_header("ETag", hashlib.sha256(name.encode()).hexdigest())
        self.send_header("Content-Length", str(len(name)))
        self.end_headers()
        return name

    def do_GET(self):
        self.wfile.write(self.do_HEAD().encode())

    def log_message(self, *parts):
        pass


@pytest.fixture
def hub(monkeypatch, tmp_path):
    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        server.files, server.asked, server.is_silent, server.closing = (
            {*PUBLISHED, EXPORT},
            [],
            False,
            threading.Event(),
        )
        address = f"http://127.0.0.1:{server.server_port}"
        monkeypatch.setattr(
            constants, "HUGGINGFACE_CO_URL_TEMPLATE", address + "/{repo_id}/resolve/{revision}/{filename}"
        )
        monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path))
        monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.closing.set()
        server.shutdown()


def contents(files):
    return tuple(file.read_text() for file in files.values())


def test_the_export_is_downloaded_if_there_is_one(hub):
    assert contents(find(MODEL)) == EXPORTED


def test_without_an_export_the_published_weights_are_downloaded(hub):
    hub.files.remove(EXPORT)
    assert contents(find(MODEL)) == PUBLISHED


@pytest.mark.parametrize("files", [EXPORTED, PUBLISHED])
def test_what_was_downloaded_is_found_without_the_hub(hub, files):
    hub.files = files
    download(MODEL)
    hub.asked.clear()
    assert contents(find(MODEL)) == files
    assert hub.asked == []


def test_only_a_real_download_is_logged(hub, monkeypatch):
    logged = []
    monkeypatch.setattr(model_files.log, "info", lambda event, model: logged.append(model))
    download(MODEL)
    download(MODEL)
    assert logged == [MODEL]


def test_a_hub_that_does_not_answer_is_tried_once(hub, monkeypatch):
    monkeypatch.setattr(model_files, "SECONDS_TO_REACH_THE_HUB", 0.5)
    hub.is_silent = True
    with pytest.raises(SignoffError, match="Check the name and the network"):
        download(MODEL)
    assert hub.asked == [TOKENIZER]


@pytest.mark.parametrize("model", ["shop/unknown", "./no/such/folder"])
def test_a_wrong_name_says_what_to_check(hub, model):
    with pytest.raises(SignoffError, match="Check the name and the network"):
        download(model)


def test_a_folder_without_weights_is_told_what_it_needs(tmp_path):
    (tmp_path / TOKENIZER).write_text("{}")
    with pytest.raises(SignoffError, match=f"needs .*{EXPORT}.*hf download"):
        download(str(tmp_path))
