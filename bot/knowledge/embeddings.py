"""Texts as vectors, from a small model that runs in this process. It needs the `local` extra."""

from __future__ import annotations

import os
import unicodedata
from collections import Counter
from collections.abc import Sequence
from itertools import product
from pathlib import Path
from typing import TYPE_CHECKING

from bot.base.errors import SignoffError

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

TOKENIZER = "tokenizer.json"
WEIGHTS = "onnx/model.onnx"
# The same weights under a second name, for mirrors of the hub that leave out the publisher's ONNX export.
ONNX_COPIES = {"sentence-transformers/all-MiniLM-L6-v2": "Xenova/all-MiniLM-L6-v2"}

MAX_TOKENS = 256
MAX_CHARACTERS = 16 * MAX_TOKENS
BATCH_SIZE = 8
# English vocabularies hold the single letters of many scripts, and a few of their endings.
WORDS_TO_READ_A_SCRIPT = 200


class Embedder:
    """A mean-pooled sentence model, by its hub name or folder. Every call blocks, and threads may share one."""

    def __init__(self, model: str) -> None:
        # Or the import alone leaves a session's id in the temporary folder.
        os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
        try:
            import onnxruntime
            import tokenizers

            tokenizer, weights = _model_files(model)
        except ImportError as error:
            raise SignoffError(
                f"The embedding model needs {error.name}, which is not installed. "
                "In Signoff's folder, run: pip install '.[local]'"
            ) from error

        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        # Each call runs on its caller's thread, so there is no pool to spin or to crowd out the event loop.
        options.intra_op_num_threads = 1
        tokenizers.set_max_threads(1)
        try:
            settings = tokenizers.Tokenizer.from_file(tokenizer)
            settings.truncation = tokenizers.Truncation(MAX_TOKENS)
            settings.padding = tokenizers.Padding()
            self._tokenizer = settings.compile()
            self._session = onnxruntime.InferenceSession(str(weights), options, providers=["CPUExecutionProvider"])
            self._width = self._embed_batch(["A model that loads may still not run."]).shape[1]
        except Exception as error:  # The two libraries' errors share no narrower base.
            raise SignoffError(
                f"The embedding model {model} can't be loaded: {error}. "
                f"Delete {tokenizer.parent} and download it again, or choose another model."
            ) from error
        self._scripts = _scripts_with_words(list(self._tokenizer.get_vocab()))

    def embed(self, texts: Sequence[str]) -> NDArray[np.float32]:
        """Return a unit vector for each text, one per row. Only the start of a long text counts."""
        import numpy as np

        vectors = np.empty((len(texts), self._width), dtype=np.float32)
        # Texts of like length share a batch, so little of it is padding.
        by_length = sorted(range(len(texts)), key=lambda row: len(texts[row]))
        for start in range(0, len(texts), BATCH_SIZE):
            rows = by_length[start : start + BATCH_SIZE]
            vectors[rows] = self._embed_batch([texts[row] for row in rows])
        return vectors

    def can_read(self, text: str) -> bool:
        """Tell whether the model knows the text's script. To one that doesn't, all such texts look alike."""
        known = [_script(letter) in self._scripts for letter in _start_of(text) if letter.isalpha()]
        return sum(known) > 0.9 * len(known)

    def _embed_batch(self, texts: list[str]) -> NDArray[np.float32]:
        import numpy as np

        encoded = self._tokenizer.encode_batch([_start_of(text) for text in texts])
        ids = np.array([text.ids for text in encoded], dtype=np.int64)
        mask = np.array([text.attention_mask for text in encoded], dtype=np.int64)
        inputs = {"input_ids": ids, "attention_mask": mask, "token_type_ids": np.zeros_like(ids)}
        states = self._session.run(None, {taken.name: inputs[taken.name] for taken in self._session.get_inputs()})[0]
        sums = np.einsum("btw,bt->bw", states, mask.astype(np.float32))
        return np.asarray(sums / np.linalg.norm(sums, axis=1, keepdims=True), dtype=np.float32)


def _start_of(text: str) -> str:
    # JSON can carry half of a surrogate pair, which the tokenizer refuses.
    return unicodedata.normalize("NFKC", text[:MAX_CHARACTERS]).encode(errors="ignore").decode()


def _script(letter: str) -> str:
    return unicodedata.name(letter, "").partition(" ")[0]


def _scripts_with_words(vocabulary: list[str]) -> set[str]:
    words = Counter(_script(token[-1]) for token in vocabulary if len(token) > 1 and token[-2:].isalpha())
    return {script for script, count in words.items() if count >= WORDS_TO_READ_A_SCRIPT}


def _model_files(model: str) -> tuple[Path, Path]:
    folder = Path(model).expanduser()
    if not folder.is_dir():
        return _from_hub(model)
    if missing := [name for name in (TOKENIZER, WEIGHTS) if not (folder / name).is_file()]:
        raise SignoffError(
            f"The embedding model's folder {folder} has no {' and no '.join(missing)}. Signoff runs a model's ONNX "
            "export, not its PyTorch or safetensors weights. For a folder that works, run: "
            f"hf download Xenova/all-MiniLM-L6-v2 {TOKENIZER} {WEIGHTS} --local-dir FOLDER"
        )
    return folder / TOKENIZER, folder / WEIGHTS


def _from_hub(model: str) -> tuple[Path, Path]:
    from huggingface_hub import hf_hub_download

    names = [model, ONNX_COPIES[model]] if model in ONNX_COPIES else [model]
    # What is on disk comes first, so only the first start needs the network.
    for cached, name in product((True, False), names):
        try:
            weights = hf_hub_download(name, WEIGHTS, local_files_only=cached)
            return Path(hf_hub_download(name, TOKENIZER, local_files_only=cached)), Path(weights)
        except Exception as error:  # It may come from the disk, the HTTP client or the hub.
            failure = error
    raise SignoffError(
        f"The embedding model {model} is not a folder, and its {WEIGHTS} and {TOKENIZER} could not be downloaded "
        f"from Hugging Face ({type(failure).__name__}). "
        "Check the name and the network, or name a folder that holds those two files."
    ) from failure
