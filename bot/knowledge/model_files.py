"""Finding an embedding model's files, in a folder or on Hugging Face."""

import sys
from collections.abc import Callable
from pathlib import Path

import structlog

from bot.base.errors import SignoffError

log = structlog.get_logger()

TOKENIZER = "tokenizer.json"
EXPORT = "onnx/model.onnx"
CONFIG = "config.json"
WEIGHTS = "model.safetensors"
# Either will do. An export may be of any architecture, but not every publisher or mirror has one.
EXPORTED, PUBLISHED = (TOKENIZER, EXPORT), (TOKENIZER, CONFIG, WEIGHTS)
NEEDED = f"{TOKENIZER} and either {EXPORT}, or {CONFIG} and {WEIGHTS}"
SECONDS_TO_REACH_THE_HUB = 5

Files = dict[str, Path]


def find(model: str) -> Files:
    """Return the path of each file by its name. What is on disk comes first, so only one start needs the network."""
    folder = Path(model).expanduser()
    if folder.is_dir():
        if files := _complete(lambda name: folder / name):
            return files
        raise SignoffError(
            f"The embedding model's folder {folder} needs {NEEDED}. To fill it, run: "
            f"hf download MODEL {' '.join(PUBLISHED)} --local-dir {folder}"
        )

    from huggingface_hub import try_to_load_from_cache

    try:
        return _complete(lambda name: try_to_load_from_cache(model, name)) or _download(model)
    except Exception as error:  # It may come from the disk, the HTTP client or the hub.
        raise SignoffError(
            f"The embedding model {model} is not a folder, and could not be downloaded from Hugging Face "
            f"({type(error).__name__}). Check the name and the network, or name a folder that holds {NEEDED}."
        ) from error


def _complete(place_of: Callable[[str], object]) -> Files | None:
    for names in (EXPORTED, PUBLISHED):
        files = {name: Path(place) for name in names if isinstance(place := place_of(name), str | Path)}
        if all(name in files and files[name].is_file() for name in names):
            return files
    return None


def _download(model: str) -> Files:
    from huggingface_hub import get_hf_file_metadata, hf_hub_download, hf_hub_url
    from huggingface_hub.errors import HfHubHTTPError

    # A download would go on trying for minutes to reach a hub that isn't there.
    get_hf_file_metadata(hf_hub_url(model, TOKENIZER), timeout=SECONDS_TO_REACH_THE_HUB)
    names: tuple[str, ...] = EXPORTED
    try:
        get_hf_file_metadata(hf_hub_url(model, EXPORT))
    except HfHubHTTPError:
        names = PUBLISHED
    # On a terminal, the hub's client draws a progress bar.
    if not sys.stderr.isatty():
        log.info("downloading_embedding_model", model=model)
    return {name: Path(hf_hub_download(model, name)) for name in names}
