"""Tell which lines of an index, a log or a header are about a note that is being purged."""

import re
from collections.abc import Collection, Iterable
from functools import cached_property

from memfold.markdown.entries import relink_remarks
from memfold.markdown.index_file import IndexFile
from memfold.markdown.links import path_from, possible_targets
from memfold.markdown.names import fold_case, is_markdown, note_id, stem_of
from memfold.storage.history import FileState
from memfold.storage.lineage import Lineage, TrackedNote

_LINK_TARGET = re.compile(r"\]\([^)]*\)|\[\[[^\]]*\]\]")
_SUCCESSION_FIELD = re.compile(r"""\s*supersede(?:s|d_by):\s*["'\[\s]*([^\]"'|\r\n]+)""")
# A list item that holds only a link, as the layouts write them.
_POINTER = re.compile(r"""\s*- (?:Uphold )?["']?\[\[([^\]|]+)[^\]]*\]\]["'.]?\s*""")


class Mentions:
    """A link names a path, and other notes may have had that path too. History tells their lines apart."""

    def __init__(self, lineage: Lineage, parts: Collection[TrackedNote], path: str) -> None:
        self._lineage, self._parts = lineage, parts
        self.paths = {path, *(each for note in parts for each in note.paths)}
        self.namesakes = [note for note in lineage.notes if note not in parts and note.paths & self.paths]
        # A namesake's move takes all the log's links along, also those that were about this note.
        self._related_paths = self.paths.union(*(note.paths for note in self.namesakes))

    def is_about_note(self, source: str, line: str, taken: Collection[str]) -> bool:
        """Whether this line of the file `source` is about the note, while other notes have the `taken` paths."""
        targets = [*possible_targets(line), *(entry.path for entry in IndexFile(source, f"\n{line}").entries())]
        is_contested = self.namesakes or not self.paths.isdisjoint(taken)
        if is_contested and links_to_any(source, targets, self._related_paths):
            words = _LINK_TARGET.sub("", line).strip()
            if (words in self._own_lines) != (words in self._namesakes_lines):
                return words in self._own_lines
        return links_to_any(source, targets, self.paths.difference(taken), taken)

    def paths_of_others_in(self, change: int) -> set[str]:
        """Return the paths at which this change touched another note, or that another note had last."""
        holders = {state.path: note for state, note in self._states if state.change <= change}
        touched = {file.path for file in self._lineage.history.files(change)} - self.paths
        return touched | {path for path, note in holders.items() if note not in self._parts}

    @cached_property
    def _states(self) -> list[tuple[FileState, TrackedNote]]:
        states = ((state, note) for note in (*self._parts, *self.namesakes) for state in note.states)
        return sorted(states, key=lambda pair: pair[0].change)

    @cached_property
    def _own_lines(self) -> set[str]:
        return self._lines_written_for(self._parts)

    @cached_property
    def _namesakes_lines(self) -> set[str]:
        return self._lines_written_for(self.namesakes)

    def _lines_written_for(self, notes: Iterable[TrackedNote]) -> set[str]:
        """Return the index and log lines that these notes' changes added, without their links' targets."""
        changes = {state.change for note in notes for state in note.states}
        hunks = (hunk for n in changes for file in self._lineage.history.files(n) if file.shared for hunk in file.hunks)
        return set().union(*(_unlinked(hunk.added) - _unlinked(hunk.removed) for hunk in hunks))


def _unlinked(lines: Iterable[str]) -> set[str]:
    return {_LINK_TARGET.sub("", line).strip() for line in lines}


def links_to_any(source: str, targets: Iterable[str], paths: Collection[str], others: Collection[str] = ()) -> bool:
    """Whether a link of the file `source` leads to one of `paths`. A bare name that `others` share does not."""
    if not (targets := list(targets)):
        return False
    ids = {fold_case(note_id(path)).lstrip("./") for path in paths}
    stems = {fold_case(stem_of(path)) for path in paths} - {fold_case(stem_of(path)) for path in others}
    return any(
        fold_case(note_id(path_from(source, target))).lstrip("./") in ids
        or (not is_markdown(target) and fold_case(target).lstrip("./") in ids | stems)
        for target in targets
    )


def without_references(source: str, lines: Iterable[str], paths: Collection[str]) -> list[str]:
    """Remove the references that memfold writes to a note or an entry: pointers, and the links of a supersession."""

    def kept(reference: str) -> str | None:
        return None if links_to_any(source, [reference], paths) else reference

    references = ((line, _SUCCESSION_FIELD.match(line) or _POINTER.fullmatch(line)) for line in lines)
    return [relink_remarks(line, earlier=kept, later=kept) for line, found in references if not found or kept(found[1])]
