"""The conversations that `recall` gives beside its notes, and that `show` opens."""

import os
from collections.abc import Sequence
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from memfold.catalog.catalog import Searchable
from memfold.catalog.tables import Filter
from memfold.conversations.access import require_allowed
from memfold.conversations.archive import Archive, with_archive
from memfold.conversations.forgotten import Forgotten, sentences_of
from memfold.conversations.index import Said
from memfold.conversations.logs import Conversation
from memfold.conversations.readers import readers
from memfold.conversations.search import Found, search
from memfold.errors import MemfoldError
from memfold.markdown.text import shorten
from memfold.notices import collecting_warnings, warn
from memfold.search.relevance import coverage, match_strength, specific_terms
from memfold.store.audience import is_for_a_model
from memfold.store.session import Call

_MAX_UNASKED = 3
# The share of a question's specific words that a conversation needs, to be added unasked.
_MIN_COVERAGE = 0.5
# The share of a sentence's specific words that a note needs, to be compared with it.
_NEAR, _NOTES_CHECKED = 0.33, 5
# How many of the person's turns are shown on each side of the one that was found, with the replies.
_TURNS_AROUND, _MAX_LINES = 1, 200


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


class Transcript(NamedTuple):
    """A conversation as text. `around` are the lines of the exchange that holds `turn`, counted from 0."""

    turn: Said
    project: Path
    lines: list[str]
    around: range
    title: str
    resume: str


def find_turn(call: Call, id: str) -> tuple[Said, Path, list[Said]]:
    """Return a turn that this caller may read, its project, and all the turns of its conversation."""
    require_allowed(call)

    def work(archive: Archive) -> tuple[Said, Path, list[Said]] | None:
        for is_wide in (False,) if is_for_a_model() else (False, True):
            selection = archive.of_all_projects() if is_wide else archive.of_project(call.session.project)
            for index in selection.indexes:
                if (turn := index.turn(id)) and (project := selection.project_of(index, turn)):
                    return turn, project, index.turns_of(turn.conversation)
        return None

    if not (found := with_archive(work)):
        problem = f"no conversation here has the turn `{id[:80]}`. It may be deleted, forgotten or another project's"
        raise MemfoldError("not-found", f"{problem}. Search again with `memfold recall --conversations`.")
    return found


def transcript_of(call: Call, id: str) -> Transcript:
    import shlex

    found, project, turns = find_turn(call, id)
    lines: list[str] = []
    starts = []
    for turn in turns:
        starts.append(len(lines))
        lines += [f"## {turn.role}, {turn.time}", "", *turn.text.split("\n"), ""]
    at = turns.index(found)
    prompts = [place for place, turn in enumerate(turns) if turn.role == "user"]
    earlier, later = [0, *(each for each in prompts if each <= at)], [each for each in prompts if each > at]
    first = starts[earlier[max(len(earlier) - 1 - _TURNS_AROUND, 0)]]
    end = starts[later[_TURNS_AROUND]] if later[_TURNS_AROUND:] else len(lines)
    if end - first > _MAX_LINES:
        first = max(first, starts[at] - _MAX_LINES // 4)
        end = min(end, max(first + _MAX_LINES, starts[at] + found.text.count("\n") + 3))
    conversation = Conversation(found.conversation_id, found.folder, found.started, resume_id=found.resume_id)
    folder = found.folder if os.path.isdir(found.folder) else str(project)
    resume = f"cd {shlex.quote(folder)} && {shlex.join(readers()[found.harness].resume_command(conversation))}"
    title = shorten(turns[prompts[0] if prompts else 0].text, 80)
    return Transcript(found, project, lines, range(first, end), title, resume)
