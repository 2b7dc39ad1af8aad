"""Planning `migrate --to`: export a store as a private bundle, and import that into a new store.

A file with many entries is split if the new layout keeps one fact in each note. A note that leaves its folder records
where it was, so that converting back returns it there.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from memfold.catalog.tables import Row
from memfold.errors import MemfoldError
from memfold.layout.naming import Pattern, checked_id
from memfold.markdown.entries import Entry, entries_of
from memfold.markdown.header import Value, render_header
from memfold.markdown.header_edit import set_field
from memfold.markdown.links import escape_label
from memfold.markdown.names import folder_of, note_id, note_path
from memfold.markdown.note import Note
from memfold.notes.verbs import verbs_of
from memfold.notices import counted
from memfold.okf.conformance import ORIGIN_KEY
from memfold.okf.exporter.bundle import build_bundle
from memfold.okf.importer.contents import Bundle, read_bundle
from memfold.okf.importer.plan import ImportSummary, plan_import
from memfold.okf.indexes import link_from_root
from memfold.storage.scope import Scope
from memfold.storage.sweep import sweep_each
from memfold.store.transaction import Transaction
from memfold.store.view import StoreView


def plan_conversion(source: StoreView, target: Transaction) -> ImportSummary:
    """Plan a copy of `source` in the new store `target`. The paths in the result are those of the source."""
    verbs_of(target).initialise()
    if source.layout is target.layout:
        summary, copied = _copy(source, target)
    else:
        summary, copied = _convert(source, target)
    scope = source.scope
    everything = sweep_each([Scope(scope.root, allowed=scope.allowed)])[0]
    skipped = everything.skipped | source.sweep.skipped
    summary.left_out += [(path, f"it was skipped: {why}") for path, why in skipped.items()]
    own = set(source.sweep.files)
    for path in sorted({*everything.files, *own} - copied):
        summary.left_out.append((path, "it cannot be read" if path in own else "it is not part of the store's memory"))
    return summary


def _copy(source: StoreView, target: Transaction) -> tuple[ImportSummary, set[str]]:
    """Copy the files unchanged, since the layout is the same. Return the summary and the paths that were handled."""
    scope, summary = source.scope, ImportSummary(notes=len(source.tables.notes()))
    files = {*source.sweep.files}
    if scope.reach.never:  # such as templates, which the layout uses though it does not search them
        files.update(path for path in sweep_each([Scope(scope.root)])[0].files if path.startswith(scope.reach.never))
    for path in sorted(files):
        new_path = path.removeprefix("../")
        if not (file := _readable_file(scope, path)):
            summary.left_out.append((path, "it is a link to a file outside the store"))
        elif target.planner.may_change(new_path):
            target.change.write(new_path, file)
    return summary, files


def read_only_files(source: StoreView, target: Transaction) -> list[str]:
    """Return the files to copy directly because the layout may not write them, such as the rest of a vault."""
    scope, paths = source.scope, source.sweep.files if source.layout is target.layout else []
    others = (path for path in paths if not target.planner.may_change(path.removeprefix("../")))
    return [path for path in others if _readable_file(scope, path)]


def _readable_file(scope: Scope, path: str) -> Path | None:
    file = (scope.root / path).resolve()
    return file if scope.can_access(file) and file.is_file() else None


def _convert(source: StoreView, target: Transaction) -> tuple[ImportSummary, set[str]]:
    original_paths = _original_paths(target.layout.name, source)
    exported = list(build_bundle(source, moves=original_paths, relative=False))
    origins = {file.path: file.origin for file in exported if file.origin}
    # Skip the indexes and the log that the export generated. The new layout generates its own.
    bundle = read_bundle({file.path: file.content for file in exported if file.origin})
    pages = (note for note in bundle.concepts if not source.reading.has_entries(origins[note.path]))
    bundle.origin_fields = _origins_to_record(source, pages)
    bundle.concepts = [
        _restore_header(source, note) if origins[note.path] in original_paths else note for note in bundle.concepts
    ]
    copied, splits = set(origins.values()), []
    if target.planner.one_fact:
        splits = _split_all(source, bundle, origins)
    summary = plan_import(target, bundle, force=True)
    errors = [(error.path, error.problem) for error in bundle.errors if not error.is_repaired]
    summary.left_out = [(origins.get(path, path), reason) for path, reason in (*summary.left_out, *errors, *splits)]
    journals = (note.path for note in bundle.concepts if source.reading.is_log(origins[note.path]))
    summary.left_out += [
        (origins[path], "the new layout's log has another format, so it is kept as a note") for path in journals
    ]
    return summary, copied


def _split_all(source: StoreView, bundle: Bundle, origins: dict[str, str]) -> list[tuple[str, str]]:
    concepts, splits, taken = list[Note](), [], {path.lower() for path in origins}
    for note in bundle.concepts:
        if not source.reading.has_entries(origin := origins[note.path]):
            concepts.append(note)
            continue
        # An entry's key comes from its text. Use the original, since the export may have rewritten a link.
        rows = [source.tables.entry(origin, entry.key) for entry in entries_of(source.files.note(origin))]
        is_linked = any(row.path != origin for row in source.tables.linking_to(note.stem))
        parts = list(_split(note, rows, taken, is_linked=is_linked))
        concepts += parts
        origins |= {part.path: origin for part in parts}
        if rows:
            splits.append(
                (note.path, f"this layout keeps one fact per note, so it became {counted(len(parts), 'note')}")
            )
    bundle.concepts = concepts
    return splits


def _split(note: Note, rows: Sequence[Row | None], taken: set[str], *, is_linked: bool) -> Iterator[Note]:
    """Yield one note for each entry of a file.

    `rows` are the entries' catalog rows, in order. New paths are added to `taken`, in lower case. The file itself is
    kept, as a list of its current entries, only if something links to it or it has other text.
    """
    entries = entries_of(note)
    sections = _sections(note, entries)
    shared = {key: value for key, value in note.header.tree.items() if key not in ("title", "description", "tags")}
    rest, position = [], 0
    for entry, row, section in zip(entries, [*rows, *[None] * len(entries)], sections, strict=False):
        stems = Pattern().numbered(Pattern().stem(entry.title, derived=True))
        paths = (f"{folder_of(note.path)}/{stem}.md".lstrip("/") for stem in stems)
        path = next(path for path in paths if path.lower() not in taken)
        taken.add(path.lower())
        own: dict[str, Value] = {
            "type": row and row.type,
            "title": entry.title or "Untitled",
            "section": " > ".join(section) or None,
            "expires": entry.expires,
            "status": "archived" if row and row.retired else None,
        }
        fields = shared | {key: value for key, value in own.items() if value}
        yield Note(path, f"{render_header(fields)}\n{entry.text}\n".encode())
        pointer = f"- [{escape_label(entry.title)}]({link_from_root(path)})\n"
        rest += [note.text[position : entry.start], "" if row and row.retired else pointer]
        position = entry.end
    if is_linked or not entries or _has_other_text(note, entries, sections):
        yield Note(note.path, ("".join(rest) + note.text[position:]).encode())


def _sections(note: Note, entries: list[Entry]) -> list[list[str]]:
    """Return the headings above each entry, outermost first."""
    sections, above, upcoming = [], dict[int, str](), note.outline.headings[::-1]
    for entry in entries:
        while upcoming and upcoming[-1].start < entry.start:
            heading = upcoming.pop()
            above = {level: text for level, text in above.items() if level < heading.level}
            above[heading.level] = heading.text
        sections.append(list(dict.fromkeys(filter(None, [*above.values(), entry.heading]))))
    return sections


def _has_other_text(note: Note, entries: list[Entry], sections: list[list[str]]) -> bool:
    """Whether the file has text outside its entries, such as a comment. Headings alone do not count."""
    starts, ends = [note.header.body_start, *(entry.end for entry in entries)], [entry.start for entry in entries]
    between = "\n".join(note.text[start:end] for start, end in zip(starts, [*ends, None], strict=True))
    headings = {heading for section in sections for heading in section}
    lines = (line for line in between.splitlines() if not line.startswith("#") and re.search(r"\w", line))
    return any(line.strip("*: ") not in headings for line in lines)


def _origins_to_record(source: StoreView, concepts: Iterable[Note]) -> dict[str, str]:
    """Return the value of `ORIGIN_KEY` for each concept in a folder. A note that already has one keeps it."""
    if source.planner.one_fact:  # its folders have no meaning
        return {}
    in_folders = (note for note in concepts if folder_of(note.path) and not note.field(ORIGIN_KEY))
    return {note.path: f"{source.layout.name}:{note_id(note.path)}" for note in in_folders}


def _original_paths(layout: str, source: StoreView) -> dict[str, str]:
    """Return the former path of each note that was once converted from this layout."""
    origins = {}
    for row in source.tables.notes():
        data = source.scope.read(row.path) or b""
        origin = Note(row.path, data).field(ORIGIN_KEY) if ORIGIN_KEY.encode() in data else None
        if origin and origin.startswith(f"{layout}:"):
            with suppress(MemfoldError):  # skip an invalid path
                origins[row.path] = note_path(checked_id(origin.partition(":")[2]))
    return origins


def _restore_header(source: StoreView, concept: Note) -> Note:
    """Remove a concept's `ORIGIN_KEY`, and restore its type if the earlier conversion replaced it."""
    type = concept.field("original_type")
    text = source.without_fields(concept, [ORIGIN_KEY, "original_type"] if type else [ORIGIN_KEY])
    for key in ("type", source.planner.key_path("type", concept)) if type else ():
        text = set_field(text, key, type)
    return Note(concept.path, text.encode())
