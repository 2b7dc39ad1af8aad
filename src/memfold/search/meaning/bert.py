"""A BERT forward pass over `model.safetensors`, for the many models that ship no ONNX file.

The alternative is PyTorch, which is fifty times the size of memfold with all its extras.
"""

import json
from pathlib import Path
from typing import Any

import numpy as np
from safetensors.numpy import load_file

Array = Any


class Bert:
    def __init__(self, folder: Path) -> None:
        config = json.loads((folder / "config.json").read_bytes())
        if config.get("model_type") != "bert" or config.get("hidden_act") != "gelu":
            raise ValueError("it is not a plain BERT model, and has no ONNX file")
        self._layers, self._heads = config["num_hidden_layers"], config["num_attention_heads"]
        self._epsilon = config["layer_norm_eps"]
        weights = load_file(folder / "model.safetensors")
        self._weights = {
            name.removeprefix("bert."): value.astype(np.float32, copy=False) for name, value in weights.items()
        }

    def __call__(self, ids: Array, types: Array) -> Array:
        """Return a vector for each token or, if the model has a classifier, its scores."""
        rows = {"word": ids, "token_type": types, "position": np.arange(len(ids))}
        states = sum(self._weights[f"embeddings.{name}_embeddings.weight"][row] for name, row in rows.items())
        states = self._normalise("embeddings", states)
        for number in range(self._layers):
            layer = f"encoder.layer.{number}"
            attended = self._linear(f"{layer}.attention.output.dense", self._attend(f"{layer}.attention.self", states))
            states = self._normalise(f"{layer}.attention.output", states + attended)
            inner = self._linear(f"{layer}.intermediate.dense", states)
            inner *= 0.5 + 0.5 * np.tanh(0.79788456 * inner * (1 + 0.044715 * inner * inner))  # GELU
            states = self._normalise(f"{layer}.output", states + self._linear(f"{layer}.output.dense", inner))
        if "classifier.weight" in self._weights:
            return self._linear("classifier", np.tanh(self._linear("pooler.dense", states[0])))
        return states

    def _linear(self, name: str, states: Array) -> Array:
        return states @ self._weights[f"{name}.weight"].T + self._weights[f"{name}.bias"]

    def _normalise(self, name: str, states: Array) -> Array:
        scaled = (states - states.mean(-1, keepdims=True)) / np.sqrt(states.var(-1, keepdims=True) + self._epsilon)
        return scaled * self._weights[f"{name}.LayerNorm.weight"] + self._weights[f"{name}.LayerNorm.bias"]

    def _attend(self, name: str, states: Array) -> Array:
        query, key, value = (
            self._linear(f"{name}.{part}", states).reshape(len(states), self._heads, -1).swapaxes(0, 1)
            for part in ("query", "key", "value")
        )
        scores = query @ key.swapaxes(1, 2) / query.shape[-1] ** 0.5
        attention = np.exp(scores - scores.max(-1, keepdims=True))
        return (attention / attention.sum(-1, keepdims=True) @ value).swapaxes(0, 1).reshape(states.shape)
