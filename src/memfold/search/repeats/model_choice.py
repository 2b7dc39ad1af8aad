"""Select the model for the commands that compare facts, by their `--semantic` argument."""

from collections.abc import Callable
from functools import cache
from typing import TYPE_CHECKING

from memfold.errors import needing_extra
from memfold.search.meaning.policy import embedder, is_mostly_latin
from memfold.search.meaning.presence import EMBEDDER, embedder_name

if TYPE_CHECKING:
    from memfold.search.meaning.model import Model

# Loads the embedding model, or gives None if only words are to be compared.
ModelLoader = Callable[[], "Model | None"]


def model_loader(semantic: bool | None, *settings: bool | None) -> ModelLoader | None:
    """With True, the model is loaded now, and downloaded if need be.

    With None, it is used if it is present, unless one of the stores' `semantic` settings is false.
    """
    if not semantic:
        return None if False in (semantic, *settings) else cache(embedder)
    with needing_extra("semantic"):
        from memfold.search.meaning.model import load
    model = load(embedder_name())
    return lambda: model


def is_worth_embedding(text: str) -> bool:
    """The default model is English, and asking it whether it can read a script would mean loading it."""
    return is_mostly_latin(text) or embedder_name() != EMBEDDER
