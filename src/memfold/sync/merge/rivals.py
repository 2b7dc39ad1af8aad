"""Find the conflicts between two files, which merging each file by itself does not show."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from memfold.markdown.kept_versions import MARK, original_name
from memfold.markdown.names import note_id
from memfold.notes.fields import field_values
from memfold.notes.successors import superseded_in
from memfold.store.view import StoreView
from memfold.sync.merge.changes import Conflict, File, Versions


def settled_both_ways(view: StoreView, matched: Sequence[Versions]) -> list[tuple[Versions, Versions]]:
    """Return the two notes of each conflict in which each side forgot the one that the other kept."""
    kept_by = defaultdict[tuple[str, bool], list[Versions]](list)
    for each in matched:
        is_ours, is_theirs = (_is_kept(view, file) for file in (each.ours, each.theirs))
        if is_ours != is_theirs and _is_kept(view, each.base) and (note := each.base and each.base.as_note()):
            for tag in {*field_values(note, MARK), *(old for old, key in superseded_in(note, view.reading) if not key)}:
                kept_by[tag, is_ours].append(each)
    pairs = (
        sorted((theirs, ours), key=_is_copy)
        for (tag, is_ours), kept in kept_by.items()
        for ours in kept * is_ours
        for theirs in kept_by.get((tag, False), ())
    )
    return list(dict.fromkeys((first, second) for first, second in pairs))


def _is_kept(view: StoreView, file: File | None) -> bool:
    return bool(file and not view.reading.is_archived(file.path))


def _is_copy(versions: Versions) -> bool:
    return bool(versions.base and original_name(note_id(versions.base.path)))


def rival_successors(view: StoreView, matched: Sequence[Versions]) -> Iterator[Conflict]:
    """Yield the two new facts with which the sides superseded one old fact."""
    ours: dict[str, str] = {}
    theirs: dict[str, str] = {}
    for each in matched:
        if each.path and each.ours != each.theirs:
            old, mine, other = (_claims(view, file, each.path) for file in (each.base, each.ours, each.theirs))
            ours.update(mine - other - old)
            theirs.update(other - mine - old)
    return (Conflict(theirs[old], ours[old]) for old in sorted(ours.keys() & theirs.keys()))


def _claims(view: StoreView, file: File | None, path: str) -> set[tuple[str, str]]:
    """Return each reference to a superseded fact in a file, with the id that its successor has at `path`."""
    note = file.as_note() if file and b"supersedes" in file.data else None
    found = superseded_in(note, view.reading) if note else ()
    return {(old, note_id(path) + (f"#^{key}" if key else "")) for old, key in found}
