"""Turning a store of any layout into the files of a bundle: concepts, attachments, indexes and a log.

Each concept keeps its note's header and text, and gains the fields that other OKF readers need.
"""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from memfold.catalog.parser import DATE_KEYS, row_of
from memfold.catalog.tables import Row
from memfold.disclosure import redact_summary
from memfold.disclosure.public import build_note
from memfold.errors import MemfoldError
from memfold.layout.naming import Pattern
from memfold.markdown.header import TOML, render_header, top_level_blocks
from memfold.markdown.index_file import IndexItem
from memfold.markdown.links import encode_target, escape_label, path_from, possible_targets
from memfold.markdown.log_file import day_of
from memfold.markdown.names import fold_case, folder_of, is_markdown, note_id, stem_of, without_suffix
from memfold.markdown.note import Note
from memfold.markdown.text import as_utf8, find_encoding_problem, one_line
from memfold.notices import some_of, warn, with_progress
from memfold.okf.conformance import INDEX, LOG, PUBLIC_MARK, find_errors
from memfold.okf.exporter.privacy import Privacy, name_of
from memfold.okf.fields import implied_type, recommended_fields, with_citations
from memfold.okf.indexes import build_indexes
from memfold.okf.links import BundleLinker
from memfold.okf.logs import group_by_day
from memfold.okf.project_memory import project_type, utc_timestamp
from memfold.storage.purge.mentions import links_to_any
from memfold.store.view import StoreView

_DELETION = re.compile(r"^[ \t]*[-*+] +[*_]*(?:delet|forg[oe]t)\w*[*_:\s]+\[.*\n?", re.IGNORECASE | re.MULTILINE)


class _Concept(NamedTuple):
    fields: dict[str, Any]
    text: str


def _normalise(data: bytes) -> bytes:
    """Return the text as UTF-8 with LF line endings. Many readers fail on UTF-16, a BOM, or CRLF in a header."""
    data = as_utf8(data).removeprefix(b"\xef\xbb\xbf")
    return data.replace(b"\r\n" if b"\n" in data else b"\r", b"\n")


def _build_concept(note: Note, row: Row, default_type: str, linker: BundleLinker, privacy: Privacy | None) -> _Concept:
    """Return a note as a concept. With `privacy`, its private text is removed."""
    view = privacy.view_of(note) if privacy else None
    shown = privacy.without_links_to_private_headings(view.shown if view else note) if privacy else note
    fields, body = linker.rewrite_value(note.path, shown.header.tree), linker.rewrite(note.path, shown.body)
    if privacy:
        fields = (privacy.without_private_values(privacy.redact_denied(fields)) or {}) | {"visibility": "public"}
        body = privacy.redact_denied(body)
    # Derive the other fields from the text that is left, so that they contain nothing private.
    draft = note if (fields, body) == (note.header.tree, note.body) else build_note(note.path, fields, body)
    title = privacy.title_of(note, row, draft, view) if privacy else row.title
    derived = _derive_fields(draft, row._replace(title=title), default_type)
    derived |= {key: redact_summary(derived[key], draft.text) for key in ("title", "description") if key in derived}
    originals = {f"original_{key}": fields[key] for key in derived if _would_be_lost(key, fields.get(key))}
    fields = {key: derived[key] for key in derived if key not in fields} | fields | derived | originals
    body = with_citations(draft)[draft.header.body_start :]
    if fields == note.header.tree and not privacy and _has_valid_header(note):
        return _Concept(fields, note.text[: note.header.body_start].lstrip() + body)
    return _Concept(fields, render_header(fields) + "\n" * (not shown.header.present) + body)


def _would_be_lost(key: str, value: Any) -> bool:
    """Whether replacing this mapping or list with derived text would lose information."""
    return bool(value) and (isinstance(value, dict) or (isinstance(value, list) and key in ("timestamp", "status")))


def _has_valid_header(note: Note) -> bool:
    keys = [key for key, _, _ in top_level_blocks(note.header.source)]
    return not (note.header.problem or note.header.is_bare) and len(keys) == len(set(keys))


def _derive_fields(note: Note, row: Row, default_type: str) -> dict[str, Any]:
    """Return the recommended fields that the note lacks, or has in a form that other readers would reject."""
    tree = note.header.tree
    types = note.header.texts("metadata.type", "type", "orb_type")
    is_dated = row.dated and "generated" not in tree
    candidates = {
        "type": types[0] if types else default_type,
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
    return recommended_fields(note, row.title) | derived if project_type(note.field("type")) else derived


def _timestamp(note: Note, row: Row) -> str:
    """Return the note's date, with the time of day if it states one. The file's mtime would differ in a copy."""
    for key in DATE_KEYS:
        if (moment := utc_timestamp(note.field(key))) and moment.startswith(row.date):
            return moment
    return f"{row.date[:10]}T00:00:00Z"


class BundleFile(NamedTuple):
    """`origin` is the path of the store's file that it was made from, or None if it was generated."""

    path: str
    content: bytes | Path
    origin: str | None = None


def is_concept(path: str) -> bool:
    return is_markdown(path) and name_of(path) not in (INDEX, LOG)


def build_bundle(
    view: StoreView, privacy: Privacy | None = None, moves: Mapping[str, str] | None = None, *, relative: bool = True
) -> Iterator[BundleFile]:
    """Yield the bundle's files. With `privacy`, yield only what is public. `moves` gives some notes a new path.

    Links are made relative, unless `relative` is false.
    """
    return _BundleBuilder(view, privacy, moves or {}, relative=relative).files()


class _BundleBuilder:
    def __init__(self, view: StoreView, privacy: Privacy | None, moves: Mapping[str, str], *, relative: bool) -> None:
        self._view, self._privacy = view, privacy
        self._rows = {row.path: row for row in (*view.tables.notes(), *view.unsearched_rows())}
        # An index or a log may mention private notes, so a public bundle gets new ones.
        self._reserved = {} if privacy else {path: self._note(path) for path in view.tables.reserved_paths()}
        self._reserved |= _logs_without_forgotten(view, self._reserved.values())
        attachments = [path for path in view.sweep.files if not is_markdown(path)]
        paths = sorted(privacy.public if privacy else [*self._rows, *self._reserved, *attachments])
        reserved_names = {path: self._reserved_name(file) for path, file in self._reserved.items()}
        self._bundle_paths = _choose_paths({path: moves.get(path, path) for path in paths}, reserved_names)
        replace_link = privacy.link_replacement if privacy else None
        self._linker = BundleLinker(
            view.resolver(), self._bundle_paths, replace_link, view.reading.syntax, relative=relative
        )
        self._listed: list[tuple[IndexItem, str | None]] = []
        self._by_day = defaultdict[str, list[IndexItem]](list)
        self._version = "0.1"

    def _note(self, path: str) -> Note:
        return Note(path, _normalise(self._view.scope.read(path) or b""), self._view.reading.syntax)

    def _reserved_name(self, file: Note) -> str | None:
        """Return the reserved name that the file keeps, or None for a log in another format. That becomes a concept."""
        if self._view.reading.is_index(file.path):
            return INDEX
        conforms = not any(find_errors(Note(LOG, group_by_day(file.body).encode()))) and not file.header.problem
        return LOG if name_of(file.path).lower() == LOG and conforms else None

    def files(self) -> Iterator[BundleFile]:
        indexes, damaged = {}, []
        for path, bundle_path in with_progress("Exporting", self._bundle_paths.items(), len(self._bundle_paths)):
            if not is_markdown(path):
                yield from self._attachment(path, bundle_path)
            elif is_concept(bundle_path):
                note = self._reserved.get(path) or self._note(path)
                if (note.header.problem and note.header.problem.code != TOML) or find_encoding_problem(note.data):
                    damaged.append(path)
                yield BundleFile(bundle_path, self._concept(note, bundle_path).encode(), path)
            elif name_of(bundle_path) == INDEX:
                indexes[bundle_path] = self._linker.rewrite(path, self._reserved[path].body).lstrip("\n")
            else:
                log = self._reserved[path]
                text = log.text[: log.header.body_start] + self._linker.rewrite(path, group_by_day(log.body))
                yield BundleFile(bundle_path, text.encode(), path)
        origins = {bundle_path: path for path, bundle_path in self._bundle_paths.items()}
        for path, text in sorted(build_indexes(self._listed, indexes).items()):
            header = self._root_header(origins.get(path)) if path == INDEX else ""
            yield BundleFile(path, (header + text).encode(), origins.get(path))
        if LOG not in origins:
            yield BundleFile(LOG, self._log().encode())
        if self._privacy:
            self._privacy.warn_of_omissions()
        if damaged:
            warn(
                "bad-header",
                f"these notes are not valid YAML or UTF-8, so they were exported only in part: {some_of(damaged)}.",
            )

    def _attachment(self, path: str, bundle_path: str) -> Iterator[BundleFile]:
        try:
            file = self._view.scope.locate(path)
        except MemfoldError as error:
            warn("skipped-file", f"left out an attachment: {error}")
        else:
            if file.is_file():
                yield BundleFile(bundle_path, file, path)

    def _concept(self, note: Note, bundle_path: str) -> str:
        rules, row = self._view.reading, self._rows.get(note.path)
        default_type = implied_type(self._view, note.path) if row else "journal"
        row = row or row_of(note, self._view.root, rules, [], 0)
        fields, text = _build_concept(note, row, default_type, self._linker, self._privacy)
        item = IndexItem(
            bundle_path, *(redact_summary(str(fields.get(key) or ""), text) for key in ("title", "description"))
        )
        self._listed.append((item, str(fields["type"])))
        if row.dated:
            self._by_day[row.date[:10]].append(item)
        if isinstance(fields.get("generated"), dict):
            self._version = "0.2"
        return text

    def _root_header(self, origin: str | None) -> str:
        own = self._reserved[origin].header.tree if origin else {}
        fields = {"okf_version": "", **own, PUBLIC_MARK: "public" if self._privacy else None}
        # The version must be a string, or YAML would read 0.1 as a number.
        return render_header(fields | {"okf_version": "".join(own.get("okf_version") or self._version)}) + "\n"

    def _log(self) -> str:
        lines = ["# Log"]
        for day, items in sorted(self._by_day.items(), reverse=True):
            links = (f"[{escape_label(one_line(item.label))}]({encode_target(item.path)})" for item in items)
            lines += ["", f"## {day}", "", *(f"* **Update**: {link}" for link in links)]
        return "\n".join(lines) + "\n"


def _choose_paths(wanted: Mapping[str, str], reserved_names: dict[str, str | None]) -> dict[str, str]:
    """Return a bundle path for each file. It is not hidden or reserved, and is unique even if case is ignored."""
    bundle_paths, taken = {}, set()
    # Sorted so that `otter.md` keeps its name, and `otter.markdown` gets another.
    for path, preferred in sorted(wanted.items(), key=lambda pair: pair[1].lower().endswith(".markdown")):
        folders = [name.lstrip(".") for name in folder_of(preferred).split("/")]
        folder, name = "".join(f"{name}/" for name in folders if name), name_of(preferred).lstrip(".")
        stem, dot, suffix = f"{without_suffix(name)}.md".rpartition(".") if is_markdown(name) else name.partition(".")
        if reserved_name := reserved_names.get(path):
            stem = note_id(reserved_name)
        elif fold_case(f"{stem}.{suffix}") in (INDEX, LOG):
            stem += "-note"
        candidates = (folder + each + dot + suffix for each in Pattern().numbered(stem))
        bundle_paths[path] = next(bundle_path for bundle_path in candidates if fold_case(bundle_path) not in taken)
        taken.add(fold_case(bundle_paths[path]))
    return bundle_paths


def _logs_without_forgotten(view: StoreView, reserved: Iterable[Note]) -> dict[str, Note]:
    """Return the logs that change when every entry about a deleted note is removed, by path.

    A log is append-only, so it still has the titles of forgotten notes. They must not leave the store.
    """
    logs = [file for file in reserved if view.reading.is_log(file.path)]
    deleted = {path for log in logs for path in _find_deletions(log)}
    if not deleted:
        return {}
    # A wikilink gives only a name.
    gone = deleted - view.sweep.stamps.keys() - {stem_of(path) for path in view.sweep.stamps}
    texts = ((log, _without_entries_for(view, log, _without_earlier_notes(view, log), gone)) for log in logs)
    return {log.path: Note(log.path, text.encode()) for log, text in texts if text != log.text}


def _without_entries_for(view: StoreView, log: Note, text: str, paths: Collection[str]) -> str:
    return view.planner.without_events(text, lambda line: links_to_any(log.path, possible_targets(line), paths))


def _find_deletions(log: Note) -> dict[str, re.Match[str]]:
    """Return the latest deletion entry for each note. Its first link names the note; others belong to the reason."""
    entries = list(_DELETION.finditer(log.text))
    return {
        path_from(log.path, target) if is_markdown(target) else target: entry
        for entry in (entries if _is_oldest_first(log) else reversed(entries))
        for target in islice(possible_targets(entry[0]), 1)
    }


def _without_earlier_notes(view: StoreView, log: Note) -> str:
    """Remove the entries about a forgotten note whose path a new note now has: those up to the deletion."""
    reused = {path for path in _find_deletions(log) if path in view.sweep.stamps}
    for path in sorted(reused):
        if entry := _find_deletions(log).get(path):
            if _is_oldest_first(log):
                text = _without_entries_for(view, log, log.text[: entry.end()], [path]) + log.text[entry.end() :]
            else:
                text = log.text[: entry.start()] + _without_entries_for(view, log, log.text[entry.start() :], [path])
            log = Note(log.path, text.encode())
    return log.text


def _is_oldest_first(log: Note) -> bool:
    days = list(islice(filter(None, (day_of(found[0]) for found in re.finditer("^##.*", log.text, re.MULTILINE))), 2))
    return len(days) == 2 and days[0] < days[1]
