"""Find, load and run a model, given its Hugging Face name or a folder with the same files."""

import json
import os
import zlib
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import lru_cache
from pathlib import Path

import numpy as np
from tokenizers import Tokenizer, Truncation

from memfold.errors import MemfoldError, needing_extra
from memfold.markdown.text import shorten
from memfold.search.meaning.bert import Array, Bert
from memfold.search.meaning.presence import TOKENIZER_FILE, WEIGHT_FILES, folder_of, is_a_path, weights_in

_MAX_TOKENS = 256
_POOLING_FILE = "1_Pooling/config.json"
_FINGERPRINT_SAMPLES, _SAMPLE_BYTES = 32, 1024


class Model:
    def __init__(self, name: str, folder: Path) -> None:
        self.name = name
        tokenizer = Tokenizer.from_file(folder / TOKENIZER_FILE)
        tokenizer.padding, tokenizer.truncation = None, Truncation(_MAX_TOKENS)
        self._tokenizer = tokenizer.compile()
        weights = Path(weights_in(folder))
        # Tells this model from another that had the same name, such as an earlier one in its folder.
        self.fingerprint = _fingerprint_of(weights)
        self._is_onnx = weights.suffix == ".onnx"
        self._network = _load_onnx(weights) if self._is_onnx else Bert(folder)
        pooling = json.loads((folder / _POOLING_FILE).read_bytes()) if (folder / _POOLING_FILE).is_file() else {}
        self._uses_cls_token = bool(pooling.get("pooling_mode_cls_token"))

    def _run(self, text: str, second: str | None = None) -> Array:
        # One text at a time: in a batch, an int8 model's output depends on the other texts.
        try:
            tokens = self._tokenizer.encode(text if second is None else (text, second))
            return self._network(np.array(tokens.ids), np.array(tokens.type_ids))
        except Exception as error:  # the tokenizer and the runtime each have errors of their own
            raise self._unfit(_cause_of(error)) from None

    def _unfit(self, cause: str) -> MemfoldError:
        advice = "Set `model` or `rerank_model` in config.toml to another."
        return MemfoldError("no-model", f"the model `{self.name}` cannot be used ({cause}). {advice}")

    def embed(self, text: str) -> Array:
        """Return the text's embedding, as a unit vector."""
        if (states := self._run(text)).ndim != 2:
            raise self._unfit("it gives no vector for each token")
        vector = states[0] if self._uses_cls_token else states.mean(0)
        return vector / np.linalg.norm(vector)

    def embed_all(self, texts: Sequence[str], threads: int | None = None) -> Iterator[Array]:
        workers = (threads or os.cpu_count()) if self._is_onnx else 1  # NumPy has threads of its own
        with ThreadPoolExecutor(workers) as pool:
            yield from pool.map(self.embed, texts)

    def relevance(self, question: str, passage: str) -> float:
        """Return a cross-encoder's score for how well the passage answers the question."""
        return float(self._run(question, passage).flat[0])

    def can_read(self, text: str) -> bool:
        """Return whether the model's vocabulary covers the script that `text` is written in."""
        if text.isascii():
            return bool(text)
        tokens = self._tokenizer.tokenize(text, add_special_tokens=False)
        return sum(token in ("[UNK]", "<unk>") for token in tokens) * 5 < len(tokens)

    def knows(self, word: str) -> bool:
        """Return whether this looks like a real word: one token or a few long ones. Nonsense gives many short ones."""
        pieces = len(self._tokenizer.encode(word, add_special_tokens=False).ids)
        return not word.isascii() or pieces == 1 or (word.isalpha() and len(word) >= 3.4 * pieces)


def _fingerprint_of(weights: Path) -> int:
    """Return a positive 31-bit checksum of samples of a file, which may be too large to read at each start."""
    checksum, size = 0, weights.stat().st_size
    with weights.open("rb", 0) as file:
        for sample in range(_FINGERPRINT_SAMPLES):
            file.seek(size * sample // _FINGERPRINT_SAMPLES)
            checksum = zlib.crc32(file.read(_SAMPLE_BYTES), checksum)
    return checksum >> 1 | 1


def _cause_of(error: Exception) -> str:
    return shorten(str(error).strip().partition("\n")[0], 200)


def _load_onnx(file: Path) -> Callable[[Array, Array], Array]:
    # Otherwise the runtime makes an id for this machine as it is imported, and reports each use to Microsoft.
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    import onnxruntime

    onnxruntime.disable_telemetry_events()  # for older versions, and for a program that has imported it already
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads, options.log_severity_level = 1, 3
    session = onnxruntime.InferenceSession(str(file), options, providers=["CPUExecutionProvider"])
    wanted = [each.name for each in session.get_inputs()]

    def run(ids: Array, types: Array) -> Array:
        inputs = {"input_ids": ids, "token_type_ids": types, "attention_mask": np.ones_like(ids)}
        return session.run(None, {name: inputs[name][None].astype(np.int64) for name in wanted})[0][0]

    return run


def load(name: str) -> Model:
    """Return a model, downloading it if need be. One that is loaded already is used until its weights change."""
    try:
        with needing_extra("semantic"):
            folder = folder_of(name) or _download(name)
            return _loaded(name, folder, os.stat(weights_in(folder)).st_mtime_ns)
    except MemfoldError:
        raise
    except Exception as error:  # the hub's client, the tokenizer and the runtime each have errors of their own
        cause = _cause_of(error) or "it has no ONNX or safetensors weights"
        raise MemfoldError(
            "no-model",
            f"the model `{name}` cannot be loaded ({cause}). Go online once to download it, or set"
            " `model` or `rerank_model` in config.toml to a folder that holds it.",
        ) from None


@lru_cache(maxsize=2)
def _loaded(name: str, folder: Path, modified: int) -> Model:
    return Model(name, folder)


def _download(name: str) -> Path:
    if is_a_path(name):
        raise FileNotFoundError(f"no such folder has {TOKENIZER_FILE} and weights")
    import huggingface_hub as hub

    available = hub.list_repo_files(name)
    weights = next(file for file in WEIGHT_FILES if file in available)
    for file in ("config.json", _POOLING_FILE, weights):
        if file in available:
            hub.hf_hub_download(name, file)
    return Path(hub.hf_hub_download(name, TOKENIZER_FILE)).parent  # last, since it marks the download as complete
