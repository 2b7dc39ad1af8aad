"""Forgetting a turn, and what forgetting a note does about the conversations in which it was said."""

from contextlib import suppress
from itertools import takewhile

from memfold.conversations import forgotten, logs_with_purged_text, settings
from memfold.conversations.access import may_add_unasked
from memfold.conversations.forgotten import MIN_WORDS_IN_A_RUN, sentences_of, words_of
from memfold.errors import MemfoldError
from memfold.notices import collecting_warnings, counted, some_of, warn, with_progress
from memfold.store.audience import is_for_a_model
from memfold.store.session import Call

_MAX_TEXTS_SOUGHT = 12
# In characters.
_MIN_LENGTH_SOUGHT = 8


def keep_from_returning(text: str, *, erases: bool) -> set[str]:
    """Record a note's text so that no conversation offers it again.

    With `erases`, it leaves the index at once, in other wordings too. Return the logs that have those wordings.
    """
    logs: set[str] = set()
    try:
        forgotten.record_note(text)
        if settings.existing_index_files():
            logs = _record_wordings(text, erases=erases)
    except (MemfoldError, OSError) as error:
        if erases or settings.is_announced():
            _warn_of_unrecorded(error)
    return logs


def keep_from_being_offered(texts: list[str]) -> None:
    """Record the notes that another machine has removed, so that no conversation here offers them unasked."""
    try:
        forgotten.record_removed_notes(texts)
    except (MemfoldError, OSError) as error:
        if settings.is_announced():
            _warn_of_unrecorded(error)


def _warn_of_unrecorded(error: Exception) -> None:
    warn("not-recorded", f"a past conversation may offer this text again, since it could not be recorded: {error}")


def index_latest_turns(call: Call) -> None:
    """What is purged was often said just now. If it cannot be indexed, its sentences are still recorded."""
    with suppress(MemfoldError, OSError), collecting_warnings():
        if may_add_unasked(call):
            from memfold.conversations.archive import with_archive

            with_archive(lambda archive: archive.of_project(call.session.project), waits=False)


def _record_wordings(text: str, *, erases: bool) -> set[str]:
    from memfold.conversations.archive import erase_forgotten
    from memfold.conversations.suggestions import replacement_key
    from memfold.conversations.wordings import rewordings_among, wordings_of

    statements, turns = wordings_of(text)
    for statement in statements:
        for _, wording in statement.wordings:
            forgotten.record_note(wording)
        forgotten.record_keys(replacement_key(*said) for each in statement.replaced for said in each.wordings)
    if not erases:
        return set()
    reworded = rewordings_among(turns, text)
    forgotten.record_keys(turn.id for turn in reworded)
    erase_forgotten()
    return {turn.file for turn in reworded}


def forget_turn(call: Call, id: str, *, dry_run: bool) -> str:
    """Erase a turn from the index for good, with its replies and the later turns that repeat it. Return its log."""
    from memfold.conversations.archive import erase_forgotten
    from memfold.conversations.repetitions import repetitions_of, sentences_with_values
    from memfold.conversations.transcript import find_turn

    turn, _, turns = find_turn(call, id)
    later = turns[turns.index(turn) + 1 :] if turn.role == "user" else []
    erased = {turn, *takewhile(lambda each: each.role != "user", later), *repetitions_of(turn, turns)}
    if not dry_run:
        forgotten.record_keys(each.id for each in erased)
        # Its other sentences may be ones that are said every day, so they are not barred from future conversations.
        forgotten.record_note("\n".join(sentences_with_values(turn.text)))
        erase_forgotten()
    logs = sorted({each.file for each in erased})
    if not dry_run:
        logs_with_purged_text.record(logs)
    warn("still-in-logs", f"this cannot be undone, and {_still_in(logs, names_them=not is_for_a_model())}")
    return turn.file


def warn_of_logs_holding(text: str, known: set[str], *, names_them: bool) -> None:
    """Say which harness logs still hold a purged note's secrets or sentences, in a turn or in a tool's output."""
    from memfold.conversations.raw_search import log_holds
    from memfold.conversations.readers import readers
    from memfold.secrets import secrets_in

    if settings.is_turned_off():
        return
    # The first line of a private key is the same in all of them.
    secrets = [max(text[each.start : each.end].splitlines(), key=len) for each in secrets_in(text)]
    sentences = [each.rstrip(".!?。") for each in sentences_of(text)]
    # A short sentence could be part of any other, so it is sought only if the note has nothing else.
    distinctive = [each for each in sentences if len(words_of(each)) >= MIN_WORDS_IN_A_RUN] or [
        each for each in sentences if len(each) >= _MIN_LENGTH_SOUGHT and not settings.turn_ids_in(each)
    ]
    sought = list(dict.fromkeys([*secrets, *sorted(distinctive, key=len, reverse=True)]))[:_MAX_TEXTS_SOUGHT]
    files = [path for reader in readers().values() for path, _ in reader.files()] if sought else []
    searched = with_progress("Searching conversation logs", files, len(files))
    if logs := sorted(known.union(path for path in searched if log_holds(path, sought))):
        logs_with_purged_text.record(logs)
        warn("still-in-logs", _still_in(logs, names_them=names_them))


def _still_in(logs: list[str], *, names_them: bool) -> str:
    problem = f"the text is still in {counted(len(logs), 'conversation log')}, which memfold never changes"
    named = f": {some_of(logs, 20)}" * names_them
    which = "those conversations in their" if logs[1:] else "that conversation in its"
    return f"{problem}{named}. Delete {which} harness."
