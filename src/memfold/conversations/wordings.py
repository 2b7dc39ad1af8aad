"""Finding the other words in which the person said what a note says."""

import sqlite3
from contextlib import closing, suppress
from typing import NamedTuple

from memfold.catalog.tables import Terms
from memfold.catalog.terms import analyse
from memfold.conversations import settings
from memfold.conversations.forgotten import sentences_of
from memfold.conversations.index import ConversationIndex, Said
from memfold.conversations.notes import is_about
from memfold.conversations.replies import distinctive_sentences, repeats
from memfold.conversations.statements import gist
from memfold.conversations.suggestions import Statement, relation_of, statements_in
from memfold.search.relevance import specific_terms

# These keep the work small, however long the note is and however much has been said.
_MAX_SENTENCES, _MAX_SEGMENTS = 10, 20
# The share of a purged sentence's specific words that any turn needs, to be erased with it.
_REWORDED = 0.8


class Wordings(NamedTuple):
    # The statements that a note repeats, or was made from.
    statements: list[Statement]
    # The turns, by anyone, that are about its subject.
    turns: list[Said]


def wordings_of(note: str) -> Wordings:
    """Find what a note says in the indexed conversations."""
    found = Wordings([], [])
    for file in settings.existing_index_files():
        with suppress(sqlite3.DatabaseError), closing(ConversationIndex(file)) as index:  # a search will rebuild it
            sources = {turn for id in settings.turn_ids_in(note) if (turn := index.turn(id))}
            turns = _turns_about(note, sources, index)
            found.statements.extend(_statements_in_note(note, sources, turns))
            found.turns.extend(turns)
    return found


def rewordings_among(turns: list[Said], note: str) -> list[Said]:
    """Return the turns that have nearly all the words of one of a note's sentences."""
    sentences = distinctive_sentences(note)
    return [turn for turn in turns if repeats(turn.text, sentences, _REWORDED)]


def _first_sentences(note: str) -> list[str]:
    return list(dict.fromkeys(sentences_of(note)))[:_MAX_SENTENCES]


def _turns_about(note: str, sources: set[Said], index: ConversationIndex) -> set[Said]:
    terms = specific_terms(" ".join([*_first_sentences(note), *(turn.text[:1000] for turn in sources)]))
    segments = index.text_index.search(terms, _MAX_SEGMENTS, None, ()) if terms else []
    return sources.union(*map(index.turns_in_segment, segments))


def _statements_in_note(note: str, sources: set[Said], turns: set[Said]) -> list[Statement]:
    sentences = _first_sentences(note)

    def is_held(turn: Said, text: str) -> bool:
        if turn in sources and is_about(gist(text) or text, turn, Terms("", "", analyse(note), "")):
            return True
        return any(relation_of(text, sentence) == "repeat" for sentence in sentences)

    statements = statements_in(turn for turn in turns if turn.role == "user")
    return [each for each in statements if any(is_held(*wording) for wording in each.wordings)]
