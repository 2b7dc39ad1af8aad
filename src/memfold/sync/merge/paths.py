"""Match up the versions of each changed file across moves, and decide at which path it ends up."""

import os
import re
from collections.abc import Callable, Container, Hashable, Iterator, Mapping
from contextlib import suppress
from functools import partial

from memfold.errors import MemfoldError
from memfold.markdown.kept_versions import copy_name, tag_for
from memfold.markdown.names import fold_case, folder_of, name_key, stem_of
from memfold.markdown.note import Note
from memfold.markdown.text import encode_like
from memfold.storage.settings import real_path
from memfold.store.view import StoreView
from memfold.sync.merge.changes import File, Incoming, Outgoing, Versions
from memfold.sync.merge.contents import is_list_page
from memfold.sync.merge.moves import find_moves, without_link_targets

_Files = dict[str, bytes]
# Takes a file's base and one side's version.
_IsEdited = Callable[[File, File], bool]
# The fields that `forget` sets, in a layout where it archives a note.
_ARCHIVED_AT, _STATUS = "archived_at", "status"


def match_versions(view: StoreView, incoming: Mapping[str, Incoming], outgoing: Outgoing) -> list[Versions]:
    """Return the versions of every file that either side changed."""
    before = {**outgoing, **{path: change.base for path, change in incoming.items()}}
    base = _existing(before)
    ours = _existing({path: _read(view, path) for path in before})
    theirs = _existing(before | {path: change.theirs for path, change in incoming.items()})
    return list(_matched(view, base, ours, theirs))


def choose_paths(view: StoreView, matched: list[Versions], *, must_stay: Container[Versions]) -> None:
    """Give each file its final path. Those in `must_stay` survive one side's removal, as an edited file does."""
    is_edited = partial(_is_edited, view, has_moves=any(map(_is_moved, matched)))
    for versions in matched:
        survives: _IsEdited = (lambda base, file: True) if versions in must_stay else is_edited
        _revive_if_edited(view, versions, survives)
        versions.path = _final_path(view, versions, survives)
    _keep_bundles_together(view, matched)


def is_bundle(view: StoreView, path: str) -> bool:
    """Tell whether a note shares a folder of its own name with its attachments."""
    return view.reading.owners_of(f"{folder_of(path)}/attachment") == [path]


def owns_folder(view: StoreView, path: str) -> bool:
    """Tell whether a note's whole folder moves with it, as with a bundle or an island's map."""
    return is_bundle(view, path) or is_list_page(view.layout, path)


def unblocked_path(view: StoreView, path: str, vacated: set[str]) -> str:
    """Return a path for a new file, renaming any part of `path` that something else on the disk is in the way of.

    One write cannot turn a file into a folder, or a folder into a file. `vacated` has the case-folded paths of the
    files that are removed, which matters on a disk that ignores case.
    """
    parts = path.split("/")
    for depth, name in enumerate(parts):
        place = view.root.joinpath(*parts[: depth + 1])
        is_last = depth == len(parts) - 1
        is_usable = place.is_file() and fold_case(path) in vacated if is_last else place.is_dir()
        if os.path.lexists(place) and not is_usable:
            stem, suffix = os.path.splitext(name) if is_last else (name, "")
            parts[depth] = copy_name(stem, tag_for(os.fsencode(path if is_last else f"{name}/"))) + suffix
            return unblocked_path(view, "/".join(parts), vacated)
    return path


def _existing(files: Mapping[str, bytes | None]) -> _Files:
    return {path: data for path, data in sorted(files.items()) if data is not None}


def _read(view: StoreView, path: str) -> bytes | None:
    """Return the file with exactly this name. A disk that ignores case would also answer with another."""
    file = view.root / path
    if not file.is_file() or (path not in view.sweep.stamps and real_path(file).name != file.name):
        return None
    return view.files.original(path, limited=False)


def _matched(view: StoreView, base: _Files, ours: _Files, theirs: _Files) -> Iterator[Versions]:
    our_moves, their_moves = _moves_of(view, base, ours), _moves_of(view, base, theirs)
    our_moves, their_moves = (
        _uncontested(our_moves, their_moves, theirs.keys() - base.keys()),
        _uncontested(their_moves, our_moves, ours.keys() - base.keys()),
    )
    ours, theirs = dict(ours), dict(theirs)
    for path, data in base.items():
        yield Versions(
            File(path, data), _take(ours, our_moves.get(path, path)), _take(theirs, their_moves.get(path, path))
        )
    yield from _added(view, ours, theirs)


def _added(view: StoreView, ours: _Files, theirs: _Files) -> Iterator[Versions]:
    """Pair the new files that have one name: by path, then in any letter case or Unicode form, then as facts."""
    names: list[Callable[[File], Hashable]] = [lambda file: file.path, lambda file: fold_case(file.path)]
    for name_of in [*names, _fact_name] if view.planner.one_fact else names:
        our_paths = {name_of(File(*each)): each[0] for each in ours.items()} if theirs else {}
        for file in [File(*each) for each in theirs.items()] if ours else ():
            if path := our_paths.pop(name_of(file), None):
                yield Versions(None, _take(ours, path), _take(theirs, file.path))
    yield from (Versions(None, File(*each), None) for each in ours.items())
    yield from (Versions(None, None, File(*each)) for each in theirs.items())


def _fact_name(file: File) -> Hashable:
    """Return the name by which `remember` would update a note, whatever its file is called."""
    note = file.as_note()
    if not note or note.field("superseded_by") or not (name := note.field("name") or note.field("title")):
        return file.path
    return folder_of(file.path), name_key(name)


def _take(files: _Files, path: str) -> File | None:
    return File(path, files.pop(path)) if path in files else None


def _moves_of(view: StoreView, base: _Files, side: _Files) -> dict[str, str]:
    def only_in(files: _Files, others: _Files) -> _Files:
        return {path: data for path, data in files.items() if path not in others and not view.reading.is_reserved(path)}

    return find_moves(only_in(base, side), only_in(side, base))


def _uncontested(moves: dict[str, str], other_moves: dict[str, str], other_added: set[str]) -> dict[str, str]:
    """Leave out each move to a path where the other side put another file. Those two count as added under one name."""
    taken = set(map(fold_case, other_added))
    return {
        old: new
        for old, new in moves.items()
        if fold_case(new) not in taken or fold_case(other_moves.get(old, "")) == fold_case(new)
    }


def _is_moved(versions: Versions) -> bool:
    base = versions.base
    return any(base and file and file.path != base.path for file in (versions.ours, versions.theirs))


def _final_path(view: StoreView, versions: Versions, is_edited: _IsEdited) -> str | None:
    base, ours, theirs = versions.base, versions.ours, versions.theirs
    if versions.path:
        return versions.path
    if not ours or not theirs:
        left = ours or theirs
        # The notes need their lines, so an index that the layout requires is never removed.
        is_needed = left and view.reading.is_index(left.path) and view.planner.index_rules.required
        return left.path if left and (not base or is_needed or is_edited(base, left)) else None
    if base and theirs.path == base.path:
        return ours.path
    # If both moved it, their path is the one that other machines know. But attachments need their bundle.
    made_bundle = base and ours.path != base.path and is_bundle(view, ours.path) and not is_bundle(view, theirs.path)
    return ours.path if made_bundle else theirs.path


def _is_edited(view: StoreView, base: File, file: File, *, has_moves: bool) -> bool:
    """Tell whether a file has changed in more than what the counting of reads, or any move, changes."""
    if file.data == base.data:
        return False

    def essence(note: Note) -> str:
        text = without_link_targets(note.text) if has_moves else note.text
        text = re.sub(rf"(?m)^name: {re.escape(note.stem)}\r?$", "", text, count=1)
        return view.planner.hash_of(Note(base.path, text.encode()))

    old, new = base.as_note(), file.as_note()
    return not old or not new or essence(old) != essence(new)


def _revive_if_edited(view: StoreView, versions: Versions, is_edited: _IsEdited) -> None:
    """Keep a note current if one side edited it and the other forgot it, in a layout where `forget` archives."""
    base, ours, theirs = versions.base, versions.ours, versions.theirs
    if not base or not ours or not theirs or owns_folder(view, base.path):
        return
    archived = [file for file in (ours, theirs) if view.reading.is_archived(file.path)]
    if len(archived) != 1 or view.reading.is_archived(base.path):
        return
    edited = theirs if archived[0] is ours else ours
    old, forgotten = base.as_note(), archived[0].as_note()
    if not old or not forgotten or not forgotten.field(_ARCHIVED_AT) or not is_edited(base, edited):
        return
    with suppress(MemfoldError):  # if its header cannot be edited, it stays archived
        status = old.field(_STATUS)
        text = view.without_fields(forgotten, [_ARCHIVED_AT] if status else [_ARCHIVED_AT, _STATUS])
        text = view.with_fields(Note(forgotten.path, text.encode()), {_STATUS: status} if status else {})
        revived = File(forgotten.path, encode_like(archived[0].data, text.encode()))
        versions.ours, versions.theirs = (revived, theirs) if edited is theirs else (ours, revived)
        versions.path = edited.path


def _keep_bundles_together(view: StoreView, matched: list[Versions]) -> None:
    """Make a file that one side added to a bundle or an island follow it to where the other side moved it."""
    new_folders = {
        folder_of(file.path): folder_of(each.path)
        for each in matched
        for file in (each.ours, each.theirs)
        if file and each.path and folder_of(file.path) != folder_of(each.path) and owns_folder(view, file.path)
        if is_bundle(view, each.path) or stem_of(each.path) == stem_of(file.path)
    }
    taken = {each.path for each in matched}
    for each in matched:
        if each.path and not each.base and (folder := new_folders.get(folder_of(each.path))):
            path = f"{folder}/{each.path.rpartition('/')[2]}"
            each.path = each.path if path in taken else path
