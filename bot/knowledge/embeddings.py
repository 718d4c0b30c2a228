"""Texts as vectors, from a small model that runs in this process. It needs the `local` extra."""

from __future__ import annotations

import hashlib
import os
import unicodedata
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import TYPE_CHECKING

from bot.base.errors import SignoffError
from bot.knowledge import model_files
from bot.knowledge.model_files import CONFIG, EXPORT, TOKENIZER, WEIGHTS, Files

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray
    from onnxruntime import InferenceSession
    from tokenizers import Encoding

DEFAULT_MODEL = "sentence-transformers/all-MiniLM-L6-v2"
MULTILINGUAL_MODEL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
# Raise this with any change, here or in `meaning_index.embed`, that gives a passage another vector.
VECTORS_VERSION = 1

MAX_TOKENS = 256
MAX_CHARACTERS = 16 * MAX_TOKENS
BATCH_SIZE = 8
# English vocabularies hold the single letters of many scripts, and a few of their endings.
WORDS_TO_READ_A_SCRIPT = 200


@dataclass(frozen=True)
class Reading:
    """The unit vector of a text, and that of each of its tokens in its context. A token is a word or part of one."""

    vector: NDArray[np.float32]
    tokens: list[str]
    token_vectors: NDArray[np.float32]


def download(model: str) -> None:
    """Fetch the model's files unless they are on disk, or raise a `SignoffError` that says what to do."""
    with _needing_the_extra():
        model_files.find(model)


class Embedder:
    """A mean-pooled sentence model, by its hub name or folder. Every call blocks, and threads may share one."""

    def __init__(self, model: str) -> None:
        # Or the import alone leaves a session's id in the temporary folder.
        os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
        with _needing_the_extra():
            import onnxruntime
            import tokenizers

            files = model_files.find(model)

        onnxruntime.disable_telemetry_events()
        tokenizers.set_max_threads(1)
        try:
            settings = tokenizers.Tokenizer.from_file(files[TOKENIZER])
            settings.truncation = tokenizers.Truncation(MAX_TOKENS)
            settings.padding = tokenizers.Padding()
            self._tokenizer = settings.compile()
            self._session = _session(files)
            self._width = self._embed_batch(["A model that loads may still not run."]).shape[1]
            # It changes whenever the vectors would, even if a folder's files are replaced.
            self.name = f"{model}@{_fingerprint(files)}"
        except Exception as error:  # The two libraries' errors share no narrower base.
            raise SignoffError(
                f"The embedding model {model} can't be loaded: {error}. "
                f"Delete {files[TOKENIZER].parent} and download it again, or choose another model."
            ) from error
        self._tokens = {number: token for token, number in self._tokenizer.get_vocab().items()}
        self._scripts = _scripts_with_words(list(self._tokens.values()))
        self.is_multilingual = len(self._scripts) > 1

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

    def read(self, text: str) -> Reading:
        """Embed one text, and keep its tokens."""
        encoded = self._tokenizer.encode(_start_of(text))
        states = self._states([encoded])[0]
        # The first and last tokens only mark the text's ends.
        tokens = ["", *(self._tokens[number] for number in encoded.ids[1:-1]), ""]
        return Reading(unit(states.sum(axis=0)), tokens, unit(states))

    def can_read(self, text: str) -> bool:
        """Tell whether the model knows the text's script. To one that doesn't, all such texts look alike."""
        known = [_script(letter) in self._scripts for letter in _start_of(text) if letter.isalpha()]
        return sum(known) > 0.9 * len(known)

    def _embed_batch(self, texts: list[str]) -> NDArray[np.float32]:
        return unit(self._states(self._tokenizer.encode_batch([_start_of(text) for text in texts])).sum(axis=1))

    def _states(self, encoded: list[Encoding]) -> NDArray[np.float32]:
        """Return a vector for each token of each text, and zeros for the padding."""
        import numpy as np

        ids = np.array([text.ids for text in encoded], dtype=np.int64)
        mask = np.array([text.attention_mask for text in encoded], dtype=np.int64)
        inputs = {"input_ids": ids, "attention_mask": mask, "token_type_ids": np.zeros_like(ids)}
        states = self._session.run(None, {taken.name: inputs[taken.name] for taken in self._session.get_inputs()})[0]
        return np.asarray(states * mask[:, :, None].astype(np.float32), dtype=np.float32)


def unit(vectors: NDArray[np.float32]) -> NDArray[np.float32]:
    import numpy as np

    return np.asarray(vectors / np.linalg.norm(vectors, axis=-1, keepdims=True), dtype=np.float32)


@contextmanager
def _needing_the_extra() -> Iterator[None]:
    try:
        yield
    except ImportError as error:
        raise SignoffError(
            f"The embedding model needs {error.name}, which is not installed. "
            "In Signoff's folder, run: pip install '.[local]'"
        ) from error


def _session(files: Files) -> InferenceSession:
    import onnxruntime

    from bot.knowledge import bert

    options = onnxruntime.SessionOptions()
    # Each call runs on its caller's thread, so there is no pool to spin or to crowd out the event loop.
    options.intra_op_num_threads = 1
    if EXPORT in files:
        return onnxruntime.InferenceSession(str(files[EXPORT]), options, providers=["CPUExecutionProvider"])
    return bert.session(files[CONFIG], files[WEIGHTS], options)


def _fingerprint(files: Files) -> str:
    digest = hashlib.sha256(f"{VECTORS_VERSION} {MAX_TOKENS}".encode())
    for path in files.values():
        with path.open("rb") as file:
            digest.update(hashlib.file_digest(file, "sha256").digest())
    return digest.hexdigest()[:16]


def _start_of(text: str) -> str:
    # JSON can carry half of a surrogate pair, which the tokenizer refuses.
    return unicodedata.normalize("NFKC", text[:MAX_CHARACTERS]).encode(errors="ignore").decode()


def _script(letter: str) -> str:
    return unicodedata.name(letter, "").partition(" ")[0]


def _scripts_with_words(vocabulary: list[str]) -> set[str]:
    words = Counter(_script(token[-1]) for token in vocabulary if len(token) > 1 and token[-2:].isalpha())
    return {script for script, count in words.items() if count >= WORDS_TO_READ_A_SCRIPT}
