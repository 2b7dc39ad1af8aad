"""Comparing something that was said with the notes, which always come first."""

from collections.abc import Sequence

from memfold.catalog.catalog import Searchable
from memfold.catalog.tables import Terms, local_day
from memfold.conversations.index import Said
from memfold.conversations.statements import gist, lasting_statements
from memfold.search.relevance import coverage, specific_terms
from memfold.search.repeats.comparison import is_stated_in
from memfold.search.repeats.similar import similar_facts

# A day before any note was superseded, so that retired notes count too.
_BEGINNING = "0001-01-01"
_CANDIDATES = 5
# A short note with this share of a statement's specific words is taken to be that statement, reworded.
_REWORDED, _SHORT_NOTE = 0.8, 1500
# A note with less of them is not compared sentence by sentence, which is slow.
_WORTH_COMPARING = 0.6


def is_in_notes(catalogs: Sequence[Searchable], turn: Said, statement: str) -> bool:
    """Whether a note was made from this statement, says the same, or has replaced it."""
    return any(_is_in_catalog(catalog, turn, gist(statement) or statement) for catalog in catalogs)


def is_source_of_retired_note(catalogs: Sequence[Searchable], turn: Said) -> bool:
    for catalog in catalogs:
        keys = catalog.text_index.search(turn.id_terms, _CANDIDATES, None, ())
        retired = (row for row, _ in catalog.tables.with_terms(keys) if row.retired or row.valid_until)
        if any(turn.id in (catalog.text_of(row) or "") for row in retired):
            return True
    return False


def _is_in_catalog(catalog: Searchable, turn: Said, statement: str) -> bool:
    day = local_day(turn.time)
    similar = similar_facts(catalog, statement, None, _BEGINNING, lambda row: True)
    # A statement that contradicts an older note is news.
    if any(each.kind != "update" or (each.row.date and each.row.day >= day) for each in similar):
        return True
    contradicted = {each.row.key for each in similar}
    terms = specific_terms(statement)
    for weights in filter(None, (turn.id_terms, terms)):
        keys = set(catalog.text_index.search(weights, _CANDIDATES, None, ())) - contradicted
        for row, note in catalog.tables.with_terms(keys):
            text = "" if row.reserved else catalog.text_of(row) or ""
            if turn.id in text and is_about(statement, turn, note):
                return True
            share = coverage(statement, note) if text else 0
            is_reworded = len(terms) > 1 and len(text) < _SHORT_NOTE and share >= _REWORDED
            if is_reworded or (share >= _WORTH_COMPARING and is_stated_in(statement, text)):
                return True
    return False


def is_about(statement: str, turn: Said, note: Terms) -> bool:
    """Whether a note that was made from this turn is about this statement, where the turn has several."""
    shares = {each: coverage(gist(each) or each, note) for each in lasting_statements(turn.text)}
    return not shares or coverage(statement, note) >= min(max(shares.values()), 0.5)
