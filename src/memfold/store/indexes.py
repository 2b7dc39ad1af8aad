"""Read and update a store's index files: which one lists a note, under which heading, and within what cap.

In a layout with a single index, a hub that the index lists counts as part of it, and so does a hub that a hub lists.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING

from memfold.catalog.index_files import IndexFiles
from memfold.catalog.source import ReadingRules
from memfold.catalog.tables import NameKind, Tables
from memfold.disclosure import redact_summary
from memfold.errors import MemfoldError
from memfold.markdown.hubs import is_hub, is_mostly_links
from memfold.markdown.index_file import IndexEntry, IndexFile, IndexItem
from memfold.markdown.links import path_from, possible_targets
from memfold.markdown.names import fold_case, folder_of, is_markdown, name_key, note_id, note_path, stem_of
from memfold.markdown.note import Note
from memfold.markdown.text import readable_text, shorten
from memfold.notices import warn
from memfold.storage.change import Change, Files

if TYPE_CHECKING:
    from memfold.layout.planner import Cap, IndexRules


class IndexReader:
    """Finds the index files above a note, and the note's lines in them."""

    def __init__(self, files: Files, reading: ReadingRules, tables: Tables) -> None:
        self._files, self._reading, self._tables = files, reading, tables
        self._as_spelled = {reserved.lower(): reserved for reserved in tables.reserved_paths()}
        self._has_hubs = reading.has_hubs

    def files_above(self, path: str, name: str | None) -> list[str]:
        """List the existing files of this reserved name whose folder holds `path`, nearest first."""
        parts = path.split("/")[:-1] if self._reading.nested else []
        candidates = ("/".join([*parts[:depth], name]) for depth in range(len(parts), -1, -1)) if name else ()
        return [file for each in candidates if self._files.exists(file := self._as_spelled.get(each.lower(), each))]

    def _lines_for(self, listing: IndexFile, path: str) -> list[IndexEntry]:
        """Return the lines for a note, apart from any that gives the exact path of another note."""
        by_path = [
            entry
            for entry in listing.entries_for(path)
            if note_id(entry.path) == note_id(path) or not self._tables.row_at(note_path(note_id(entry.path)))
        ]
        return sorted([*by_path, *self._lines_by_name(listing, path)], key=lambda entry: entry.line)

    def _lines_by_name(self, listing: IndexFile, path: str) -> Iterator[IndexEntry]:
        """Yield the lines whose wikilink has the note's `name` field, or another spelling of its file name."""
        lines = enumerate(listing.visible) if self._reading.links_by_name else ()
        if with_wikilinks := {number: line for number, line in lines if "[[" in line}:
            names = self._names_of(path)
            numbers = (number for number, line in with_wikilinks.items() if any(map(name_key(line).count, names)))
            others = (entry for entry in listing.entries(numbers) if not entry.lists(path))
            yield from (entry for entry in others if self._notes_listed_by(entry) == [path])

    def _names_of(self, path: str) -> set[str]:
        """Return the names that a wikilink may use for a note, as it was before any planned edit."""
        names = [stem_of(path)]
        with suppress(MemfoldError, OSError):
            if self._reading.links_by_name:
                names += filter(None, [Note(path, self._files.scope.read(path) or b"").field("name")])
        return set(map(name_key, names))

    def _notes_listed_by(self, entry: IndexEntry) -> list[str]:
        if row := self._tables.row_at(note_path(note_id(entry.path))):
            return [row.path]
        by_name = entry.is_wiki and self._reading.links_by_name and "/" not in entry.path
        rows = self._tables.named(stem_of(entry.path), [NameKind.STEM, *[NameKind.NAME] * by_name])
        return [row.path for row in rows if by_name or entry.lists(row.path)]

    def _read(self, path: str) -> str:
        return readable_text(self._files.read(path) or b"")

    def _hub_text(self, path: str) -> str:
        """Return a note's text if it is a hub, and otherwise nothing."""
        with suppress(MemfoldError, OSError):
            if not self._reading.is_reserved(path) and is_hub(path, text := self._read(path)):
                return text
        return ""

    def hubs_of(self, path: str) -> list[str]:
        """List the hubs that have a line for a note, whether or not the index leads to them."""
        names = self._names_of(path) if self._has_hubs else ()
        linking = {row.path for name in names for row in self._tables.linking_to(name)} - {path}
        return [hub for hub in sorted(linking) if self._hub_text(hub) and self._read_lines(hub, path)]

    def members_of(self, path: str) -> list[str]:
        """List the notes for which this one has a line, if it is a hub."""
        entries = IndexFile(path, self._hub_text(path) if self._has_hubs else "").entries()
        return sorted({member for entry in entries for member in self._notes_listed_by(entry)} - {path})

    def unlisted(self, paths: Iterable[str]) -> list[str]:
        """Return those of these notes that no index lists, either itself or through hubs."""
        texts = {index: self._read(index) for index in self._paths()}
        index_files = IndexFiles(texts)
        missing = [path for path in paths if not index_files.entries_for(path)]
        pending = list(texts.items()) if missing and self._has_hubs else []
        reached, seen = set[str](), set[str]()
        while pending:
            source, text = pending.pop()
            listed = {path for entry in IndexFile(source, text).entries() for path in self._notes_listed_by(entry)}
            # A sentence such as "Older notes are in [[archive]]" leads to a hub too.
            linked = listed | {note_path(note_id(path_from(source, target))) for target in possible_targets(text)}
            notes = filter(self._tables.row_at, linked - seen)
            pending += [(path, hub) for path in notes if (hub := self._hub_text(path))]
            reached |= listed
            seen |= linked
        return [path for path in missing if path not in reached]

    def above(self, path: str) -> list[str]:
        return self.files_above(path, self._reading.index_name)

    def _read_lines(self, index: str, path: str) -> list[IndexEntry]:
        """Return the lines for a note, even from an index whose encoding could not be written back."""
        return self._lines_for(IndexFile(index, self._read(index)), path)

    def entries_for(self, path: str) -> list[IndexEntry]:
        """Return a note's lines in the indexes above it or, if it has none there, in hubs, if they lead to one."""
        if entries := [entry for index in self.above(path) for entry in self._read_lines(index, path)]:
            return entries
        if not (hubs := self.hubs_of(path)) or self.unlisted([path]):
            return []
        return [entry for hub in hubs for entry in self._read_lines(hub, path)]

    def _paths(self) -> list[str]:
        return list(dict.fromkeys([*self.above(""), *filter(self._reading.is_index, self._tables.reserved_paths())]))

    def texts(self) -> dict[str, str]:
        """Return the text of every index by its path, with any planned edits made."""
        return {path: self._files.text(path) or "" for path in self._paths()}


class Indexes(IndexReader):
    """Plans edits to the index files."""

    def __init__(self, change: Change, reading: ReadingRules, rules: "IndexRules", tables: Tables) -> None:
        super().__init__(change, reading, tables)
        self._change, self._rules = change, rules

    def _listing(self, index: str) -> IndexFile:
        text = self._change.text(index)
        return IndexFile(index, text if text and text.strip() else self._rules.blank * ("/" not in index))

    def _listings_of(self, path: str) -> Iterator[IndexFile]:
        """Yield each index or hub that lists a note. All indexes are read, since any may list any note."""
        for index in dict.fromkeys([*self.above(path), *self._paths(), *self.hubs_of(path)]):
            if self._read_lines(index, path):
                yield self._listing(index)

    def _save(self, listing: IndexFile) -> bool:
        """Save an index. Return False instead if it has grown and is over its cap."""
        text, cap = str(listing), self._rules.cap if self._reading.is_index(listing.path) else None
        if cap and not cap.fits(text) and cap.length_of(text) > cap.length_of(self._change.text(listing.path) or ""):
            return False
        self._change.write(listing.path, text, shared=True)
        return True

    def _is_in_index(self, path: str) -> bool:
        return any(self._read_lines(index, path) for index in self.above(path))

    def _is_users_text(self, listing: IndexFile, entry: IndexEntry, path: str) -> bool:
        """Tell whether a hub's line says something other than what the note's description said before this change."""
        if self._reading.is_index(listing.path) or not entry.summary:
            return False
        return not entry.restates(Note(path, self._change.original(path, limited=False) or b"").description)

    def _redacted(self, path: str, *texts: str) -> list[str]:
        """Redact the texts for a note's line, since every agent loads the index."""
        source = self._change.note(path).text if is_markdown(path) and self._change.exists(path) else ""
        return [redact_summary(text, source) for text in texts]

    def without_secrets(self, notes: Iterable[tuple[IndexItem, str | None]]) -> list[tuple[IndexItem, str | None]]:
        """Redact these lines, each given with its type. Drop the line of a note that has a secret in its path."""
        return [
            (IndexItem(path, *self._redacted(path, label, summary)), type)
            for (path, label, summary), type in notes
            if redact_summary(path) == path
        ]

    def add(self, items: Sequence[IndexItem], type: str | None) -> bool:
        """List notes of one type, in the index that lists the first one's folder. Return False if it is full."""
        if self._rules.cap and items[1:]:
            return all(self.add([item], type) for item in items)
        path = items[0].path
        indexes = self.above(path)
        if not indexes and self._rules.required and self._reading.index_name:
            indexes = [self._reading.index_name]
        if not indexes or not (items := [item for item, _ in self.without_secrets((each, type) for each in items)]):
            return True
        listings = [self._listing(index) for index in indexes]
        siblings = ((listing, _last_sibling(listing, path)) for listing in listings)
        listing, sibling = next((found for found in siblings if found[1]), (listings[0], None))
        listing.add(items, self._rules.style, self._section(listing, path, type, sibling))
        return self._save(listing)

    def add_beside(self, item: IndexItem, other: str) -> bool:
        """List a note in the hubs of the one that it replaces. Return False if that one is not in a hub alone."""
        hubs = [] if self._is_in_index(other) else self.hubs_of(other)
        for listing in map(self._listing, hubs):
            for safe, _ in self.without_secrets([(item, None)]):
                listing.add_in_place_of(self._lines_for(listing, other)[0], safe, self._rules.style)
            self._save(listing)
        return bool(hubs)

    def add_unlisted(self, notes: Sequence[tuple[IndexItem, str | None]]) -> list[str]:
        """List many notes, each with its type, in linear time. Return the paths for which there was no room."""
        unlisted, groups = set(self.unlisted(item.path for item, _ in notes)), defaultdict(list)
        for item, type in notes:
            if item.path in unlisted:
                groups[folder_of(item.path) if self._reading.nested else "", type].append(item)
        full = [items for (_, type), items in groups.items() if not self.add(items, type)]
        return self.unlisted(item.path for items in full for item in items)

    def reword_all(self, changes: Mapping[str, tuple[IndexItem, IndexItem]]) -> None:
        """Update many lines. `changes` has each note's old and new generated line. Hand-written wording is kept."""
        for index, text in self.texts().items() if changes else ():
            listing = IndexFile(index, text)
            for entry in reversed([entry for entry in listing.entries() if entry.path in changes]):
                old, new = changes[entry.path]
                label = new.label if entry.label == old.label != new.label else None
                summary = new.summary if entry.summary == old.summary != new.summary else None
                self._reword(listing, entry, entry.path, label, summary)
            self._save(listing)

    def _reword(self, listing: IndexFile, entry: IndexEntry, path: str, label: str | None, summary: str | None) -> None:
        safe_label, safe_summary = self._redacted(path, label or "", summary or "")
        listing.reword(entry, label=label and safe_label, summary=summary and safe_summary, style=self._rules.style)

    def _section(self, listing: IndexFile, path: str, type: str | None, sibling: IndexEntry | None) -> range | None:
        folder = folder_of(path).rpartition("/")[2]
        if section := listing.section_for([type] if type else []):
            return section
        for same_type in self._tables.sample_of_type(type, 3) if type and listing.headings()[1:] else ():
            for entry in listing.entries_for(same_type.path):
                if not self._is_for_hubs(listing, section := listing.section_of(entry.line)):
                    return section
        if section := listing.section_for([folder] * bool(folder)) or listing.section_for(["other", "misc"]):
            return section
        section = listing.section_of(sibling.line) if sibling else None
        if section and self._is_for_hubs(listing, section) and not self._is_only_a_list(path):
            return listing.add_section("Other")
        if self._rules.adds_headings and type:
            types = {name_key(other) for other in self._tables.types()}
            if not section or name_key(listing.visible[section.start].lstrip("# ")) in types:
                return listing.add_section(redact_summary(type[0].upper() + type[1:]))
        return section

    def _is_for_hubs(self, listing: IndexFile, section: range) -> bool:
        """Tell whether a section has a heading of its own, and lists nothing but hubs."""
        paths = (path for entry in listing.entries(section) for path in self._notes_listed_by(entry) or [""])
        return listing.visible[section.start].startswith("##") and all(map(self._is_only_a_list, paths))

    def _is_only_a_list(self, path: str) -> bool:
        return bool(self._has_hubs and path) and is_mostly_links(path, self._hub_text(path))

    def reword(self, path: str, label: str | None, summary: str | None) -> bool:
        """Change a note's first line in each index; any others are aliases. Return False if an index is too full."""
        if label is None and summary is None:
            return True
        saved = True
        for listing in list(self._listings_of(path)):
            entries = self._lines_for(listing, path)
            is_alias = any(entry.label == label for entry in entries)
            is_kept = self._is_users_text(listing, entries[0], path)
            self._reword(listing, entries[0], path, None if is_alias else label, None if is_kept else summary)
            saved &= self._save(listing)
        return saved

    def remove(self, path: str, *, is_merged: bool = False) -> None:
        """Remove a note's lines.

        A hub's line in the user's own words stays if the index itself lists the note, or if it will lead to the note
        that this one is merged into.
        """
        keeps_text = is_merged or self._is_in_index(path)
        for listing in list(self._listings_of(path)):
            entries = self._lines_for(listing, path)
            entries = [each for each in entries if not (keeps_text and self._is_users_text(listing, each, path))]
            in_hub = [] if self._reading.is_index(listing.path) else entries
            for comment in filter(None, map(listing.comment_on, in_hub)):
                quoted = shorten(redact_summary(comment), 200)
                warn("text-replaced", f"“{quoted}” went with its line in {listing.path}. `memfold undo` restores it.")
            self.remove_entries(listing.path, entries)

    def erase(self, path: str) -> None:
        """Remove every line for a note, whatever it says."""
        for listing in list(self._listings_of(path)):
            self.remove_entries(listing.path, self._lines_for(listing, path))

    def remove_entries(self, index: str, entries: Sequence[IndexEntry]) -> None:
        """Remove these lines. Each is found by its text, from the end, since it may have shifted since it was read."""
        listing = self._listing(index)
        unwanted = defaultdict(set)
        for entry in entries:
            unwanted[entry.link.string].add(entry.path)
        remaining = Counter(line for line, _ in {(entry.link.string, entry.line) for entry in entries})
        for number, line in reversed(list(enumerate(listing.visible))):
            if remaining[line]:
                remaining[line] -= 1
                listing.remove(number, unwanted[line])
        self._save(listing)

    def follow_move(self, old: str, new: str, entries: Sequence[IndexEntry], type: str | None) -> None:
        """Finish a move whose links are rewritten: update bare file names, and move lines to the new folder's index."""
        for listing in list(self._listings_of(old)) if fold_case(old) != fold_case(new) else ():
            for entry in self._lines_for(listing, old):
                if entry.link["target"]:
                    listing.rename(entry, new)
            self._change.write(listing.path, str(listing), shared=True)
        left_behind = set(self.above(old)) - set(self.above(new))
        for index in sorted(left_behind):
            self.remove_entries(index, self._listing(index).entries_for(new))
        nearest = self.above(new)[:1]
        if entries and nearest != self.above(old)[:1] and nearest and not self._listing(nearest[0]).entries_for(new):
            lines = {
                entry.label: IndexItem(new, entry.label or stem_of(new), entry.summary) for entry in reversed(entries)
            }
            self.add(list(reversed(lines.values())), type)
        if cap := self._rules.cap:
            self._require_room(new, cap)

    def _require_room(self, path: str, cap: "Cap") -> None:
        for index in self.above(path):
            before = readable_text(self._change.original(index) or b"")
            if cap.fits(before) and not cap.fits(self._change.text(index) or ""):
                raise MemfoldError("index-full", f"that name would push {index} past its cap. Choose a shorter one.")


def _last_sibling(listing: IndexFile, path: str) -> IndexEntry | None:
    """Return the last line for a note in the same folder, ignoring those under a heading such as "Archived"."""
    retired = listing.section_for(["archive", "archived", "deprecated", "obsolete", "old", "superseded"]) or ()
    entries = listing.entries(number for number in reversed(range(len(listing.visible))) if number not in retired)
    return next((entry for entry in entries if entry.is_wiki or folder_of(entry.path) == folder_of(path)), None)
