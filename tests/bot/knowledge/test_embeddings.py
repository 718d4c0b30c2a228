import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from huggingface_hub import hf_hub_download

from bot.base.errors import SignoffError
from bot.knowledge.embeddings import Embedder
from bot.knowledge.model_files import CONFIG, EXPORT, PUBLISHED, WEIGHTS, find
from tests.support.embeddings import MODEL, loaded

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


def test_a_text_read_alone_has_the_same_vector_and_one_for_each_token(embedder):
    reading = embedder.read("Kettles leak")
    assert np.allclose(reading.vector, embedder.embed(["Kettles leak"])[0], atol=1e-4)
    assert reading.tokens == ["", "kettle", "##s", "leak", ""]
    assert reading.token_vectors.shape == (5, 384)


def linked(folder, files):
    (folder / "onnx").mkdir()
    for name, cached in files.items():
        (folder / name).symlink_to(cached)
    return str(folder)


@pytest.fixture
def published(embedder, tmp_path):
    """A folder with the publisher's weights, and no export."""
    try:
        return linked(tmp_path, {name: hf_hub_download(MODEL, name) for name in PUBLISHED})
    except OSError as error:
        pytest.skip(str(error))


def test_a_folder_gives_the_same_vectors(embedder, tmp_path):
    assert np.allclose(Embedder(linked(tmp_path, find(MODEL))).embed(TEXTS), embedder.embed(TEXTS))


def test_published_weights_give_the_same_vectors_as_an_export_of_them(published):
    exported = loaded("Xenova/all-MiniLM-L6-v2")
    assert np.allclose(Embedder(published).embed(TEXTS), exported.embed(TEXTS), atol=1e-4)


def rewrite(file, old, new):
    content = file.read_text()
    file.unlink()
    file.write_text(content.replace(old, new))


def test_the_name_changes_only_with_the_files(published, tmp_path):
    name = Embedder(published).name
    assert Embedder(published).name == name
    rewrite(tmp_path / CONFIG, '"num_hidden_layers": 6', '"num_hidden_layers": 5')
    assert Embedder(published).name != name


def test_another_architecture_needs_an_export(published, tmp_path):
    rewrite(tmp_path / CONFIG, '"bert"', '"roberta"')
    with pytest.raises(SignoffError, match="only a plain BERT model"):
        Embedder(published)


@pytest.mark.parametrize("damaged", [EXPORT, WEIGHTS])
def test_damaged_weights_are_reported(published, tmp_path, damaged):
    (tmp_path / damaged).unlink(missing_ok=True)
    (tmp_path / damaged).write_text("cut short")
    with pytest.raises(SignoffError, match="can't be loaded"):
        Embedder(published)


@pytest.mark.parametrize("call", ["Embedder", "download"])
def test_without_the_extra_the_modules_import_and_the_error_gives_the_fix(call):
    script = (
        "import sys; sys.modules.update(numpy=None, onnxruntime=None, tokenizers=None, huggingface_hub=None);"
        f"import bot.desk.routing.examples, bot.knowledge.embeddings as e; e.{call}('any')"
    )
    last_line = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stderr.splitlines()[-1]
    assert "SignoffError" in last_line
    assert "pip install '.[local]'" in last_line
