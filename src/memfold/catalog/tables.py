"""The catalog's SQLite tables: their schema, the types of their rows, and the queries that commands run on them."""

import json
import sqlite3
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from datetime import date
from enum import IntEnum
from pathlib import Path
from typing import Any, NamedTuple

from memfold.markdown.names import fold_case, name_key, note_id
from memfold.storage.homes import path_hash

MINOR_WEIGHT = 0.5


class NameKind(IntEnum):
    """The ways in which a name can identify a note, strongest first. The numbers are stored."""

    PATH = 0
    STEM = 1
    NAME = 2
    TITLE = 3
    ALIAS = 4


class Row(NamedTuple):
    """A row of the `notes` table: a note, an entry of a many-fact file, an attachment, or an index or log file."""

    key: int
    store: int
    path: str
    title: str
    description: str
    type: str | None
    # `YYYY-MM-DD`, or a UTC time. A note that states no date gets its file's time, and `dated` is false.
    # It is empty if that time is only a checkout's, and git does not have the commit either.
    date: str
    dated: bool
    valid_from: str | None
    valid_until: str | None
    # Whether it is archived, retracted, or superseded with no end date.
    retired: bool
    # Whether it is an index or a log.
    reserved: bool
    # A factor for its search score.
    weight: float
    # The line on which the body starts, counted from 0.
    body_line: int
    # An entry's key, "" for an attachment, or None for a whole file.
    part: str | None = None
    # For an entry: the heading above it, and its lines in the file, counted from 0.
    heading: str | None = None
    first_line: int = 0
    line_count: int = 0

    @property
    def id(self) -> str:
        return note_id(self.path) + (f"#^{self.part}" if self.part else "")

    @property
    def is_attachment(self) -> bool:
        return self.part == ""

    @property
    def is_minor(self) -> bool:
        """Whether this is a template or the like, an index or log, or a file whose entries are searched instead."""
        return self.weight <= MINOR_WEIGHT

    def below_header(self, lines: str) -> str:
        """Return the lines after the header. `lines` is the note's text or its terms, which keep its line breaks."""
        return "".join(lines.split("\n", self.body_line)[self.body_line :])

    @property
    def day(self) -> str:
        """The date as `YYYY-MM-DD`, or `undated` if it is unknown."""
        return local_day(self.date) or "undated"


def local_day(date: str) -> str:
    """Return a day as it is, and the local day of a UTC time."""
    if not date.endswith("Z"):
        return date
    from datetime import datetime

    try:
        return datetime.fromisoformat(date).astimezone().date().isoformat()
    except (OverflowError, ValueError, OSError):  # the years 1 and 9999 have no room for an offset
        return date[:10]


class Terms(NamedTuple):
    """A row's search terms, by field. `body` and `hidden` keep the line breaks of the file."""

    names: str
    # The description, the tags, and what index files say about the note.
    summary: str
    body: str
    # Comments and tables of contents, which rank below everything else.
    hidden: str


class ParsedNote(NamedTuple):
    """Everything that the catalog stores for one row."""

    row: Row
    terms: Terms
    names: list[tuple[str, NameKind]]
    tags: list[str]
    # The normalised stems of the link targets. Links are resolved later, since that depends on the other files.
    link_stems: list[str]
    # An attachment's text, which is stored because it may be slow to extract again.
    attachment_text: str | None = None
    facets: Sequence[tuple[str, str]] = ()


def key_for(root: Path, path: str = "") -> int:
    """Return the key of a file or, without `path`, of the store. It is a hash, so every process gets the same one."""
    return int.from_bytes(path_hash(f"{root}\0{path}", 8)) >> 1


SCHEMA = """
PRAGMA journal_mode = WAL;
BEGIN;
CREATE TABLE totals (generation INTEGER, notes INTEGER, length INTEGER, deleted INTEGER);
INSERT INTO totals VALUES (0, 0, 0, 0);
CREATE TABLE stores (store INTEGER PRIMARY KEY, rules TEXT, digest INTEGER);
CREATE TABLE files (store INTEGER, path TEXT, stamp INTEGER, problem TEXT, PRIMARY KEY (store, path)) WITHOUT ROWID;
CREATE INDEX problems ON files (store, problem) WHERE problem NOT NULL;
CREATE TABLE index_files (store INTEGER, path TEXT, text TEXT, PRIMARY KEY (store, path));
CREATE TABLE notes (
    key INTEGER PRIMARY KEY, store INTEGER, path TEXT, title TEXT, description TEXT, type TEXT, date TEXT,
    dated INTEGER, valid_from TEXT, valid_until TEXT, retired INTEGER, reserved INTEGER, weight REAL,
    body_line INTEGER, part TEXT, heading TEXT, first_line INTEGER, line_count INTEGER
);
CREATE INDEX notes_by_path ON notes (path);
CREATE INDEX notes_by_type ON notes (type, path);
CREATE INDEX notes_by_date ON notes (date) WHERE dated;
CREATE INDEX reserved_files ON notes (path) WHERE reserved;
CREATE INDEX ended_notes ON notes (retired, valid_until) WHERE retired OR valid_until NOT NULL;
CREATE TABLE terms (key INTEGER UNIQUE, names TEXT, summary TEXT, body TEXT, hidden TEXT);
CREATE TABLE attachments (key INTEGER PRIMARY KEY, text TEXT);
CREATE TABLE names (key INTEGER, name TEXT, kind INTEGER, PRIMARY KEY (key, name, kind)) WITHOUT ROWID;
CREATE INDEX names_by_name ON names (name);
CREATE TABLE tags (key INTEGER, tag TEXT, PRIMARY KEY (key, tag)) WITHOUT ROWID;
CREATE INDEX tags_by_tag ON tags (tag);
CREATE TABLE links (key INTEGER, name TEXT, PRIMARY KEY (key, name)) WITHOUT ROWID;
CREATE INDEX links_by_name ON links (name);
CREATE TABLE facets (key INTEGER, kind TEXT, value TEXT, PRIMARY KEY (key, kind, value)) WITHOUT ROWID;
CREATE INDEX facets_by_value ON facets (kind, value);
COMMIT;
"""

# Several queries select what lies under `a` as the range from `a/` to `a0`, since `0` is the character after `/`.
_IS_WHOLE_NOTE = "NOT reserved AND part IS NULL"
_LOCAL_DAY = "iif(date LIKE '%Z', date(date, 'localtime'), date)"
_HAS_ENDED = "(retired OR valid_until NOT NULL) AND (retired OR valid_until <= :day)"
# Lists the types in use by jumping from one to the next in the index, without reading every row.
_NEXT_TYPE = "SELECT min(type) FROM notes WHERE type >"
_TYPES = f"""WITH hops(name) AS ({_NEXT_TYPE} '' UNION ALL SELECT ({_NEXT_TYPE} name) FROM hops WHERE name NOT NULL)
    SELECT name FROM hops WHERE name NOT NULL"""
# Takes one parameter, a JSON list, because SQLite limits the number of parameters.
IN_JSON_LIST = "IN (SELECT value FROM json_each(?))"


def has_type(written: str | None, wanted: str) -> bool:
    """Return whether a note's `type`, which may be a comma-separated list, includes `wanted`."""
    return written is not None and f", {fold_case(wanted)}, " in f", {fold_case(written)}, "


class Totals(NamedTuple):
    """The catalog's counters. `length` is the total length of the notes' body terms."""

    # Increases with each update.
    generation: int
    notes: int
    length: int
    # The number of documents deleted from the text index since it was last rebuilt.
    deleted: int


class Filter(NamedTuple):
    """Selects notes. Days are `YYYY-MM-DD`, and `day` is today or, with `as_of`, the day that was asked about."""

    day: str
    type: str | None = None
    tags: Sequence[str] = ()
    since: str | None = None
    until: str | None = None
    as_of: bool = False
    archived: bool = False

    @property
    def narrows(self) -> bool:
        """Whether it does more than leave out the notes that have ended."""
        return bool(self.type or self.tags or self.since or self.until or self.as_of)

    def sql(self) -> tuple[str, dict[str, Any]]:
        """Return a WHERE clause and its parameters."""
        clauses = {
            "NOT reserved": True,
            f"type IN ({_TYPES} AND has_type(name, :type))": self.type,
            f"{_LOCAL_DAY} >= :since": self.since,
            f"{_LOCAL_DAY} <= :until": self.until,
            "(valid_from IS NULL OR valid_from <= :day)": self.as_of,
            f"({_HAS_ENDED}) IS NOT TRUE": not self.archived,
        }
        tags = {f"tag{number}": fold_case(tag) for number, tag in enumerate(self.tags)}
        for name in tags:  # the tag `a` matches `a/b` too, as in Obsidian
            within = f"tag = :{name} OR (tag > :{name} || '/' AND tag < :{name} || '0')"
            clauses[f"key IN (SELECT key FROM tags WHERE {within})"] = True
        return " AND ".join(clause for clause, applies in clauses.items() if applies), self._asdict() | tags


class Summary(NamedTuple):
    """The number of notes in all, by top-level folder and by type, and the latest notes, with minor ones last."""

    total: int
    folders: Counter[str]
    types: Counter[str]
    latest: list[Row]


class Tables:
    """A connection to one catalog's database."""

    def __init__(self, file: Path, *, create: bool = False) -> None:
        address = f"{file.as_uri()}?mode={'rwc' if create else 'rw'}"
        self.db = sqlite3.connect(address, 60, isolation_level=None, check_same_thread=False, uri=True)
        self.db.create_function("has_type", 2, has_type, deterministic=True)
        try:
            self.db.executescript("PRAGMA synchronous = NORMAL;" + SCHEMA * create)
        except sqlite3.Error:
            self.db.close()
            raise

    def close(self) -> None:
        self.db.close()

    @contextmanager
    def bulk_transaction(self) -> Iterator[None]:
        """Run a write transaction with a large page cache, and shrink the cache afterwards for a server's sake.

        Keys are hashes, so inserts touch pages all over the file.
        """
        self.db.execute("PRAGMA cache_size = -100000")
        try:
            self.db.execute("BEGIN IMMEDIATE")
            with self.db:
                yield
        finally:
            self.db.execute("PRAGMA cache_size = -8000")

    def _query(self, sql: str, parameters: Any = ()) -> Iterable[Any]:
        return self.db.execute(sql, parameters)

    def _column(self, sql: str, parameters: Any = ()) -> list[Any]:
        return [value for (value,) in self._query(sql, parameters)]

    def _rows(self, clause: str, parameters: Any = ()) -> list[Row]:
        return list(map(Row._make, self._query(f"SELECT * FROM notes WHERE {clause}", parameters)))

    def totals(self) -> Totals:
        return Totals._make(self.db.execute("SELECT * FROM totals").fetchone())

    def store_states(self) -> dict[int, tuple[str, int]]:
        """Return `store_state` for every store, by its key."""
        return {store: (rules, digest) for store, rules, digest in self._query("SELECT * FROM stores")}

    def store_state(self, store: int) -> tuple[str, int]:
        """Return the `repr` of the rules that a store was indexed with, and a digest of its files' stamps."""
        found = self.db.execute("SELECT rules, digest FROM stores WHERE store = ?", (store,)).fetchone()
        return found or ("", 0)

    def stamps(self, store: int, paths: Collection[str] | None = None) -> dict[str, int]:
        """Return the stamp that each file had when it was indexed, by path."""
        select = "SELECT path, stamp FROM files WHERE store = ?"
        if paths is None:
            return dict(self._query(select, (store,)))
        return dict(self._query(f"{select} AND path {IN_JSON_LIST}", (store, json.dumps(list(paths)))))

    def problems(self) -> list[tuple[int, str, str]]:
        """Return the store, path and error message of each file that could not be read as a note."""
        return list(self._query("SELECT store, path, problem FROM files WHERE problem NOT NULL"))

    def index_texts(self, store: int) -> dict[str, str]:
        """Return the text of each index file, by path."""
        return dict(self._query("SELECT path, text FROM index_files WHERE store = ?", (store,)))

    def notes(self, which: Filter | None = None) -> list[Row]:
        """Return the notes that pass the filter. If it names a type, entries of that type are included."""
        clause, parameters = which.sql() if which else ("1", {})
        kinds = "part IS NOT ''" if which and which.type else _IS_WHOLE_NOTE
        return self._rows(f"{clause} AND {kinds} ORDER BY path, first_line", parameters)

    def summary(self, which: Filter, latest: int) -> Summary:
        clause, parameters = which.sql()
        counted = f"{clause} AND {_IS_WHOLE_NOTE}"
        groups = "SELECT substr(path, 1, instr(path, '/')), type, count(*) FROM notes"
        folders, types = Counter[str](), Counter[str]()
        for folder, type, count in self._query(
            f"{groups} WHERE {counted} GROUP BY 1, 2 ORDER BY min(path)", parameters
        ):
            folders[folder] += count
            types[type or ""] += count
        total = folders.total()
        del folders[""], types[""]
        order = f"weight > {MINOR_WEIGHT} DESC, date DESC, path"
        return Summary(total, folders, types, self._rows(f"{counted} ORDER BY {order} LIMIT {latest}", parameters))

    def current_facts(self, day: str) -> list[Row]:
        """Return the current notes of full weight, with each many-fact file replaced by its entries."""
        clause, parameters = Filter(day).sql()
        return self._rows(f"{clause} AND weight = 1 AND part IS NOT '' ORDER BY path, first_line", parameters)

    def paths_in(self, folder: str) -> list[str]:
        """Return the paths of the notes in a folder and its subfolders."""
        return self._column(
            f"SELECT path FROM notes WHERE path BETWEEN ? AND ? AND {_IS_WHOLE_NOTE} ORDER BY path",
            (f"{folder}/", f"{folder}0"),
        )

    def names_in(self, folder: str, *, undated: bool) -> list[tuple[str, str]]:
        """Return (name, path) for each name of each note under a folder. `undated` skips files named for a day."""
        dated = "path NOT GLOB '*/[0-9][0-9][0-9][0-9]-[0-9][0-9]-[0-9][0-9]*'" if undated else "1"
        sql = f"SELECT name, path FROM notes JOIN names USING (key) WHERE path BETWEEN ? AND ? AND {dated} AND kind"
        return list(self._query(f"{sql} AND NOT retired ORDER BY path", (f"{folder}/", f"{folder}0")))

    def entry(self, path: str, key: str) -> Row | None:
        return next(iter(self._rows("path = ? AND part = ?", (path, key))), None)

    def row(self, key: int) -> Row | None:
        return next(iter(self._rows("key = ?", (key,))), None)

    def attachment_text(self, key: int) -> str | None:
        return next(iter(self._column("SELECT text FROM attachments WHERE key = ?", (key,))), None)

    def keys(self, which: Filter) -> list[int]:
        clause, parameters = which.sql()
        return self._column(f"SELECT key FROM notes WHERE {clause}", parameters)

    def ended_keys(self, day: str) -> list[int]:
        """Return the keys of the notes that are archived, or had been superseded or had expired by `day`."""
        return self._column(f"SELECT key FROM notes WHERE {_HAS_ENDED}", {"day": day})

    def keys_dated(self, first: date, last: date) -> list[int]:
        """Return the keys of the notes that state a date in this period. A time counts by its UTC day."""
        sql = "SELECT key FROM notes WHERE dated AND date BETWEEN ? AND ? || 'U'"
        return self._column(sql, (first.isoformat(), last.isoformat()))

    def years(self) -> range:
        """Return the years that the notes' stated dates span, up to the last fifty."""
        first, last = (self._column(f"SELECT {end}(date) FROM notes WHERE dated")[0] for end in ("min", "max"))
        return range(int(first[:4]), int(last[:4]) + 1)[-50:] if first else range(0)

    def rows_with_stamps(self) -> list[tuple[Row, int]]:
        """Return each searchable row with its file's stamp, apart from indexes and logs."""
        sql = "SELECT notes.*, stamp FROM notes JOIN files USING (store, path) WHERE NOT reserved AND weight"
        return [(Row._make(values), stamp) for *values, stamp in self._query(sql)]

    def versions(self, store: int) -> dict[int, str]:
        """Return a text that changes whenever a note does, by key, newest first. Indexes and logs are left out."""
        sql = "SELECT key, stamp || ' ' || title FROM notes JOIN files USING (store, path)"
        return dict(self._query(f"{sql} WHERE store = ? AND NOT reserved AND weight ORDER BY date DESC", (store,)))

    def reserved_paths(self) -> list[str]:
        return self._column("SELECT path FROM notes WHERE reserved ORDER BY path")

    def row_at(self, path: str) -> Row | None:
        return next(iter(self._rows("path = ? AND part IS NULL", (path,))), None)

    def named(self, name: str, kinds: Collection[NameKind], skip: Collection[int] = ()) -> list[Row]:
        """Return the notes with this name, as the first of `kinds` that has any. The keys in `skip` are ignored."""
        for kind in kinds:
            spelling = fold_case(name) if kind == NameKind.PATH else name_key(name)
            clause = "key IN (SELECT key FROM names WHERE name = ? AND kind = ?) ORDER BY path"
            if found := [row for row in self._rows(clause, (spelling, kind)) if row.key not in skip]:
                return found
        return []

    def holders_of(self, names: Collection[str]) -> list[tuple[str, int, str]]:
        """Return (name, store, path) for each note that has one of these normalised names, of any kind."""
        sql = f"SELECT name, store, path FROM names JOIN notes USING (key) WHERE name {IN_JSON_LIST} AND NOT reserved"
        return list(self._query(sql, (json.dumps(list(names)),)))

    def name_fields(self) -> list[tuple[str, str]]:
        """Return (normalised `name` field, path) for each note that has that field."""
        return list(self._query(f"SELECT name, path FROM names JOIN notes USING (key) WHERE kind = {NameKind.NAME}"))

    def link_names(self) -> list[tuple[str, str]]:
        """Return (normalised name, path) for each name but a file's. Of its holders, only the strongest kind counts."""
        ranked = "SELECT name, key, rank() OVER (PARTITION BY name ORDER BY kind) AS place FROM names WHERE kind > ?"
        return list(
            self._query(f"SELECT name, path FROM ({ranked}) JOIN notes USING (key) WHERE place = 1", [NameKind.STEM])
        )

    def oldest(self, limit: int) -> list[Row]:
        return self._rows("NOT reserved AND NOT retired AND valid_until IS NULL ORDER BY date LIMIT ?", (limit,))

    def keys_named(self, name: str) -> list[int]:
        """Return the keys of up to 200 notes that have this name, of any kind."""
        return self._column("SELECT DISTINCT key FROM names WHERE name = ? LIMIT 200", (name_key(name),))

    def linking_to(self, stem: str) -> list[Row]:
        """Return the notes that link to a file with this stem, in any folder."""
        return self._rows("key IN (SELECT key FROM links WHERE name = ?) ORDER BY path", (name_key(stem),))

    def tags_of(self, key: int) -> list[str]:
        return self._column("SELECT tag FROM tags WHERE key = ?", (key,))

    def keys_tagged(self, tag: str) -> list[int]:
        return self._column("SELECT key FROM tags WHERE tag = ?", (tag,))

    def with_facet(self, kind: str, value: str) -> list[Row]:
        return self._rows("key IN (SELECT key FROM facets WHERE kind = ? AND value = ?) ORDER BY path", (kind, value))

    def facets_of(self, key: int) -> list[tuple[str, str]]:
        return list(self._query("SELECT kind, value FROM facets WHERE key = ?", (key,)))

    def stale_notes(self, now: str) -> dict[int, str]:
        """Return the day of each `stale_after` that has passed, by the note's key."""
        sql = "SELECT key, substr(value, 1, 10) FROM facets WHERE kind = 'stale after' AND value <= ?"
        return dict(self._query(sql, (now,)))

    def entries_with_key(self, key: str) -> list[Row]:
        """Return the entries that have this key in any file, in reverse order of path and line."""
        return self._rows("part = ? ORDER BY path DESC, first_line DESC", (key,))

    def facet_values(self, kind: str) -> list[str]:
        return self._column("SELECT DISTINCT value FROM facets WHERE kind = ? ORDER BY value", (kind,))

    def capsules_that_changed(self, path: str) -> list[tuple[Row, str]]:
        """Return (capsule, file) for each capsule that changed this file, or a file under this folder."""
        within = (
            "1" if path == "." else "value BETWEEN :path AND :path || '0' AND (value = :path OR value > :path || '/')"
        )
        sql = f"SELECT notes.*, value FROM facets JOIN notes USING (key) WHERE kind = 'path' AND {within}"
        return [(Row._make(values), file) for *values, file in self._query(sql, {"path": path})]

    def top_tags(self, limit: int) -> list[tuple[str, int]]:
        sql = "SELECT tag, count(*) AS uses FROM tags GROUP BY tag ORDER BY uses DESC, tag LIMIT ?"
        return list(self._query(sql, (limit,)))

    def types(self) -> list[str]:
        return self._column(_TYPES)

    def sample_of_type(self, type: str, limit: int) -> list[Row]:
        return self._rows(f"type = ? AND {_IS_WHOLE_NOTE} ORDER BY path LIMIT ?", (type, limit))

    def sample_in(self, folder: str, limit: int) -> list[Row]:
        """Return up to `limit` of the notes that are directly in `folder`."""
        prefix = f"{folder}/" if folder else ""
        clause = f"path > :prefix AND path < :prefix || char(1114111) AND {_IS_WHOLE_NOTE}"
        directly = "NOT instr(substr(path, length(:prefix) + 1), '/')"
        return self._rows(f"{clause} AND {directly} ORDER BY path LIMIT :limit", {"prefix": prefix, "limit": limit})

    def with_terms(self, keys: Collection[int]) -> Iterator[tuple[Row, Terms]]:
        """Yield the row and terms for each key that has a row. The text index commits first, so a key may not."""
        sql = f"SELECT notes.*, names, summary, body, hidden FROM notes JOIN terms USING (key) WHERE key {IN_JSON_LIST}"
        for values in self._query(sql, (json.dumps(list(keys)),)):
            yield Row._make(values[:-4]), Terms._make(values[-4:])

    def all_terms(self) -> Iterator[tuple[int, Terms]]:
        return ((key, Terms._make(terms)) for key, *terms in self._query("SELECT * FROM terms"))
