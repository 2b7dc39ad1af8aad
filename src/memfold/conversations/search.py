"""Finding the turns that best match a query."""

import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from datetime import UTC, datetime, timedelta
from functools import cache
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from memfold.catalog.catalog import Searchable
from memfold.catalog.tables import Filter, Terms
from memfold.conversations.archive import Selection
from memfold.conversations.index import ConversationIndex, Said
from memfold.markdown.dates import utc_stamp
from memfold.search import query as queries
from memfold.search.query import Query, spaced
from memfold.search.ranking import ranking
from memfold.search.scoring import Scored
from memfold.search.snippets import best_passage, mentions_of, snippet_of
from memfold.store.audience import is_for_a_model

_PASSAGE_WIDTH = 400
_LONGEST_ANSWER = timedelta(minutes=15)


class Found(NamedTuple):
    turn: Said
    project: Path
    snippet: str
    # The terms of the turn's segment.
    terms: Terms


def search(selection: Selection, text: str, which: Filter, limit: int) -> list[Found]:
    """Return the best turn of each of the best conversations. A model is not given the exchange that it is in."""
    if not selection.indexes:
        return []
    catalog = searchable(selection.indexes)
    query = queries.parse(text, catalog.text_index)
    is_left_out = _current_exchange(selection) if is_for_a_model() else lambda turn: False
    found = best_turns(selection, ranking(catalog, query, which), query, is_left_out)
    return list(islice(found, min(limit, sys.maxsize)))


def _current_exchange(selection: Selection) -> Callable[[Said], bool]:
    """Return a test for the prompt that a model is answering, and its replies so far.

    MCP does not say which conversation a call is from, so that is taken to be the latest prompt, if it is recent.
    """
    since = utc_stamp(datetime.now(UTC) - _LONGEST_ANSWER)

    @cache
    def latest() -> Said | None:
        prompts = (turn for index in selection.indexes for turn in index.prompts_since(since))
        return max(prompts, key=lambda turn: (turn.time, turn.number), default=None)

    def is_current(turn: Said) -> bool:
        if turn.time < since or not (prompt := latest()):
            return False
        return (turn.file, turn.conversation) == (prompt.file, prompt.conversation) and turn.number >= prompt.number

    return is_current


def searchable(indexes: Sequence[ConversationIndex]) -> Searchable:
    if len(indexes) == 1:
        return indexes[0]
    from memfold.catalog.joint import JointCatalog

    return JointCatalog(indexes)


def best_turns(
    selection: Selection, ranked: Iterable[Scored], query: Query, is_left_out: Callable[[Said], bool]
) -> Iterator[Found]:
    indexes = {index.key: index for index in selection.indexes}
    seen: set[object] = set()
    for hit in ranked:
        index = indexes[hit.row.store]
        turns = index.turns_in_segment(hit.row.key)
        if not turns or (index.key, turns[0].conversation) in seen:
            continue
        project = selection.project_of(index, turns[0])
        candidates = [(turn, terms) for turn, terms in _with_terms(turns, hit.terms) if not is_left_out(turn)]
        segment = hit.terms
        if len(candidates) < len(turns):
            segment = Terms("", "", "\n".join(terms.body for _, terms in candidates), "")
            if not mentions_of(segment.body, query.weights)[0]:
                continue
        if not project:
            continue
        turn, terms = max(candidates, key=lambda each: _weight(query, *each))
        if turn.id not in seen:  # a fork may have been started in another folder
            seen |= {turn.id, (index.key, turn.conversation)}
            yield Found(turn, project, snippet_of(turn.text, hit.row, terms, query.weights)[0], segment)


def _with_terms(turns: Sequence[Said], segment: Terms) -> Iterator[tuple[Said, Terms]]:
    """Give each turn its part of the segment's terms, which keep the line breaks of the text."""
    lines = iter(segment.body.split("\n"))
    for turn in turns:
        yield turn, Terms("", "", "\n".join(islice(lines, turn.text.count("\n") + 1)), "")


def _weight(query: Query, turn: Said, terms: Terms) -> tuple[bool, float, bool]:
    """Return a key that is highest for the best turn. Of two that match equally, an answer beats a question."""
    has_phrases = all(phrase in spaced(turn.text) for phrase in query.phrases)
    passage = best_passage(mentions_of(terms.body, query.weights)[0], query.weights, _PASSAGE_WIDTH)
    return has_phrases, round(passage.weight, 6), not turn.text.endswith(("?", "？"))
