"""A file of many facts as one concept an entry, for a layout in which a note is one fact."""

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
from memfold.okf.conformance import HOME_KEY
from memfold.okf.exporter.bundle import bundle_of
from memfold.okf.importer.contents import Bundle, admitted
from memfold.okf.importer.plan import Tally, plan_import
from memfold.okf.indexes import link_from_root
from memfold.storage.scope import Scope
from memfold.storage.sweep import sweep_each
from memfold.store.transaction import Transaction
from memfold.store.view import StoreView


def split(note: Note, rows: Sequence[Row | None], taken: set[str], *, is_linked: bool) -> Iterator[Note]:
    """`rows` are the catalog's for its entries, in order. New paths are added to `taken`, in lower case.

    The file itself stays, as a list of its current entries, only if it is linked to or holds more than they do.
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
    if is_linked or not entries or _has_more(note, entries, sections):
        yield Note(note.path, ("".join(rest) + note.text[position:]).encode())


def _sections(note: Note, entries: list[Entry]) -> list[list[str]]:
    """For each entry, the headings that it stands under."""
    sections, above, upcoming = [], dict[int, str](), note.outline.headings[::-1]
    for entry in entries:
        while upcoming and upcoming[-1].start < entry.start:
            heading = upcoming.pop()
            above = {level: text for level, text in above.items() if level < heading.level}
            above[heading.level] = heading.text
        sections.append(list(dict.fromkeys(filter(None, [*above.values(), entry.heading]))))
    return sections


def _has_more(note: Note, entries: list[Entry], sections: list[list[str]]) -> bool:
    """Whether any words lie outside the entries, as in a comment. A heading over nothing says nothing."""
    starts, ends = [note.header.body_start, *(entry.end for entry in entries)], [entry.start for entry in entries]
    between = "\n".join(note.text[start:end] for start, end in zip(starts, [*ends, None], strict=True))
    headings = {heading for section in sections for heading in section}
    lines = (line for line in between.splitlines() if not line.startswith("#") and re.search(r"\w", line))
    return any(line.strip("*: ") not in headings for line in lines)


def plan_conversion(source: StoreView, target: Transaction) -> Tally:
    """`target` is a new store. The paths that are left out are the source's."""
    verbs_of(target).initialise()
    if source.layout is target.layout:
        tally, carried = _copy(source, target)
    else:
        tally, carried = _convert(source, target)
    scope = source.scope
    everything = sweep_each([Scope(scope.root, allowed=scope.allowed)])[0]
    skipped = everything.skipped | source.sweep.skipped
    tally.left_out += [(path, f"it was skipped: {why}") for path, why in skipped.items()]
    own = set(source.sweep.files)
    for path in sorted({*everything.files, *own} - carried):
        tally.left_out.append((path, "it cannot be read" if path in own else "it is no part of the store's memory"))
    return tally


def _copy(source: StoreView, target: Transaction) -> tuple[Tally, set[str]]:
    """Within one layout there is nothing to convert, and a bundle could only lose something."""
    scope, tally = source.scope, Tally(notes=len(source.tables.notes()))
    files = {*source.sweep.files}
    if scope.reach.never:  # such as templates, which the layout uses though it does not search them
        files.update(path for path in sweep_each([Scope(scope.root)])[0].files if path.startswith(scope.reach.never))
    for path in sorted(files):
        place = path.removeprefix("../")
        if not (file := _file_at(scope, path)):
            tally.left_out.append((path, "it is a link that leaves the store"))
        elif target.planner.may_change(place):
            target.change.write(place, file)
    return tally, files


def only_read(source: StoreView, target: Transaction) -> list[str]:
    """Within one layout, the store's files that no change of that layout may write, such as the rest of a vault."""
    scope, paths = source.scope, source.sweep.files if source.layout is target.layout else []
    others = (path for path in paths if not target.planner.may_change(path.removeprefix("../")))
    return [path for path in others if _file_at(scope, path)]


def _file_at(scope: Scope, path: str) -> Path | None:
    file = (scope.root / path).resolve()
    return file if scope.can_access(file) and file.is_file() else None


def _convert(source: StoreView, target: Transaction) -> tuple[Tally, set[str]]:
    returning = homes_in(target.layout.name, source)
    exported = list(bundle_of(source, moves=returning))
    origins = {file.path: file.origin for file in exported if file.origin}
    # What the export made up, the new layout makes up in its own way.
    bundle = admitted({file.path: file.content for file in exported if file.origin})
    pages = (note for note in bundle.concepts if not source.reading.has_entries(origins[note.path]))
    bundle.homes = homes_left(source, source.layout.name, pages)
    bundle.concepts = [at_home(source, note) if origins[note.path] in returning else note for note in bundle.concepts]
    carried, splits = set(origins.values()), []
    if target.planner.one_fact:
        splits = _split_all(source, bundle, origins)
    tally = plan_import(target, bundle, force=True)
    flaws = [(flaw.path, flaw.problem) for flaw in bundle.flaws if not flaw.mended]
    tally.left_out = [(origins.get(path, path), reason) for path, reason in (*tally.left_out, *flaws, *splits)]
    journals = (note.path for note in bundle.concepts if source.reading.is_log(origins[note.path]))
    tally.left_out += [
        (origins[path], "the new log has another form, so this one is kept as a note") for path in journals
    ]
    return tally, carried


def _split_all(source: StoreView, bundle: Bundle, origins: dict[str, str]) -> list[tuple[str, str]]:
    concepts, splits, taken = list[Note](), [], {path.lower() for path in origins}
    for note in bundle.concepts:
        if not source.reading.has_entries(origin := origins[note.path]):
            concepts.append(note)
            continue
        # An entry's key derives from its text, in which the export may have respelled a link.
        rows = [source.tables.entry(origin, entry.key) for entry in entries_of(source.files.note(origin))]
        is_linked = any(row.path != origin for row in source.tables.linking_to(note.stem))
        parts = list(split(note, rows, taken, is_linked=is_linked))
        concepts += parts
        origins |= {part.path: origin for part in parts}
        if rows:
            splits.append((note.path, f"a note is one fact here, so it became {counted(len(parts), 'note')}"))
    bundle.concepts = concepts
    return splits


def homes_left(source: StoreView, layout: str, concepts: Iterable[Note]) -> dict[str, str]:
    """The value of `HOME_KEY` for each concept that would need one. A note keeps the first that it was given."""
    if source.planner.one_fact:  # facts lie side by side
        return {}
    filed = (note for note in concepts if folder_of(note.path) and not note.field(HOME_KEY))
    return {note.path: f"{layout}:{note_id(note.path)}" for note in filed}


def homes_in(layout: str, source: StoreView) -> dict[str, str]:
    """For each of the source's notes that came from a store of this layout, its path there."""
    homes = {}
    for row in source.tables.notes():
        data = source.scope.read(row.path) or b""
        home = Note(row.path, data).field(HOME_KEY) if HOME_KEY.encode() in data else None
        if home and home.startswith(f"{layout}:"):
            with suppress(MemfoldError):  # a path that no store could hold is passed over
                homes[row.path] = note_path(checked_id(home.partition(":")[2]))
    return homes


def at_home(source: StoreView, concept: Note) -> Note:
    """With the type that it had there, if that had to give way."""
    type = concept.field("original_type")
    text = source.without_fields(concept, [HOME_KEY, "original_type"] if type else [HOME_KEY])
    for key in ("type", source.planner.key_path("type", concept)) if type else ():
        text = set_field(text, key, type)
    return Note(concept.path, text.encode())
