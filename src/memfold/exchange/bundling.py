"""A store of any layout as the files of an OKF bundle. The same store gives the same files."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

from memfold.catalog.reading import row_of
from memfold.disclosure import for_listing
from memfold.errors import MemfoldError
from memfold.exchange.concepts import as_written_elsewhere, concept_of
from memfold.exchange.forgotten import without_forgotten
from memfold.exchange.privacy import Privacy, name_of
from memfold.layouts.naming import Pattern
from memfold.layouts.okf.conformance import INDEX, LOG, PUBLIC_MARK, errors_in
from memfold.layouts.okf.enriching import type_by_place
from memfold.layouts.okf.flat_log import regrouped
from memfold.layouts.okf.linking import Linker
from memfold.layouts.okf.listings import from_root, indexes_for
from memfold.layouts.planner import Planner
from memfold.markdown.encoding import flaw_in
from memfold.markdown.folding import fold_case, folder_of, is_markdown, note_id, without_suffix
from memfold.markdown.header import TOML
from memfold.markdown.header_edit import render_header
from memfold.markdown.lines import one_line
from memfold.markdown.links import escape_label
from memfold.markdown.listing import Item
from memfold.markdown.note import Note
from memfold.notices import some_of, warn, with_progress


class BundleFile(NamedTuple):
    """`origin` is the store's file that it was made from, if any."""

    path: str
    content: bytes | Path
    origin: str | None = None


def is_concept(path: str) -> bool:
    return is_markdown(path) and name_of(path) not in (INDEX, LOG)


def bundle_of(
    planner: Planner, privacy: Privacy | None = None, moves: Mapping[str, str] | None = None
) -> Iterator[BundleFile]:
    """One file at a time. With `privacy`, only what is public. `moves` gives some notes another path."""
    return _Bundle(planner, privacy, moves or {}).files()


class _Bundle:
    def __init__(self, planner: Planner, privacy: Privacy | None, moves: Mapping[str, str]) -> None:
        self._planner, self._privacy = planner, privacy
        self._rows = {row.path: row for row in planner.tables.notes()}
        # An index or log speaks of every note, so a public bundle gets new ones.
        self._reserved = {} if privacy else {path: self._note(path) for path in planner.tables.reserved()}
        self._reserved |= without_forgotten(planner, self._reserved.values())
        attachments = [path for path in planner.sweep.files if not is_markdown(path)]
        paths = sorted(privacy.public if privacy else [*self._rows, *self._reserved, *attachments])
        roles = {path: self._role_of(file) for path, file in self._reserved.items()}
        self._places = _places({path: moves.get(path, path) for path in paths}, roles)
        self._linker = Linker(planner.resolver(), self._places, privacy.stand_in if privacy else None)
        self._listed: list[tuple[Item, str | None]] = []
        self._by_day = defaultdict[str, list[Item]](list)
        self._version = "0.1"

    def _note(self, path: str) -> Note:
        return Note(path, as_written_elsewhere(self._planner.change.scope.read(path) or b""))

    def _role_of(self, file: Note) -> str | None:
        """The reserved name that the file keeps. A log in a form of its own becomes a concept."""
        if self._planner.reading.is_index(file.path):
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
                if (note.header.problem and note.header.problem.code != TOML) or flaw_in(note.data):
                    damaged.append(path)
                yield BundleFile(place, self._concept(note, place).encode(), path)
            elif name_of(place) == INDEX:
                indexes[place] = self._linker.relinked(path, self._reserved[path].body).lstrip("\n")
            else:
                log = self._reserved[path]
                text = log.text[: log.header.body_start] + self._linker.relinked(path, regrouped(log.body))
                yield BundleFile(place, text.encode(), path)
        origins = {place: path for path, place in self._places.items()}
        for path, text in sorted(indexes_for(self._listed, indexes).items()):
            header = self._root_header(origins.get(path)) if path == INDEX else ""
            yield BundleFile(path, (header + text).encode(), origins.get(path))
        if LOG not in origins:
            yield BundleFile(LOG, self._log().encode())
        if self._privacy:
            self._privacy.report()
        if damaged:
            warn(f"not valid YAML or UTF-8, and exported as far as they could be read: {some_of(damaged)}.")

    def _attachment(self, path: str, place: str) -> Iterator[BundleFile]:
        try:
            file = self._planner.change.scope.locate(path)
        except MemfoldError as error:
            warn(f"left out an attachment: {error}")
        else:
            if file.is_file():
                yield BundleFile(place, file, path)

    def _concept(self, note: Note, place: str) -> str:
        rules, row = self._planner.reading, self._rows.get(note.path)
        kind = type_by_place(note.path, rules) if row else "journal"
        row = row or row_of(note, self._planner.change.scope.root, rules, [], 0)
        fields, text = concept_of(note, row, kind, self._linker, self._privacy)
        item = Item(place, *(for_listing(str(fields.get(key) or ""), text) for key in ("title", "description")))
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
            links = (f"[{escape_label(one_line(item.label))}]({from_root(item.path)})" for item in items)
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
