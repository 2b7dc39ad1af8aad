"""One store as the bundle that another layout imports, with an account of what could not be in it."""

from pathlib import Path

from memfold.exchange.admission import Bundle, admitted
from memfold.exchange.bundling import bundle_of
from memfold.exchange.homing import at_home, homes_in, homes_left
from memfold.exchange.importing import Tally, plan_import
from memfold.exchange.splitting import split
from memfold.layouts.planner import Planner
from memfold.markdown.entries import entries_of
from memfold.markdown.note import Note
from memfold.notices import counted
from memfold.storage.scope import Scope
from memfold.storage.walk import sweep_each


def plan_conversion(source: Planner, target: Planner, old_layout: str, new_layout: str) -> Tally:
    """`target` is a new store. The paths that are left out are the source's."""
    target.initialise()
    if type(source) is type(target):
        tally, carried = _copy(source, target)
    else:
        tally, carried = _convert(source, target, old_layout, new_layout)
    scope = source.change.scope
    everything = sweep_each([Scope(scope.root, allowed=scope.allowed)])[0]
    skipped = everything.skipped | source.sweep.skipped
    tally.left_out += [(path, f"it was skipped: {why}") for path, why in skipped.items()]
    own = set(source.sweep.files)
    for path in sorted({*everything.files, *own} - carried):
        tally.left_out.append((path, "it cannot be read" if path in own else "it is no part of the store's memory"))
    return tally


def _copy(source: Planner, target: Planner) -> tuple[Tally, set[str]]:
    """Within one layout there is nothing to convert, and a bundle could only lose something."""
    scope, tally = source.change.scope, Tally(notes=len(source.tables.notes()))
    files = {*source.sweep.files}
    if scope.reach.never:  # such as templates, which the layout uses though it does not search them
        files.update(path for path in sweep_each([Scope(scope.root)])[0].files if path.startswith(scope.reach.never))
    for path in sorted(files):
        place = path.removeprefix("../")
        if not (file := _file_at(scope, path)):
            tally.left_out.append((path, "it is a link that leaves the store"))
        elif target.may_change(place):
            target.change.write(place, file)
    return tally, files


def only_read(source: Planner, target: Planner) -> list[str]:
    """Within one layout, the store's files that no change of that layout may write, such as the rest of a vault."""
    scope, paths = source.change.scope, source.sweep.files if type(source) is type(target) else []
    others = (path for path in paths if not target.may_change(path.removeprefix("../")))
    return [path for path in others if _file_at(scope, path)]


def _file_at(scope: Scope, path: str) -> Path | None:
    file = (scope.root / path).resolve()
    return file if scope.reaches(file) and file.is_file() else None


def _convert(source: Planner, target: Planner, old_layout: str, new_layout: str) -> tuple[Tally, set[str]]:
    returning = homes_in(new_layout, source)
    exported = list(bundle_of(source, moves=returning))
    origins = {file.path: file.origin for file in exported if file.origin}
    # What the export made up, the new layout makes up in its own way.
    bundle = admitted({file.path: file.content for file in exported if file.origin})
    pages = (note for note in bundle.concepts if not source.reading.has_entries(origins[note.path]))
    bundle.homes = homes_left(source, old_layout, pages)
    bundle.concepts = [at_home(source, note) if origins[note.path] in returning else note for note in bundle.concepts]
    carried, splits = set(origins.values()), []
    if target.one_fact:
        splits = _split_all(source, bundle, origins)
    tally = plan_import(target, bundle, force=True)
    flaws = [(flaw.path, flaw.problem) for flaw in bundle.flaws if not flaw.mended]
    tally.left_out = [(origins.get(path, path), reason) for path, reason in (*tally.left_out, *flaws, *splits)]
    journals = (note.path for note in bundle.concepts if source.reading.is_log(origins[note.path]))
    tally.left_out += [
        (origins[path], "the new log has another form, so this one is kept as a note") for path in journals
    ]
    return tally, carried


def _split_all(source: Planner, bundle: Bundle, origins: dict[str, str]) -> list[tuple[str, str]]:
    concepts, splits, taken = list[Note](), [], {path.lower() for path in origins}
    for note in bundle.concepts:
        if not source.reading.has_entries(origin := origins[note.path]):
            concepts.append(note)
            continue
        # An entry's key derives from its text, in which the export may have respelled a link.
        rows = [source.tables.entry(origin, entry.key) for entry in entries_of(source.change.note(origin))]
        is_linked = any(row.path != origin for row in source.tables.linking_to(note.stem))
        parts = list(split(note, rows, taken, is_linked=is_linked))
        concepts += parts
        origins |= {part.path: origin for part in parts}
        if rows:
            splits.append((note.path, f"a note is one fact here, so it became {counted(len(parts), 'note')}"))
    bundle.concepts = concepts
    return splits
