"""Decide whether a search uses the model. Nothing heavy is imported until it does."""

import sys
from collections import deque
from collections.abc import Mapping
from typing import TYPE_CHECKING

from memfold.catalog.catalog import Catalog, Searchable
from memfold.errors import MemfoldError, needing_extra
from memfold.notices import warn
from memfold.search.meaning.presence import EMBEDDER, embedder_name, folder_of, present_embedder
from memfold.storage.settings import user_settings

if TYPE_CHECKING:
    from memfold.search.meaning.model import Model
    from memfold.search.meaning.vector_cache import VectorCache
    from memfold.search.ranking import Meaning

_MODEL_MODULE = "memfold.search.meaning.model"
# The queries that were answered without loading the model. Their later pages must be ranked in the same way.
_answered_by_words: deque[str] = deque(maxlen=100)


class SemanticSearch:
    """The model and the stores that one search may use. It is false if there are none."""

    def __init__(self, catalog: Searchable, settings: Mapping[int, bool | None], asked: bool | None = None) -> None:
        """`settings` has each store's `semantic` setting, by its key, and `asked` is the command's flag."""
        self.catalog, self.is_asked = catalog, bool(asked)
        self._caches: dict[VectorCache, Catalog] = {}
        may_download = asked or (asked is None and True in settings.values() and user_settings().semantic)
        self._name = embedder_name() if may_download else present_embedder() if asked is None else None
        if self._name:
            from memfold.search.meaning.vector_cache import cache_of

            # A store with no files has no digest, and needs neither the model nor a folder for vectors.
            self._caches = {
                cache_of(part, store, self._name): part
                for part in catalog.parts
                for store in part.sources
                if asked or (settings.get(store) is not False and part.tables.store_state(store)[1])
            }

    def __bool__(self) -> bool:
        return bool(self._caches)

    def may_skip(self, question: str) -> bool:
        """Return whether to try the words first, since the model would have to be loaded."""
        if self.is_asked or (self._name and not folder_of(self._name)):  # a store's settings ask for a download
            return False
        return _MODEL_MODULE not in sys.modules or question in _answered_by_words

    def skip(self, question: str = "") -> None:
        """Leave the model unloaded, and have the vectors ready for a later search."""
        if question and question not in _answered_by_words:
            _answered_by_words.append(question)
        incomplete = [cache for cache, part in self._caches.items() if not cache.is_complete(part)]
        if incomplete and present_embedder():
            from memfold.search.meaning.background import embed_later

            embed_later(incomplete)

    def meaning_of(self, question: str) -> "Meaning | None":
        """Load the model and compare the question with the notes. Unless it was asked for, a failure only warns."""
        assert self._name
        # The default model is English. Asking it whether it can read a script would mean loading it.
        if self._name == EMBEDDER and not self.is_asked and not is_mostly_latin(question):
            return None
        try:
            with needing_extra("semantic"):
                from memfold.search.meaning import model, search
            loaded = model.load(self._name)
            if loaded.can_read(question):
                return search.meaning_of(question, self.catalog, self._caches, loaded, waits=self.is_asked)
        except (MemfoldError, ImportError) as error:
            if self.is_asked:
                raise
            warn("words-only", f"searched by words alone: {error}")
        if self.is_asked:
            warn_of_script(self._name)
        return None


def embedder() -> "Model | None":
    """Load the model to use unasked, if there is one."""
    if not (name := present_embedder()):
        return None
    try:
        with needing_extra("semantic"):
            from memfold.search.meaning.model import load
        return load(name)
    except (MemfoldError, ImportError) as error:
        warn("words-only", f"only words were compared: {error}")
        return None


def is_mostly_latin(text: str) -> bool:
    letters = [character for character in text if character.isalpha()]
    return sum(letter < "\u0250" for letter in letters) * 5 > len(letters) * 4


def warn_of_script(model_name: str) -> None:
    warn(
        "not-reranked",
        f"the model `{model_name}` was not used, because it cannot read the script that the query is written in."
        " Set a multilingual model in config.toml.",
    )
