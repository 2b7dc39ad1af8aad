"""Notice that another program wrote an index from an old copy, so that the merge can keep what the copy lacks.

The store's history says which lines each sync brought. A program that removed all that the latest syncs brought has
probably never seen them. A user may have meant it, though, so each line is put back only once.
"""

import re
from collections import Counter
from collections.abc import Collection, Iterator
from contextlib import suppress
from difflib import SequenceMatcher
from typing import NamedTuple

from memfold.errors import MemfoldError
from memfold.markdown.index_merge import IndexMerger
from memfold.markdown.text import BOM, as_utf8, encode_like
from memfold.notices import counted, warn
from memfold.storage import patch
from memfold.storage.history import SYNC, History
from memfold.store.view import StoreView
from memfold.sync.merge.changes import File, Versions

# A new line is an edit of a removed one if this share of their words is the same.
_MIN_SIMILARITY = 0.7


class _Write(NamedTuple):
    """What one recorded write did to the index."""

    is_sync: bool
    added: set[str]
    removed: set[str]


def discount_old_copy(view: StoreView, index: Versions) -> None:
    """If our index is from an old copy, change it and the base so that the lines it lost count as new in theirs."""
    base, ours = index.base, index.ours
    if not base or not ours or not index.theirs:
        return
    with suppress(MemfoldError):  # the history cannot be read
        rewrite = _Rewrite(view.history(), base, ours)
        lost, outdated = rewrite.taken_back()
        # The merge restores the line of a current note in any case, and that needs no warning.
        if lost and (outdated or not all(map(rewrite.note_listed_by, lost))):
            index.base, index.ours = _without(base, lost), _without(ours, outdated)
            warn(
                "index-restored",
                f"{view.root / ours.path} seems to have been rewritten from an old copy, so this sync restores"
                f" {counted(len(lost), 'line')} from other machines. If you meant the change, make it again.",
            )


class _Rewrite:
    """The difference between an index as it was last synced and as it is now."""

    def __init__(self, history: History, base: File, ours: File) -> None:
        self._history, self._path = history, ours.path
        self._before, self._now = (_texts(patch.split(as_utf8(file.data))) for file in (base, ours))
        self.note_listed_by = IndexMerger(ours.path).name_of

    def taken_back(self) -> tuple[set[str], set[str]]:
        """Return the lines from the latest syncs that are gone, and those that they removed and that are back."""
        missing, new = self._before - self._now, self._now - self._before
        lost: set[str] = set()
        outdated: set[str] = set()
        memfolds_own: set[str] = set()
        for write in self._writes() if missing else ():
            if not write.is_sync:
                missing -= write.removed
                memfolds_own |= write.added
            elif any(not line.startswith("#") for line in write.added & self._before & self._now):
                break  # the program has seen this sync. A heading is no proof, since it may have added the same one
            else:
                lost |= write.added & missing
                outdated |= (write.removed & new) - memfolds_own
            if not missing:
                break
        if not lost:
            return set(), set()
        arrivals = Counter(line for write in self._writes() if write.is_sync for line in write.added & lost)
        edits = new - outdated
        lost = {line for line in lost if arrivals[line] == 1 and not self._is_edited(line, edits)}
        # An old wording that the user has put back a second time stays.
        return lost, outdated if max(arrivals.values()) == 1 else self._replaced_by(lost, outdated)

    def _replaced_by(self, lines: set[str], outdated: set[str]) -> set[str]:
        return {old for old in outdated if self._is_edited(old, lines)}

    def _writes(self) -> Iterator[_Write]:
        """Yield the recorded writes to the index, latest first."""
        for record in self._history.records([self._path]):
            hunks = [hunk for file in self._history.files(record.number, self._path) for hunk in file.hunks]
            added = _texts([line for hunk in hunks for line in hunk.added])
            removed = _texts([line for hunk in hunks for line in hunk.removed])
            yield _Write(record.operation == SYNC, added - removed, removed - added)

    def _is_edited(self, line: str, candidates: set[str]) -> bool:
        if note := self.note_listed_by(line):
            return note in map(self.note_listed_by, candidates)
        matchers = (SequenceMatcher(None, re.findall(r"\w+", line), re.findall(r"\w+", each)) for each in candidates)
        return any(matcher.ratio() >= _MIN_SIMILARITY for matcher in matchers)


def _text_of(line: str) -> str:
    return line.removeprefix(BOM).rstrip()


def _texts(lines: list[str]) -> set[str]:
    return set(map(_text_of, lines)) - {""}


def _without(file: File, texts: Collection[str]) -> File:
    data = as_utf8(file.data)
    kept = [line for line in patch.split(data) if _text_of(line) not in texts]
    bom = BOM.encode() * data.startswith(BOM.encode())
    return File(file.path, encode_like(file.data, bom + patch.join(kept).removeprefix(bom)))
