"""Give a ranking each note's similarity to the query."""

import sqlite3
import time
from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import suppress
from itertools import filterfalse, islice
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from memfold.catalog.catalog import Catalog, Searchable
from memfold.catalog.terms import terms_of, words
from memfold.catalog.text_index import TextReader
from memfold.errors import MemfoldError
from memfold.notices import warn
from memfold.search.meaning.background import embed_later
from memfold.search.meaning.bert import Array
from memfold.search.meaning.embedding import Update
from memfold.search.meaning.model import Model
from memfold.search.meaning.vector_cache import DAMAGE, VectorCache
from memfold.search.meaning.vectors import Vectors
from memfold.search.query import is_stop_word
from memfold.search.scoring import Similarity
from memfold.storage.disk import LockedError

# A note with none of the question's words needs a chunk this similar. Unrelated text seldom has one.
_MIN_SIMILARITY = 0.25
# The signs only estimate a similarity, so this many notes are compared for each that is wanted.
_COMPARED_PER_HIT = 6
# A name is common if the notes that contain it exceed both this share and this number.
_COMMON_SHARE, _COMMON_COUNT = 0.3, 4
# A search embeds this much itself, so that a note that was just saved is found. It takes less than loading the model.
_QUICK_NOTES, _QUICK_CHUNKS = 8, 24
# While a store is being embedded, a running process looks for new vectors this often, in seconds.
_RELOAD_INTERVAL = 2


class _Loaded(NamedTuple):
    state: object
    time: float
    vectors: Vectors


_loaded: WeakKeyDictionary[Catalog, dict[int, _Loaded]] = WeakKeyDictionary()


class QueryMeaning:
    """Implements `ranking.Meaning`."""

    def __init__(self, question: Array, stores: Sequence[Vectors], *, makes_sense: bool) -> None:
        self._question, self._stores, self._makes_sense = question, list(stores), makes_sense
        self._compared: dict[int, Similarity] = {}
        keys, distances = zip(*(each.roughly_nearest(question) for each in stores), strict=True)
        self._in_order = np.concatenate(keys)[np.argsort(np.concatenate(distances), kind="stable")]

    def nearest(self, limit: int, accepts: Callable[[int], bool]) -> list[int]:
        if not self._makes_sense:
            return []
        found = self.similarities(list(islice(filter(accepts, map(int, self._in_order)), _COMPARED_PER_HIT * limit)))
        close = (key for key, each in found.items() if each.best >= _MIN_SIMILARITY)
        return sorted(close, key=lambda key: (-found[key].note, key))[:limit]

    def similarities(self, keys: Collection[int]) -> Mapping[int, Similarity]:
        if new := [key for key in keys if key not in self._compared]:
            for vectors in self._stores.copy():
                try:
                    self._compared |= vectors.compare(self._question, new)
                except DAMAGE as error:
                    _warn_of_damage(error)
                    self._stores.remove(vectors)
                    with suppress(LockedError, OSError):
                        vectors.cache.discard(wait=False)
        return {key: self._compared[key] for key in keys if key in self._compared}


def meaning_of(
    text: str, catalog: Searchable, caches: Mapping[VectorCache, Catalog], model: Model, *, waits: bool
) -> QueryMeaning:
    """Compare a question with the notes that have vectors. With `waits`, first embed all that have none."""
    stores = {cache: _vectors_of(cache, part, model, waits=waits) for cache, part in caches.items()}
    embed_later([cache for cache, vectors in stores.items() if vectors.missing])
    if missing := sum(vectors.missing for vectors in stores.values()):
        notes = "1 note is" if missing == 1 else f"{missing:,} notes are"
        warn("not-embedded", f"{notes} still being embedded, and can be found only by words until then.")
    variants = {text, _without_common_names(text, catalog.text_index) or text}
    question = np.mean([model.embed(variant) for variant in sorted(variants)], axis=0, dtype=np.float32)
    # Even nonsense is similar to something, so meaning alone makes a hit only if the model knows half of the words.
    content_words = [word for word in words(text) if not is_stop_word(word)]
    makes_sense = sum(map(model.knows, content_words)) * 2 >= len(content_words) > 0
    return QueryMeaning(question, list(stores.values()), makes_sense=makes_sense)


def _vectors_of(cache: VectorCache, catalog: Catalog, model: Model, *, waits: bool) -> Vectors:
    state = (model.fingerprint, catalog.state, cache.is_complete(catalog))
    known = _loaded.setdefault(catalog, {}).get(cache.store)
    is_recent = known and not waits and time.monotonic() - known.time < _RELOAD_INTERVAL
    if known and known.state == state and (is_recent or not known.vectors.missing):
        return known.vectors
    try:
        try:
            vectors = _load(cache, catalog, model, waits=waits)
        except sqlite3.OperationalError:
            raise
        except DAMAGE as error:
            _warn_of_damage(error)
            cache.discard(wait=waits)
            vectors = _load(cache, catalog, model, waits=waits)
    except (OSError, sqlite3.DatabaseError) as error:
        message = f"cannot store vectors in {cache.folder} ({error}). Check permissions and disk space."
        raise MemfoldError("catalog-failed", message) from None
    state = (model.fingerprint, catalog.state, cache.is_complete(catalog))
    _loaded[catalog][cache.store] = _Loaded(state, time.monotonic(), vectors)
    return vectors


def _load(cache: VectorCache, catalog: Catalog, model: Model, *, waits: bool) -> Vectors:
    if waits:
        Update(cache, model).run()
    elif not cache.is_complete(catalog):
        with suppress(LockedError):  # another process is embedding them
            update = Update(cache, model, waits=False)
            if len(update.stale) <= _QUICK_NOTES:
                update.run(most_chunks=_QUICK_CHUNKS)
    return Vectors(cache, catalog.tables, model.fingerprint)


def _warn_of_damage(error: Exception) -> None:
    warn("rebuilt", f"the stored vectors were damaged ({error}), so they are made again.")


def _without_common_names(question: str, index: TextReader) -> str:
    """Remove the names that many notes contain. A model gives names much weight, but these do not tell notes apart."""
    limit = max(_COMMON_SHARE * index.size(), _COMMON_COUNT)

    def is_common_name(chunk: str) -> bool:
        terms = [term for term, word in terms_of(chunk) if not is_stop_word(word or term)] if chunk[0].isupper() else []
        return bool(terms) and all(index.count(term) > limit for term in terms)

    return " ".join(filterfalse(is_common_name, question.split()))
