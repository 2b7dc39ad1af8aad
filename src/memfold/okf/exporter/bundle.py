"""A note of any layout as an OKF concept: its own keys and text, with what other readers need added."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from memfold.catalog.parser import DATE_KEYS, row_of
from memfold.catalog.tables import Row
from memfold.disclosure import redact_summary
from memfold.disclosure.public import PublicView, build_note
from memfold.errors import MemfoldError
from memfold.layout.naming import Pattern
from memfold.markdown.header import TOML, render_header, top_level_blocks
from memfold.markdown.index_file import IndexItem
from memfold.markdown.links import escape_label, path_from, possible_targets
from memfold.markdown.log_file import day_of
from memfold.markdown.names import fold_case, folder_of, is_markdown, note_id, stem_of, without_suffix
from memfold.markdown.note import Note
from memfold.markdown.text import as_utf8, find_encoding_problem, one_line
from memfold.notices import some_of, warn, with_progress
from memfold.okf import fields as enriching
from memfold.okf.conformance import INDEX, LOG, PUBLIC_MARK, errors_in
from memfold.okf.exporter.privacy import Privacy, name_of
from memfold.okf.fields import type_by_place
from memfold.okf.indexes import build_indexes, link_from_root
from memfold.okf.links import Linker
from memfold.okf.logs import regrouped
from memfold.okf.project_memory import project_type, utc_moment
from memfold.storage.purge.mentions import links_to_any
from memfold.store.view import StoreView

_DELETION = re.compile(r"^[ \t]*[-*+] +[*_]*(?:delet|forg[oe]t)\w*[*_:\s]+\[.*\n?", re.IGNORECASE | re.MULTILINE)


class Concept(NamedTuple):
    fields: dict[str, Any]
    text: str


def as_written_elsewhere(data: bytes) -> bytes:
    """Many readers stumble on UTF-16, a byte order mark, or CRLF in a header."""
    data = as_utf8(data).removeprefix(b"\xef\xbb\xbf")
    return data.replace(b"\r\n" if b"\n" in data else b"\r", b"\n")


def concept_of(note: Note, row: Row, kind: str, linker: Linker, privacy: Privacy | None) -> Concept:
    """`kind` is the type of a note that states none."""
    view = PublicView(note) if privacy else None
    shown = privacy.without_links_to_private_headings(view.shown) if privacy and view else note
    fields, body = linker.relinked_value(note.path, shown.header.tree), linker.relinked(note.path, shown.body)
    if privacy:
        fields = (privacy.without_private_values(privacy.censored(fields)) or {}) | {"visibility": "public"}
        body = privacy.censored(body)
    # All else is derived from what is left, so that nothing private comes back that way.
    draft = note if (fields, body) == (note.header.tree, note.body) else build_note(note.path, fields, body)
    title = privacy.title_of(note, row, draft, view) if privacy and view else row.title
    derived = _derived(draft, row._replace(title=title), kind)
    derived |= {key: redact_summary(derived[key], draft.text) for key in ("title", "description") if key in derived}
    displaced = {f"original_{key}": fields[key] for key in derived if _would_be_lost(key, fields.get(key))}
    fields = {key: derived[key] for key in derived if key not in fields} | fields | derived | displaced
    body = enriching.with_citations(draft)[draft.header.body_start :]
    if fields == note.header.tree and not privacy and _is_sound(note):
        return Concept(fields, note.text[: note.header.body_start].lstrip() + body)
    return Concept(fields, render_header(fields) + "\n" * (not note.header.present) + body)


def _would_be_lost(key: str, value: Any) -> bool:
    """Whether the text that is derived for `key` cannot say what its mapping or list did."""
    return bool(value) and (isinstance(value, dict) or (isinstance(value, list) and key in ("timestamp", "status")))


def _is_sound(note: Note) -> bool:
    keys = [key for key, _, _ in top_level_blocks(note.header.source)]
    return not note.header.problem and len(keys) == len(set(keys))


def _derived(note: Note, row: Row, kind: str) -> dict[str, Any]:
    """The recommended fields that the note lacks, or has in a form that other readers would not take."""
    tree = note.header.tree
    types = note.header.texts("metadata.type", "type", "orb_type")
    is_dated = row.dated and "generated" not in tree
    candidates = {
        "type": types[0] if types else kind,
        "title": row.title,
        "description": note.description,
        "timestamp": _timestamp(note, row) if is_dated else None,
        "status": "archived" if row.retired and not note.field("superseded_by") else None,
    }
    derived: dict[str, Any] = {
        key: value
        for key, value in candidates.items()
        if value and not (isinstance(tree.get(key), str) and note.header.text(key))
    }
    if types[1:]:
        derived["types"] = types
    if not isinstance(tree.get("tags"), list) and (tags := note.tags):
        derived["tags"] = tags
    return enriching.recommended_fields(note, row.title) | derived if project_type(note.field("type")) else derived


def _timestamp(note: Note, row: Row) -> str:
    """The note's date, with the time of day if it states one. The file's own time would differ in a copy."""
    for key in DATE_KEYS:
        if (moment := utc_moment(note.field(key))) and moment.startswith(row.date):
            return moment
    return f"{row.date[:10]}T00:00:00Z"


class BundleFile(NamedTuple):
    """`origin` is the store's file that it was made from, if any."""

    path: str
    content: bytes | Path
    origin: str | None = None


def is_concept(path: str) -> bool:
    return is_markdown(path) and name_of(path) not in (INDEX, LOG)


def bundle_of(
    view: StoreView, privacy: Privacy | None = None, moves: Mapping[str, str] | None = None
) -> Iterator[BundleFile]:
    """One file at a time. With `privacy`, only what is public. `moves` gives some notes another path."""
    return _Bundle(view, privacy, moves or {}).files()


class _Bundle:
    def __init__(self, view: StoreView, privacy: Privacy | None, moves: Mapping[str, str]) -> None:
        self._view, self._privacy = view, privacy
        self._rows = {row.path: row for row in view.tables.notes()}
        # An index or log speaks of every note, so a public bundle gets new ones.
        self._reserved = {} if privacy else {path: self._note(path) for path in view.tables.reserved_paths()}
        self._reserved |= without_forgotten(view, self._reserved.values())
        attachments = [path for path in view.sweep.files if not is_markdown(path)]
        paths = sorted(privacy.public if privacy else [*self._rows, *self._reserved, *attachments])
        roles = {path: self._role_of(file) for path, file in self._reserved.items()}
        self._places = _places({path: moves.get(path, path) for path in paths}, roles)
        self._linker = Linker(view.resolver(), self._places, privacy.stand_in if privacy else None)
        self._listed: list[tuple[IndexItem, str | None]] = []
        self._by_day = defaultdict[str, list[IndexItem]](list)
        self._version = "0.1"

    def _note(self, path: str) -> Note:
        return Note(path, as_written_elsewhere(self._view.scope.read(path) or b""))

    def _role_of(self, file: Note) -> str | None:
        """The reserved name that the file keeps. A log in a form of its own becomes a concept."""
        if self._view.reading.is_index(file.path):
            return INDEX
        conforms = not any(errors_in(Note(LOG, regrouped(file.body).encode()))) and not file.header.problem
        return LOG if name_of(file.path).lower() == LOG and conforms else None

    def files(self) -> Iterator[BundleFile]:
        indexes, damaged = {}, []
        for path, place in with_progress("Exporting", self._places.items(), len(self._places)):
            if not is_markdown(path):
                yield from self._attachment(path, place)
            elif is_concept(place):
                note = self._reserved.get(path) or self._note(path)
                if (note.header.problem and note.header.problem.code != TOML) or find_encoding_problem(note.data):
                    damaged.append(path)
                yield BundleFile(place, self._concept(note, place).encode(), path)
            elif name_of(place) == INDEX:
                indexes[place] = self._linker.relinked(path, self._reserved[path].body).lstrip("\n")
            else:
                log = self._reserved[path]
                text = log.text[: log.header.body_start] + self._linker.relinked(path, regrouped(log.body))
                yield BundleFile(place, text.encode(), path)
        origins = {place: path for path, place in self._places.items()}
        for path, text in sorted(build_indexes(self._listed, indexes).items()):
            header = self._root_header(origins.get(path)) if path == INDEX else ""
            yield BundleFile(path, (header + text).encode(), origins.get(path))
        if LOG not in origins:
            yield BundleFile(LOG, self._log().encode())
        if self._privacy:
            self._privacy.report()
        if damaged:
            warn(
                "bad-header", f"not valid YAML or UTF-8, and exported as far as they could be read: {some_of(damaged)}."
            )

    def _attachment(self, path: str, place: str) -> Iterator[BundleFile]:
        try:
            file = self._view.scope.locate(path)
        except MemfoldError as error:
            warn("skipped-file", f"left out an attachment: {error}")
        else:
            if file.is_file():
                yield BundleFile(place, file, path)

    def _concept(self, note: Note, place: str) -> str:
        rules, row = self._view.reading, self._rows.get(note.path)
        kind = type_by_place(self._view, note.path) if row else "journal"
        row = row or row_of(note, self._view.root, rules, [], 0)
        fields, text = concept_of(note, row, kind, self._linker, self._privacy)
        item = IndexItem(place, *(redact_summary(str(fields.get(key) or ""), text) for key in ("title", "description")))
        self._listed.append((item, str(fields["type"])))
        if row.dated:
            self._by_day[row.date[:10]].append(item)
        if isinstance(fields.get("generated"), dict):
            self._version = "0.2"
        return text

    def _root_header(self, origin: str | None) -> str:
        own = self._reserved[origin].header.tree if origin else {}
        fields = {"okf_version": "", **own, PUBLIC_MARK: "public" if self._privacy else None}
        # As text, or 0.1 would be a number.
        return render_header(fields | {"okf_version": "".join(own.get("okf_version") or self._version)}) + "\n"

    def _log(self) -> str:
        lines = ["# Log"]
        for day, items in sorted(self._by_day.items(), reverse=True):
            links = (f"[{escape_label(one_line(item.label))}]({link_from_root(item.path)})" for item in items)
            lines += ["", f"## {day}", "", *(f"* **Update**: {link}" for link in links)]
        return "\n".join(lines) + "\n"


def _places(wanted: Mapping[str, str], roles: dict[str, str | None]) -> dict[str, str]:
    """A path in the bundle for each file: inside it, not hidden, not reserved, and its own on any disk."""
    places, taken = {}, set()
    # `otter.md` keeps its name before `otter.markdown` can take it.
    for path, wish in sorted(wanted.items(), key=lambda pair: pair[1].lower().endswith(".markdown")):
        folders = [name.lstrip(".") for name in folder_of(wish).split("/")]
        folder, name = "".join(f"{name}/" for name in folders if name), name_of(wish).lstrip(".")
        stem, dot, suffix = f"{without_suffix(name)}.md".rpartition(".") if is_markdown(name) else name.partition(".")
        if role := roles.get(path):
            stem = note_id(role)
        elif fold_case(f"{stem}.{suffix}") in (INDEX, LOG):
            stem += "-note"
        candidates = (folder + each + dot + suffix for each in Pattern().numbered(stem))
        places[path] = next(place for place in candidates if fold_case(place) not in taken)
        taken.add(fold_case(places[path]))
    return places


def without_forgotten(view: StoreView, reserved: Iterable[Note]) -> dict[str, Note]:
    """The logs among these files, by path, without any entry about a note that one of them says was deleted."""
    logs = [file for file in reserved if view.reading.is_log(file.path)]
    deleted = {path for log in logs for path in _deleted_in(log)}
    if not deleted:
        return {}
    # A wikilink gives only a name.
    gone = deleted - view.sweep.stamps.keys() - {stem_of(path) for path in view.sweep.stamps}
    texts = ((log, _without(view, log, _without_predecessors(view, log), gone)) for log in logs)
    return {log.path: Note(log.path, text.encode()) for log, text in texts if text != log.text}


def _without(view: StoreView, log: Note, text: str, paths: Collection[str]) -> str:
    return view.planner.without_events(text, lambda line: links_to_any(log.path, possible_targets(line), paths))


def _deleted_in(log: Note) -> dict[str, re.Match[str]]:
    """The latest entry that deletes each note. Its first link names the note, and any other is part of the reason."""
    entries = list(_DELETION.finditer(log.text))
    return {
        path_from(log.path, target) if is_markdown(target) else target: entry
        for entry in (entries if _is_oldest_first(log) else reversed(entries))
        for target in islice(possible_targets(entry[0]), 1)
    }


def _without_predecessors(view: StoreView, log: Note) -> str:
    """Where a new note has taken a forgotten one's path, the entries up to the deletion are about the old one."""
    reused = {path for path in _deleted_in(log) if path in view.sweep.stamps}
    for path in sorted(reused):
        if entry := _deleted_in(log).get(path):
            if _is_oldest_first(log):
                text = _without(view, log, log.text[: entry.end()], [path]) + log.text[entry.end() :]
            else:
                text = log.text[: entry.start()] + _without(view, log, log.text[entry.start() :], [path])
            log = Note(log.path, text.encode())
    return log.text


def _is_oldest_first(log: Note) -> bool:
    days = list(islice(filter(None, (day_of(found[0]) for found in re.finditer("^##.*", log.text, re.MULTILINE))), 2))
    return len(days) == 2 and days[0] < days[1]
