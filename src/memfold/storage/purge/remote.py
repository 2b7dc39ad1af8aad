"""Apply the purges that were made through other replicas to this home's history and catalogs.

Every write does this first, under the store's lock. So all that a history holds is older than a notice that is new
to it, and a later note at the same path is never taken for the purged one.
"""

import os
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from datetime import UTC, datetime

from memfold.errors import MemfoldError
from memfold.markdown.dates import utc_stamp
from memfold.notices import warn
from memfold.storage import caches
from memfold.storage.history import PURGE, History
from memfold.storage.homes import key_of
from memfold.storage.purge import derived_files
from memfold.storage.purge.notice_erasure import NoticeErasure
from memfold.storage.purge.notices import HandledNotices, ReplicaFolder

# The history is hashed once for each salt. A store has one, unless its id was replaced.
_MOST_SALTS = 4


@contextmanager
def handling(folder: ReplicaFolder, history: History) -> Iterator[set[str]]:
    """Yield the names of the handled notices, to add to. No other process handles any meanwhile."""
    # The history's name survives a rename of the store. The path's is quicker to find, for the check at each operation.
    lists = [HandledNotices(key) for key in dict.fromkeys([history.file.stem, key_of(history.root)])]
    with lists[0].lock():
        handled = lists[0].names()
        yield handled
        handled &= folder.notice_names()
        for each in lists:
            if each.names() != handled:
                each.save(handled)


def apply_new_notices(folder: ReplicaFolder, history: History) -> None:
    """A notice that cannot be applied yet is tried again by the next operation."""
    with handling(folder, history) as handled:
        if not (new := folder.notice_names() - handled):
            return
        # A list of their own, so that a history which cannot be changed does not cost a new catalog each time.
        if new - (out_of_catalogs := HandledNotices(f"{history.file.stem}.catalogs")).names():
            caches.erase_catalogs_holding([folder.path], marks_engine=False)
            derived_files.erase(derived_files.Source(history.file.stem, folder.path.parents))
            out_of_catalogs.save(new)
        try:
            handled |= _erase_from_history(folder, new, history)
        except MemfoldError as error:
            warn(
                "not-erased",
                f"a note that was purged through another replica was NOT yet erased from this history: {error}",
            )


def _erase_from_history(folder: ReplicaFolder, names: Collection[str], history: History) -> set[str]:
    """Return the names that need no second attempt."""
    erasure, done, salts = NoticeErasure(history), set(), {folder.store_id}
    can_undo = any(record.operation != PURGE for record in history.records()[:1])
    for name in sorted(names, key=folder.written_at):
        try:
            notice = folder.notice(name)
        except OSError as error:
            warn(
                "not-erased",
                f"the purge notice {folder.path / name} cannot be read ({error.strerror}). Check its permissions.",
            )
            continue
        except ValueError as error:
            warn("not-erased", f"skipped the purge notice {folder.path / name}: {error}. Repeat that purge here.")
        else:
            if notice.salt in salts or len(salts) < _MOST_SALTS:
                salts.add(notice.salt)
                erasure.apply(notice, folder.written_at(name))
        done.add(name)
    if done and can_undo:
        about = {"id": os.urandom(8).hex(), "time": utc_stamp(datetime.now(UTC)), "operation": PURGE}
        history.record([], about | {"note": "", "undoes": None})  # a bare `undo` stops here
    return done
