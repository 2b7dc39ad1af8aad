"""Find the lines of indexes, logs and headers that are about a note that is being purged."""

import re
from collections.abc import Collection, Iterable, Iterator
from functools import cached_property

from memfold.markdown.entries import relink_remarks
from memfold.markdown.index_file import IndexFile
from memfold.markdown.links import path_from, possible_targets
from memfold.markdown.names import fold_case, is_markdown, note_id, stem_of
from memfold.markdown.note import Note
from memfold.markdown.text import readable_text
from memfold.storage.disk import read_if_possible
from memfold.storage.history import FileState
from memfold.storage.lineage import Lineage, TrackedNote

_LINK_TARGET = re.compile(r"\]\([^)]*\)|\[\[[^\]]*\]\]")
_SUPERSESSION_FIELD = re.compile(r"\s*supersede(?:s|d_by):(.*)")
# A list item that holds only a link, as the layouts write them.
_LINK_ONLY_ITEM = re.compile(r"""\s*- (?:Uphold )?["']?\[\[([^\]|]+)[^\]]*\]\]["'.]?\s*""")


class Mentions:
    """Decides which lines are about one note.

    A link names only a path, which other notes ("namesakes") may have had. History shows which one a line was for.
    """

    def __init__(self, lineage: Lineage, notes: Collection[TrackedNote], path: str) -> None:
        """`notes` are the note and its predecessors, and `path` is where it was last."""
        self._lineage, self._notes = lineage, notes
        self.paths = {path, *(each for note in notes for each in note.paths)}
        self.namesakes = [note for note in lineage.notes if note not in notes and note.paths & self.paths]
        # Moving a namesake rewrites all the log's links to that path, including those about this note.
        self._related_paths = self.paths.union(*(note.paths for note in self.namesakes))

    def is_about_note(self, source: str, line: str, taken: Collection[str]) -> bool:
        """Return whether a line of the file `source` is about the note. Other notes have the `taken` paths."""
        targets = [*possible_targets(line), *(entry.path for entry in IndexFile(source, f"\n{line}").entries())]
        is_ambiguous = self.namesakes or not self.paths.isdisjoint(taken)
        if is_ambiguous and links_to_any(source, targets, self._related_paths):
            words = _LINK_TARGET.sub("", line).strip()
            if (words in self._own_lines) != (words in self._namesakes_lines):
                return words in self._own_lines
            # Another replica or program wrote the line, or its change has expired.
            if any(phrase in words.casefold() for phrase in self._own_phrases):
                return True
        return links_to_any(source, targets, self.paths.difference(taken), taken)

    def paths_of_others_in(self, change: int) -> set[str]:
        """Return the paths at which this change touched another note, or that another note had last."""
        holders = {state.path: note for state, note in self._states if state.change <= change}
        touched = {file.path for file in self._lineage.history.files(change)} - self.paths
        return touched | {path for path, note in holders.items() if note not in self._notes}

    @cached_property
    def _states(self) -> list[tuple[FileState, TrackedNote]]:
        states = ((state, note) for note in (*self._notes, *self.namesakes) for state in note.states)
        return sorted(states, key=lambda pair: pair[0].change)

    @cached_property
    def _own_lines(self) -> set[str]:
        return self._lines_written_for(self._notes)

    @cached_property
    def _own_phrases(self) -> set[str]:
        """The note's title and description, unless a namesake or a file at one of its paths has the same words."""
        texts = [Note(note.path, self._lineage.last_text_of(note)) for note in self._notes]
        phrases = {(text.field(key) or "").casefold() for text in texts for key in ("title", "description")}
        present = (read_if_possible(self._lineage.history.root / path) or b"" for path in self._related_paths)
        others = "\n".join([self._lineage.text_of(self.namesakes), *map(readable_text, present)]).casefold()
        return {phrase for phrase in phrases if phrase not in others}

    @cached_property
    def _namesakes_lines(self) -> set[str]:
        return self._lines_written_for(self.namesakes)

    def _lines_written_for(self, notes: Iterable[TrackedNote]) -> set[str]:
        """Return the index and log lines that these notes' changes added, without their links' targets."""
        changes = {state.change for note in notes for state in note.states}
        hunks = (hunk for n in changes for file in self._lineage.history.files(n) if file.shared for hunk in file.hunks)
        return set().union(*(_without_link_targets(hunk.added) - _without_link_targets(hunk.removed) for hunk in hunks))


def _without_link_targets(lines: Iterable[str]) -> set[str]:
    return {_LINK_TARGET.sub("", line).strip() for line in lines}


def links_to_any(source: str, targets: Iterable[str], paths: Collection[str], others: Collection[str] = ()) -> bool:
    """Return whether a link in the file `source` leads to one of `paths`. A bare name that `others` share does not."""
    if not (targets := list(targets)):
        return False
    ids = {fold_case(note_id(path)).lstrip("./") for path in paths}
    stems = {fold_case(stem_of(path)) for path in paths} - {fold_case(stem_of(path)) for path in others}
    return any(
        fold_case(note_id(path_from(source, target))).lstrip("./") in ids
        or (not is_markdown(target) and fold_case(target).lstrip("./") in ids | stems)
        for target in targets
    )


def references_in(lines: Iterable[str]) -> Iterator[str]:
    """Yield the target of each line that only refers to a note: a supersession field, or a list item with one link."""
    return (reference for line in lines for reference in _references_on(line))


def _references_on(line: str) -> list[str]:
    if field := _SUPERSESSION_FIELD.match(line):
        items = (each.strip("\"'[] \r") for each in field[1].split(","))
        return [*possible_targets(field[1]), *filter(None, items)]
    return [item[1]] if (item := _LINK_ONLY_ITEM.fullmatch(line)) else []


def without_references(source: str, lines: Iterable[str], paths: Collection[str]) -> list[str]:
    """Remove the references that memfold writes to these notes or entries: link-only items and supersession links."""

    def kept(reference: str) -> str | None:
        return None if links_to_any(source, [reference], paths) else reference

    others = (line for line in lines if not links_to_any(source, _references_on(line), paths))
    return [relink_remarks(line, earlier=kept, later=kept) for line in others]
