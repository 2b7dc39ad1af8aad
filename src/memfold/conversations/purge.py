"""What forgetting a note does about the conversations in which it was said."""

import json
from collections.abc import Collection
from contextlib import suppress

from memfold.conversations import forgotten, settings
from memfold.conversations.forgotten import MIN_WORDS_IN_A_RUN, sentences_of, words_of
from memfold.errors import MemfoldError
from memfold.notices import counted, some_of, warn, with_progress

_CHUNK_BYTES = 8 * 1024 * 1024
_MOST_TEXTS_SOUGHT = 12


def keep_from_returning(text: str, *, erases: bool) -> None:
    """Record a note's text so that no conversation offers it again. With `erases`, it leaves the index at once."""
    try:
        forgotten.record_note(text)
        if erases and settings.existing_index_folders():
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
    from memfold.conversations.readers import readers
    from memfold.secrets import secrets_in

    if settings.is_turned_off():
        return
    secrets = [text[each.start : each.end].split("\n")[0] for each in secrets_in(text)]
    sentences = [each.rstrip(".!?。") for each in sentences_of(text) if len(words_of(each)) >= MIN_WORDS_IN_A_RUN]
    sought = list(dict.fromkeys([*secrets, *sorted(sentences, key=len, reverse=True)]))[:_MOST_TEXTS_SOUGHT]
    spellings = {
        json.dumps(each, ensure_ascii=escapes)[1:-1].encode().lower() for each in sought for escapes in (True, False)
    }
    files = [path for reader in readers().values() for path, _ in reader.files()] if spellings else []
    searched = with_progress("Searching conversation logs", files, len(files))
    if logs := sorted(path for path in searched if _holds(path, spellings) or _holds(f"{path}-wal", spellings)):
        problem = f"the text is still in {counted(len(logs), 'conversation log')}, which memfold never changes"
        named = f": {some_of(logs, 20)}" * names_them
        warn("still-in-logs", f"{problem}{named}. Delete those conversations in their harness.")


def _holds(path: str, texts: Collection[bytes]) -> bool:
    overlap, last = max(map(len, texts)), b""
    with suppress(OSError), open(path, "rb") as file:
        while chunk := file.read(_CHUNK_BYTES):
            data = last[-overlap:] + chunk.lower()
            if any(text in data for text in texts):
                return True
            last = data
    return False
