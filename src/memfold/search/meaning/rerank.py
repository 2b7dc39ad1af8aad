"""Reorder the first hits with a cross-encoder, which reads the query and a hit's text together."""

from collections.abc import Sequence

from memfold.search.meaning.model import load
from memfold.search.meaning.policy import warn_of_script
from memfold.search.meaning.presence import RERANKER
from memfold.search.ranking import best_first
from memfold.search.scoring import Scored
from memfold.storage.settings import user_settings

# What the reranker's top score is worth, as a multiple of the best score so far.
_RERANK = 1.0


def reranked(question: str, hits: list[Scored], texts: Sequence[str]) -> list[Scored]:
    """Scores only rise, so these hits stay above the ones that follow them."""
    model = load(user_settings().rerank_model or RERANKER)
    if not hits:
        return hits
    if not model.can_read(question):
        warn_of_script(model.name)
        return hits
    relevance = [model.relevance(question, text) for text in texts]
    low, spread = min(relevance), max(max(relevance) - min(relevance), 1)
    best = max(hit.score - hit.parts.get("exact", 0) for hit in hits)
    for hit, each in zip(hits, relevance, strict=True):
        hit.parts["rerank"] = _RERANK * best * (each - low) / spread
    return best_first(hits)
