"""What `--semantic` and `--rerank` add to a ranking."""

import math
from collections.abc import Sequence
from itertools import filterfalse
from weakref import WeakKeyDictionary

from memfold.catalog.catalog import Catalog
from memfold.catalog.terms import terms_of, words
from memfold.catalog.text_index import TextIndex
from memfold.notices import warn
from memfold.search.meaning import model as models
from memfold.search.meaning.vectors import Vectors
from memfold.search.query import Query, is_stop_word
from memfold.search.ranking import Scored, SemanticScores, best_first

# A note with none of the question's words needs this similarity. Unrelated text seldom reaches it.
_ENOUGH = 0.3
# Against the best score so far, how much the reranker's whole range is worth.
_RERANK = 1.0
# A name is common if more than this share of the notes have it, and more than this many.
_COMMON_SHARE, _COMMON_LEAST = 0.3, 4

_snapshots: WeakKeyDictionary[Catalog, tuple[object, Vectors]] = WeakKeyDictionary()


def semantic_scores(catalog: Catalog, query: Query, model_name: str | None) -> SemanticScores | None:
    model = models.load(model_name or models.EMBEDDER)
    if not _can_read(model, query):
        return None
    state = (model.name, catalog.state)
    if catalog not in _snapshots or _snapshots[catalog][0] != state:
        _snapshots[catalog] = state, Vectors(catalog, model)
    wordings = {query.text, _without_common_names(query.text, catalog.text_index) or query.text}
    similarities, lines = _snapshots[catalog][1].nearest(sum(map(model.embed, wordings)) / len(wordings))
    # A model places nonsense somewhere too, so it must know at least half of the words.
    asked = [word for word in words(query.text) if not is_stop_word(word)]
    makes_sense = sum(map(model.knows, asked)) * 2 >= len(asked) > 0
    return SemanticScores(similarities, lines, _ENOUGH if makes_sense else math.inf)


def _without_common_names(question: str, index: TextIndex) -> str:
    """A model makes much of a name, and cannot know that this one is all over the store and tells no note apart."""
    often = max(_COMMON_SHARE * index.size(), _COMMON_LEAST)

    def is_common_name(chunk: str) -> bool:
        terms = [term for term, word in terms_of(chunk) if not is_stop_word(word or term)] if chunk[0].isupper() else []
        return bool(terms) and all(index.count(term) > often for term in terms)

    return " ".join(filterfalse(is_common_name, question.split()))


def rerank_hits(query: Query, ranked: list[Scored], passages: Sequence[str], model_name: str | None) -> list[Scored]:
    """Have a cross-encoder read the question beside the first hits' `passages`. Later hits stay below them."""
    model = models.load(model_name or models.RERANKER)
    if not ranked or not _can_read(model, query):
        return ranked
    relevance = [model.relevance(query.text, passage) for passage in passages]
    low, spread = min(relevance), max(max(relevance) - min(relevance), 1)
    best = max(hit.score - hit.parts.get("exact", 0) for hit in ranked)
    for hit, each in zip(ranked, relevance, strict=False):
        hit.parts["rerank"] = _RERANK * best * (each - low) / spread
    return best_first(ranked)


def _can_read(model: models.Model, query: Query) -> bool:
    if not (can_read := model.can_read(query.text)):
        warn(
            "not-reranked",
            f"{model.name} cannot read this query's script and was not used. Set a multilingual model in config.toml.",
        )
    return can_read
