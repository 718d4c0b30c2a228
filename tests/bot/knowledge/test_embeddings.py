import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import huggingface_hub
import numpy as np
import pytest

from bot.base.errors import SignoffError
from bot.knowledge.embeddings import ONNX_COPIES, TOKENIZER, WEIGHTS, Embedder, _model_files
from tests.support.embeddings import MODEL

TEXTS = ["The kettle leaks from its base", "Water drips out under my kettle", "Jazz", "", "half a pair \ud83d"]


def test_texts_of_like_meaning_are_near(embedder):
    leak, drip, jazz = embedder.embed(TEXTS[:3])
    assert leak @ drip > leak @ jazz + 0.3


def test_each_text_has_the_same_unit_row_in_a_batch_as_alone_on_any_thread(embedder):
    together = embedder.embed(TEXTS * 4)
    with ThreadPoolExecutor(4) as threads:
        alone = list(threads.map(lambda text: embedder.embed([text])[0], TEXTS * 4))
    assert together.dtype == np.float32
    assert np.allclose(np.linalg.norm(together, axis=1), 1)
    assert np.allclose(together, alone, atol=1e-4)


def test_no_texts_give_no_rows(embedder):
    assert embedder.embed([]).shape == (0, 384)


def test_only_the_start_of_a_long_text_counts(embedder):
    assert np.allclose(*embedder.embed(["lamp " * 300, "lamp " * 300 + "jazz " * 8000]), atol=1e-4)


@pytest.mark.parametrize(
    ("text", "readable"),
    [
        ("My café's till is down 😞", True),
        ("灯不亮了", False),
        ("Где посылка", False),
        ("app 很好", False),
        ("?", False),
    ],
)
def test_the_english_model_reads_only_its_own_script(embedder, text, readable):
    assert embedder.can_read(text) is readable


def test_a_folder_gives_the_same_vectors(embedder, tmp_path):
    (tmp_path / "onnx").mkdir()
    for name, cached in zip((TOKENIZER, WEIGHTS), _model_files(MODEL), strict=True):
        (tmp_path / name).symlink_to(cached)
    assert np.allclose(Embedder(str(tmp_path)).embed(TEXTS), embedder.embed(TEXTS))


def test_a_folder_without_the_export_is_told_what_it_lacks(tmp_path):
    (tmp_path / TOKENIZER).write_text("{}")
    with pytest.raises(SignoffError, match=f"has no {WEIGHTS}.*hf download"):
        Embedder(str(tmp_path))


def test_damaged_files_are_reported(tmp_path):
    (tmp_path / "onnx").mkdir()
    for name in (TOKENIZER, WEIGHTS):
        (tmp_path / name).write_text("cut short")
    with pytest.raises(SignoffError, match="can't be loaded"):
        Embedder(str(tmp_path))


def test_a_cached_copy_is_found_before_the_network_is_tried(monkeypatch):
    def download(name, file, local_files_only):
        if not local_files_only:
            pytest.fail("the network was tried")
        if name != ONNX_COPIES[MODEL]:
            raise FileNotFoundError
        return file

    monkeypatch.setattr(huggingface_hub, "hf_hub_download", download)
    assert [file.as_posix() for file in _model_files(MODEL)] == [TOKENIZER, WEIGHTS]


def test_a_failed_download_says_what_to_check(monkeypatch):
    def download(name, file, local_files_only):
        raise ConnectionError

    monkeypatch.setattr(huggingface_hub, "hf_hub_download", download)
    with pytest.raises(SignoffError, match="Check the name and the network"):
        Embedder(MODEL)


def test_without_the_extra_the_modules_import_and_the_error_gives_the_fix():
    script = (
        "import sys; sys.modules.update(numpy=None, onnxruntime=None, tokenizers=None, huggingface_hub=None);"
        "import bot.desk.routing.examples, bot.knowledge.embeddings as e; e.Embedder('any')"
    )
    last_line = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stderr.splitlines()[-1]
    assert "SignoffError" in last_line
    assert "pip install '.[local]'" in last_line
