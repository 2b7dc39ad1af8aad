"""What forgetting a note does about the conversations in which it was said."""

from memfold.conversations import forgotten, settings
from memfold.conversations.forgotten import MIN_WORDS_IN_A_RUN, sentences_of, words_of
from memfold.errors import MemfoldError
from memfold.notices import counted, some_of, warn, with_progress

_MOST_TEXTS_SOUGHT = 12
# In characters.
_SHORTEST_TEXT_SOUGHT = 8


def keep_from_returning(text: str, *, erases: bool) -> None:
    """Record a note's text so that no conversation offers it again. With `erases`, it leaves the index at once."""
    try:
        forgotten.record_note(text)
        if not settings.existing_index_files():
            return
        from memfold.conversations.wordings import wordings_of

        for wording in wordings_of(text):
            forgotten.record_note(wording)
        if erases:
            from memfold.conversations.archive import erase_forgotten

            erase_forgotten()
    except (MemfoldError, OSError) as error:
        if erases or settings.is_announced():
            warn(
                "not-recorded",
                f"a past conversation may offer this text again, since it could not be recorded: {error}",
            )


def warn_of_logs_holding(text: str, *, names_them: bool) -> None:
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
    telling = [each for each in sentences if len(words_of(each)) >= MIN_WORDS_IN_A_RUN] or [
        each for each in sentences if len(each) >= _SHORTEST_TEXT_SOUGHT and not settings.turn_ids_in(each)
    ]
    sought = list(dict.fromkeys([*secrets, *sorted(telling, key=len, reverse=True)]))[:_MOST_TEXTS_SOUGHT]
    files = [path for reader in readers().values() for path, _ in reader.files()] if sought else []
    searched = with_progress("Searching conversation logs", files, len(files))
    if logs := sorted(path for path in searched if log_holds(path, sought)):
        problem = f"the text is still in {counted(len(logs), 'conversation log')}, which memfold never changes"
        named = f": {some_of(logs, 20)}" * names_them
        warn("still-in-logs", f"{problem}{named}. Delete those conversations in their harness.")
