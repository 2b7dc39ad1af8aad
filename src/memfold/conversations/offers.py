"""The one thing that the person said earlier which the prompt hook may offer."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from memfold.catalog.catalog import Searchable
from memfold.conversations.archive import Archive, Selection
from memfold.conversations.forgotten import sentences_of
from memfold.conversations.index import Said
from memfold.conversations.logs import UnreadableLogError
from memfold.conversations.readers import readers
from memfold.conversations.search import searchable
from memfold.search.relevance import match_strength, relevant_notes, specific_terms
from memfold.storage.projects import Project

# The `match_strength` that a sentence needs with the prompt. A note needs about half as much.
_STRONG = 1.6
_MAX_SENTENCE_LENGTH = 400
# The share of a subject's terms that a later sentence needs, to count as being about it.
_SAME_SUBJECT = 0.6
# A sentence that tells something has a verb like these, or a reason. One that asks for work mostly has neither.
_TELLS = (
    r"(?i)\b(?:is|are|was|were|has|have|had|because|since|\w+ed|uses|runs|lives|needs|goes|chose|kept|went)\b|'s |'re "
    r"|[是在了]|因[为為]"
)


def strong_match(
    archive: Archive, project: Project, prompt: str, current: Sequence[str], notes: Sequence[Searchable], day: str
) -> tuple[Said, str] | None:
    """Return a turn of the person's and its sentence that is relevant to a prompt. The index is used as it is.

    `current` are the names that the harness gives the conversation that is going on.
    """
    selection = archive.of_project(project, refreshes=False)
    if not selection.indexes:
        return None
    indexes = {index.key: index for index in selection.indexes}
    asked, candidates = specific_terms(prompt[:3000]), []
    for hit in relevant_notes(prompt, searchable(selection.indexes), day, limit=10)[0]:
        index = indexes[hit.row.store]
        own = {number for name in filter(None, current) for number in index.conversation_and_originals(name)}
        for turn in index.turns_in_segment(hit.row.key):
            if turn.role == "user" and turn.conversation not in own and selection.project_of(index, turn):
                sentences = (each for each in sentences_of(turn.text[:3000]) if len(each) <= _MAX_SENTENCE_LENGTH)
                candidates += [(match_strength(prompt, each), turn.time, turn, each) for each in sentences]

    def is_informative(sentence: str) -> bool:
        """Whether a sentence adds to the prompt. Otherwise it is only the same request, made before."""
        return bool(specific_terms(sentence).keys() - asked.keys()) and _tells_something(sentence)

    for strength, _, turn, sentence in sorted(candidates, reverse=True):
        if strength < _STRONG:
            break
        subject = {term: weight for term, weight in specific_terms(sentence).items() if term in asked}
        is_latest = is_informative(sentence) and not any(map(is_informative, _said_later(selection, turn, subject)))
        if is_latest and _is_still_valid(archive, turn, sentence, notes):
            return turn, sentence
    return None


def _said_later(selection: Selection, turn: Said, subject: Mapping[str, float]) -> Iterator[str]:
    """Yield the person's later sentences that have most of a subject's terms, and so may correct the turn."""
    for index in selection.indexes:
        turns = (each for key in index.text_index.search(subject, 10, None, ()) for each in index.turns_in_segment(key))
        for later in (each for each in turns if each.role == "user" and each.time > turn.time):
            for sentence in sentences_of(later.text[:3000]):
                if len(subject.keys() & specific_terms(sentence)) >= max(_SAME_SUBJECT * len(subject), 2):
                    yield sentence


def _tells_something(sentence: str) -> bool:
    from memfold.conversations.statements import lasting_statements

    is_question = sentence.endswith(("?", "？")) or re.match(
        r"(?i)(?:wh\w+|how|is|are|do|does|did|can|could)\b", sentence
    )
    return bool(lasting_statements(sentence) or (re.search(_TELLS, sentence) and not is_question))


def _is_still_valid(archive: Archive, turn: Said, sentence: str, notes: Sequence[Searchable]) -> bool:
    """The index may be out of date, so check what may have happened since it was made."""
    from memfold.conversations.notes import is_in_notes
    from memfold.conversations.statements import gist
    from memfold.conversations.suggestions import replacement_key

    forgotten = archive.forgotten
    keys = sentence, gist(sentence), replacement_key(turn, sentence)
    is_forgotten = forgotten.covers(turn.id, turn.text) or any(map(forgotten.has, keys))
    if is_forgotten or forgotten.was_removed(turn.id, sentence):
        return False
    return _is_still_logged(turn) and not is_in_notes(notes, turn, sentence)


def _is_still_logged(turn: Said) -> bool:
    with suppress(UnreadableLogError, OSError):
        return any(
            each.id == turn.conversation_id for each in readers()[turn.harness].conversations_in(Path(turn.file))
        )
    return False
