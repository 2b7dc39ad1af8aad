"""Compute the scores that `--semantic` and `--rerank` add to a ranking."""

import math
from collections.abc import Sequence
from heapq import merge
from itertools import filterfalse
from weakref import WeakKeyDictionary

from memfold.catalog.catalog import Catalog, Searchable
from memfold.catalog.terms import terms_of, words
from memfold.catalog.text_index import TextReader
from memfold.notices import warn
from memfold.search.meaning import model as models
from memfold.search.meaning.presence import EMBEDDER, RERANKER
from memfold.search.meaning.vectors import Vectors
from memfold.search.query import Query, is_stop_word
from memfold.search.ranking import Scored, SemanticScores, best_first

# A note with none of the question's words needs this similarity. Unrelated text seldom reaches it.
_MIN_SIMILARITY = 0.3
# What the reranker's top score is worth, as a multiple of the best score so far.
_RERANK = 1.0
# A name is common if the notes that contain it exceed both this share and this number.
_COMMON_SHARE, _COMMON_COUNT = 0.3, 4

_snapshots: WeakKeyDictionary[Catalog, tuple[object, Vectors]] = WeakKeyDictionary()


def semantic_scores(catalog: Searchable, query: Query, model_name: str | None) -> SemanticScores | None:
    """Return each note's similarity to the query, or None if the model cannot read the query."""
    model = models.load(model_name or EMBEDDER)
    if not _check_script(model, query):
        return None
    variants = {query.text, _without_common_names(query.text, catalog.text_index) or query.text}
    vector = sum(map(model.embed, variants)) / len(variants)
    found = [_vectors_of(part, model).nearest(vector) for part in catalog.parts]
    similarities = dict(merge(*(each.items() for each, _ in found), key=lambda item: -item[1]))
    lines = {key: line for _, each in found for key, line in each.items()}
    # Even nonsense is similar to something, so meaning alone makes a hit only if the model knows half of the words.
    content_words = [word for word in words(query.text) if not is_stop_word(word)]
    makes_sense = sum(map(model.knows, content_words)) * 2 >= len(content_words) > 0
    return SemanticScores(similarities, lines, _MIN_SIMILARITY if makes_sense else math.inf)


def _vectors_of(catalog: Catalog, model: models.Model) -> Vectors:
    state = (model.name, catalog.state)
    if catalog not in _snapshots or _snapshots[catalog][0] != state:
        _snapshots[catalog] = state, Vectors(catalog, model)
    return _snapshots[catalog][1]


def _without_common_names(question: str, index: TextReader) -> str:
    """Remove the names that many notes contain. A model gives names much weight, but these do not tell notes apart."""
    limit = max(_COMMON_SHARE * index.size(), _COMMON_COUNT)

    def is_common_name(chunk: str) -> bool:
        terms = [term for term, word in terms_of(chunk) if not is_stop_word(word or term)] if chunk[0].isupper() else []
        return bool(terms) and all(index.count(term) > limit for term in terms)

    return " ".join(filterfalse(is_common_name, question.split()))


def rerank_hits(query: Query, ranked: list[Scored], passages: Sequence[str], model_name: str | None) -> list[Scored]:
    """Reorder the first hits with a cross-encoder, which reads the query with each of their `passages`.

    The hits that have no passage gain nothing, so they stay below the others.
    """
    model = models.load(model_name or RERANKER)
    if not ranked or not _check_script(model, query):
        return ranked
    relevance = [model.relevance(query.text, passage) for passage in passages]
    low, spread = min(relevance), max(max(relevance) - min(relevance), 1)
    best = max(hit.score - hit.parts.get("exact", 0) for hit in ranked)
    for hit, each in zip(ranked, relevance, strict=False):
        hit.parts["rerank"] = _RERANK * best * (each - low) / spread
    return best_first(ranked)


def _check_script(model: models.Model, query: Query) -> bool:
    if not (can_read := model.can_read(query.text)):
        warn(
            "not-reranked",
            f"the model `{model.name}` was not used, because it cannot read the script that the query is written in."
            " Set a multilingual model in config.toml.",
        )
    return can_read
