"""The conversations that `recall` gives beside its notes."""

from collections.abc import Sequence
from itertools import islice

from memfold.catalog.catalog import Searchable
from memfold.catalog.tables import Filter
from memfold.conversations.access import require_allowed
from memfold.conversations.archive import Archive, with_archive
from memfold.conversations.forgotten import Forgotten, sentences_of
from memfold.conversations.index import Said
from memfold.conversations.search import Found, search
from memfold.errors import MemfoldError
from memfold.notices import collecting_warnings, warn
from memfold.search.relevance import coverage, match_strength, specific_terms
from memfold.store.audience import is_for_a_model
from memfold.store.session import Call

_MAX_UNASKED = 3
# The share of a question's specific words that a conversation needs, to be added unasked.
_MIN_COVERAGE = 0.5
# The share of a sentence's specific words that a note needs, to be compared with it.
_NEAR, _NOTES_CHECKED = 0.33, 5


def find(call: Call, query: str, which: Filter, limit: int, *, everywhere: bool) -> list[Found]:
    """Search the conversations, since the caller asked to."""
    require_allowed(call)
    if everywhere and is_for_a_model():
        warn("this-project-only", "only this project's conversations were searched.")

    def work(archive: Archive) -> list[Found]:
        is_wide = everywhere and not is_for_a_model()
        selection = archive.of_all_projects() if is_wide else archive.of_project(call.session.project)
        if not selection.indexes:
            warn("no-conversations", f"no harness has a log of a conversation{' in this project' * (not is_wide)}.")
        with collecting_warnings() as warnings:
            found = search(selection, query, which, limit)
        for message in (message for message, code in warnings.items() if code == "spelling-changed"):
            warn("spelling-changed", message.replace("no note has", "no conversation has", 1))
        return found

    return with_archive(work)


def find_unasked(
    call: Call, query: str, which: Filter, notes_coverage: float, notes: Sequence[Searchable]
) -> list[Found]:
    """Return the few turns that answer a question better than the notes do. No fault here stops a recall."""

    def work(archive: Archive) -> list[Found]:
        selection = archive.of_project(call.session.project)
        with collecting_warnings():
            found = search(selection, query, which, 2 * _MAX_UNASKED)
        shares = ((each, coverage(query, each.terms)) for each in found)
        better = (each for each, share in shares if share >= _MIN_COVERAGE and share > notes_coverage)
        standing = (each for each in better if not _is_replaced(each, query, notes, archive.forgotten))
        return list(islice(standing, _MAX_UNASKED))

    try:
        return with_archive(work, waits=False)
    except (MemfoldError, OSError) as error:
        warn("conversations-skipped", f"past conversations were not searched: {error}")
        return []


def _is_replaced(found: Found, query: str, notes: Sequence[Searchable], forgotten: Forgotten) -> bool:
    sentence = max(sentences_of(found.turn.text) or [""], key=lambda each: match_strength(query, each))
    if forgotten.was_removed(found.turn.id, sentence):
        return True
    catalogs = [each for each in notes if each.tables.totals().notes and _may_have(each, found.turn, sentence)]
    if not catalogs:
        return False
    from memfold.conversations.notes import is_in_notes, is_source_of_retired_note

    return is_source_of_retired_note(catalogs, found.turn) or is_in_notes(catalogs, found.turn, sentence)


def _may_have(catalog: Searchable, turn: Said, sentence: str) -> bool:
    """Whether any note names the turn or is near the sentence. Few are, and the full comparison is slow to load."""
    terms, index = specific_terms(sentence), catalog.text_index
    if not terms or all(map(index.count, turn.id_terms)):
        return True
    nearest = catalog.tables.with_terms(index.search(terms, _NOTES_CHECKED, None, ()))
    return any(coverage(sentence, note) >= _NEAR for _, note in nearest)
