"""Tell whether a model is on this machine. Every search asks, so this imports nothing heavy and never downloads."""

import os
from importlib.util import find_spec
from pathlib import Path

from memfold.storage.settings import user_settings

EMBEDDER = "Xenova/all-MiniLM-L6-v2"
RERANKER = "cross-encoder/ms-marco-MiniLM-L6-v2"

TOKENIZER_FILE = "tokenizer.json"
# In order of preference: the smallest and fastest first.
WEIGHT_FILES = ("onnx/model_quantized.onnx", "onnx/model.onnx", "model.onnx", "model.safetensors")


def has_extra() -> bool:
    return all(map(find_spec, ("numpy", "onnxruntime", "tokenizers")))


def embedder_name() -> str:
    return user_settings().model or EMBEDDER


def folder_of(name: str) -> Path | None:
    """Return the folder with a model's files. `name` is that folder, or the model's name on Hugging Face."""
    folder = os.path.expanduser(name) if is_a_path(name) else _snapshot_of(name)
    return Path(folder) if folder and weights_in(folder) and os.path.isfile(f"{folder}/{TOKENIZER_FILE}") else None


def weights_in(folder: str | Path) -> str:
    """Return the path of a model's weights, or an empty string."""
    return next(filter(os.path.isfile, (f"{folder}/{file}" for file in WEIGHT_FILES)), "")


def is_a_path(name: str) -> bool:
    """The current folder may be someone else's repository, which must not replace a model by using its name."""
    if name.startswith((".", "~")) or os.path.isabs(name):
        return True
    return name not in (EMBEDDER, RERANKER) and os.path.isdir(name) and not _snapshot_of(name)


def _snapshot_of(name: str) -> str:
    """Look in Hugging Face's cache by its documented layout, since its client takes ten searches' time to import."""
    home = os.environ.get("HF_HOME") or f"{os.environ.get('XDG_CACHE_HOME') or '~/.cache'}/huggingface"
    cache = os.path.expanduser(os.environ.get("HF_HUB_CACHE") or f"{home}/hub")
    model = f"{cache}/models--{name.replace('/', '--')}"
    try:
        with open(f"{model}/refs/main", encoding="ascii") as revision:
            return f"{model}/snapshots/{revision.read().strip()}"
    except (OSError, ValueError):
        return ""


def present_embedder() -> str | None:
    """Return the name of the model to use unasked, if it and the extra are here and the user has not turned it off."""
    settings = user_settings()
    name = settings.model or EMBEDDER
    return name if settings.semantic and folder_of(name) and has_extra() else None
