"""Resolve links to files, and find a note's outgoing links and backlinks.

Wikilinks follow Obsidian's rules, and links to paths follow OKF's.
"""

import posixpath
import unicodedata
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from functools import cached_property
from typing import Literal, NamedTuple

from memfold.catalog.catalog import Catalog
from memfold.catalog.source import ReadingRules, Source
from memfold.catalog.tables import Row, Tables
from memfold.markdown.links import Link
from memfold.markdown.names import (
    fold_case,
    folder_of,
    is_markdown,
    name_key,
    note_id,
    stem_of,
    with_parents,
    without_suffix,
)
from memfold.markdown.note import Note
from memfold.markdown.text import line_at

State = Literal["resolved", "ambiguous", "missing", "external"]


class Resolution(NamedTuple):
    """The files that a link may refer to: one if it is resolved, and several if it is ambiguous."""

    state: State
    candidates: tuple[str, ...] = ()

    @property
    def path(self) -> str | None:
        return self.candidates[0] if self.state == "resolved" else None


def link_names(tables: Tables, rules: ReadingRules) -> list[tuple[str, str]]:
    """Return each name that a link may use instead of a file's, with its note's path."""
    return tables.link_names() if rules.naming else tables.name_fields() if rules.links_by_name else []


class Resolver:
    """Resolves links among the files at `paths`. `names` is the result of `link_names`."""

    def __init__(self, paths: Iterable[str], rules: ReadingRules, names: Iterable[tuple[str, str]]) -> None:
        self._rules = rules
        self._paths, self._names = list(paths), list(names) if rules.links_by_name or rules.naming else None
        # A move resolves a few names among thousands, so these are filled one name at a time, on demand.
        self._by_path: dict[str, dict[str, list[str]]] = {}
        self._by_ending: dict[str, tuple[list[str], list[str]]] = {}

    def with_changes(
        self, gone: Collection[str], added: Collection[str], names: Iterable[tuple[str, str]]
    ) -> "Resolver":
        """Return a resolver for the same files without `gone` and with `added`. It reuses this one's grouping."""
        changed = Resolver([path for path in self._paths if path not in gone and path not in added], self._rules, names)
        changed._paths += added
        changed._by_file_name = self._by_file_name | {
            name: [path for path in {*self._by_file_name.get(name, ()), *paths} if path in added or path not in gone]
            for name, paths in _by_file_name([*gone, *added]).items()
        }
        return changed

    @cached_property
    def _by_file_name(self) -> dict[str, list[str]]:
        return _by_file_name(self._paths)

    @cached_property
    def _folders(self) -> set[str]:
        return with_parents(map(folder_of, self._paths))

    @cached_property
    def _by_name(self) -> dict[str, set[str]]:
        by_name = defaultdict(set)
        stems = ((stem_of(path), path) for path in self._paths if is_markdown(path) and not self._rules.naming)
        for name, path in () if self._names is None else (*stems, *self._names):
            by_name[name_key(name)].add(path)
        return by_name

    def _at_ignoring_case(self, path: str) -> list[str]:
        """Return the files at this path, ignoring letter case."""
        name = fold_case(path.rpartition("/")[2])
        if name not in self._by_path:
            self._by_path[name] = {}
            for each in sorted(self._by_file_name.get(name, ())):
                self._by_path[name].setdefault(fold_case(each), []).append(each)
        return self._by_path[name].get(fold_case(path), [])

    def resolve(self, source: str, link: Link) -> Resolution:
        """Return where a link leads. `source` is the path of the note that contains it."""
        if link.is_url:
            return Resolution("external")
        target = link.target
        if link.style == "path":
            return _resolution([path for path in self._at(target) if note_id(path) == note_id(target)])
        if link.is_by_name and self._rules.naming and (named := self._by_naming(source, target)):
            return _resolution(named)
        if link.style == "tag":
            return Resolution("missing")
        relative = posixpath.normpath(posixpath.join(folder_of(source), target)).lstrip("/")
        if relative.partition("/")[0] == ".." and not source.startswith("../") and not self._at(relative):
            return Resolution("external")
        if link.style != "wiki" and self._rules.exact_paths:
            # Before OKF 0.3, a path in a header could be relative to the root without a leading slash.
            places = [relative, *([target] if link.style == "field" else [])]
            found = [
                path
                for place in places
                for path in self._at(place)
                if _comparable_path(path) == _comparable_path(place)
            ][:1]
        elif target.startswith(("/", "./", "../")):
            found = self._at(relative)
        elif link.is_by_name:
            found = (
                self._at(target)
                or self._ending_with(source, target)
                or self._named(target)
                or self._bundle_note(target)
            )
        else:
            found = self._at(relative) or self._at(target) or self._ending_with(source, target)
        if not found and not link.is_by_name and (relative == "." or relative in self._folders):
            return Resolution("resolved", (relative,))
        return _resolution(found)

    def _by_naming(self, source: str, name: str) -> list[str]:
        """Return the notes that have a name. Prefer one whose file spells it so, and then one beside `source`."""
        found, naming = sorted(self._by_name.get(name_key(name), ())), self._rules.naming
        if found[1:] and naming:
            exact = [path for path in found if fold_case(naming.title_in(path) or stem_of(path)) == fold_case(name)]
            found = exact or found
        return [path for path in found if folder_of(path) == folder_of(source)] or found

    def _at(self, path: str) -> list[str]:
        """Return the files at this path, with or without a Markdown suffix. An exact match hides the others."""
        for candidate in _possible_paths(path):
            if found := self._at_ignoring_case(candidate):
                return [candidate] if candidate in found else found
        return []

    def _ending_with(self, source: str, target: str) -> list[str]:
        """Return the shallowest files whose paths end with `target`, preferring those under the source's folder."""
        if target not in self._by_ending:
            endings = (f"/{fold_case(candidate)}" for candidate in _possible_paths(target))
            same_name = ((end, self._by_file_name.get(end.rpartition("/")[2], ())) for end in endings)
            matches = (sorted(path for path in paths if fold_case(path).endswith(end)) for end, paths in same_name)
            found: list[str] = next(filter(None, matches), [])
            self._by_ending[target] = found, _shallowest(found)
        found, shallowest = self._by_ending[target]
        folder = folder_of(source)
        # `0` is the character after `/`, so this slice holds the paths under the folder.
        return _shallowest(found[bisect_left(found, f"{folder}/") : bisect_left(found, f"{folder}0")]) or shallowest

    def _bundle_note(self, target: str) -> list[str]:
        return self._at(f"{note_id(target)}/{stem_of(target)}") if self._rules.bundles else []

    def _named(self, target: str) -> list[str]:
        return sorted(self._by_name.get(name_key(note_id(target)), ()))


def _resolution(found: list[str]) -> Resolution:
    return Resolution("ambiguous" if found[1:] else "resolved" if found else "missing", tuple(found))


def _by_file_name(paths: Iterable[str]) -> dict[str, list[str]]:
    grouped = defaultdict(list)
    for path in paths:
        grouped[fold_case(path.rpartition("/")[2])].append(path)
    return grouped


def _possible_paths(target: str) -> tuple[str, ...]:
    """Return the paths that a link's target may stand for, in order of preference."""
    return (target,) if is_markdown(target) else (f"{target}.md", target, f"{target}.markdown")


def _shallowest(paths: list[str]) -> list[str]:
    depth = min((path.count("/") for path in paths), default=0)
    return [path for path in paths if path.count("/") == depth]


def _comparable_path(path: str) -> str:
    return unicodedata.normalize("NFC", without_suffix(path))


class LinkGraph:
    """The links between a store's notes. The catalog gives candidates for backlinks, which are checked in the files."""

    def __init__(self, catalog: Catalog, source: Source) -> None:
        self._tables, self._scope, self._syntax = catalog.tables, source.scope, source.rules.syntax
        self._names = link_names(self._tables, source.rules)
        self._resolver = Resolver(catalog.sweep_of(source.scope.root).files, source.rules, self._names)

    def note(self, path: str) -> Note:
        """Read a note. One that was deleted since the last refresh reads as empty."""
        return Note(path, self._scope.read(path) or b"", self._syntax)

    def outgoing(self, note: Note) -> list[tuple[Link, Resolution]]:
        return [(link, self._resolver.resolve(note.path, link)) for link in note.links]

    def incoming(self, note: Note) -> Iterator[tuple[Row, int]]:
        """Yield each other note that links to this one, with its first link's line. Indexes and logs are skipped."""
        names = {note.stem, *(stem_of(name) for name, path in self._names if path == note.path)}
        for row in sorted({row for name in names for row in self._tables.linking_to(name)}, key=lambda row: row.path):
            source = self.note(row.path)
            link = next((link for link, found in self.outgoing(source) if found.path == note.path), None)
            if link and row.path != note.path:
                yield row, line_at(source.text, link.start)
