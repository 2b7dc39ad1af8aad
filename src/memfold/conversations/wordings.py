"""Finding the other words in which the person said what a note says."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, suppress

from memfold.catalog.tables import Terms
from memfold.catalog.terms import analyse
from memfold.conversations import settings
from memfold.conversations.forgotten import sentences_of
from memfold.conversations.index import ConversationIndex, Said
from memfold.conversations.notes import is_about
from memfold.conversations.statements import gist
from memfold.conversations.suggestions import relation_of, statements_in
from memfold.search.relevance import specific_terms

# These keep the work small, however long the note is and however much has been said.
_MOST_SENTENCES, _MOST_SEGMENTS = 10, 20


def wordings_of(note: str) -> set[str]:
    """Return every indexed wording of the statements that a note repeats, or was made from."""
    found: set[str] = set()
    for file in settings.existing_index_files():
        with suppress(sqlite3.DatabaseError), closing(ConversationIndex(file)) as index:  # a search will rebuild it
            found.update(_wordings_in(index, note))
    return found


def _wordings_in(index: ConversationIndex, note: str) -> Iterator[str]:
    sentences = list(dict.fromkeys(sentences_of(note)))[:_MOST_SENTENCES]
    sources = {turn for id in settings.turn_ids_in(note) if (turn := index.turn(id))}
    terms = specific_terms(" ".join([*sentences, *(turn.text[:1000] for turn in sources)]))
    segments = index.text_index.search(terms, _MOST_SEGMENTS, None, ()) if terms else []
    turns = sources.union(*map(index.turns_in_segment, segments))

    def is_held(turn: Said, text: str) -> bool:
        if turn in sources and is_about(gist(text) or text, turn, Terms("", "", analyse(note), "")):
            return True
        return any(relation_of(text, sentence) == "repeat" for sentence in sentences)

    for statement in statements_in(turn for turn in turns if turn.role == "user"):
        if any(is_held(*wording) for wording in statement.wordings):
            yield from (text for _, text in statement.wordings)
