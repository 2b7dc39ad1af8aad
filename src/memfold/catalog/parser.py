"""Read a note by its layout's rules: its title, type, dates and searchable text."""

import io
import os
import re
import sys
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import IO, Any, NamedTuple

from memfold.catalog.index_files import IndexFiles
from memfold.catalog.source import ReadingRules
from memfold.catalog.tables import MINOR_WEIGHT, NameKind, ParsedNote, Row, Terms, key_for
from memfold.catalog.terms import analyse, remember_more_words
from memfold.errors import MemfoldError
from memfold.markdown.dates import AmbiguousDateError, read_moment, utc_stamp
from memfold.markdown.entries import entries_of
from memfold.markdown.index_file import IndexEntry
from memfold.markdown.links import possible_targets
from memfold.markdown.names import fold_case, is_markdown, name_key, stem_of
from memfold.markdown.note import Note, inline_tags
from memfold.markdown.text import BOM, one_line, readable_text, shorten
from memfold.storage.scope import read_bounded
from memfold.storage.sweep import stamp_of

# The first of these that a header has is the note's date.
DATE_KEYS = ("date", "updated", "timestamp", "generated.at", "modified", "created", "published", "valid_from")
_START_KEYS = ("valid_from", "created", "date")
END_KEYS = ("valid_until", "expires")

_DEPRECATED_WEIGHT = 0.8
_MAX_LABEL = 1000

# Nearly every note has these keys, so as words they say nothing. Titles, descriptions and dates count as fields.
_ROUTINE = re.compile(
    r"^(?:(?:name|title|description|date|created|updated|timestamp):.*|[ \t]*(?:type|tags|aliases|metadata|source):)",
    re.MULTILINE | re.IGNORECASE,
)
# The lines of an index or log that only point at a note: headings, entries, and `**Verb** [note](…)`.
_POINTERS = re.compile(
    r"^(?:#|[ \t]*(?:[-*+|]|\d+[.)])[ \xa0]+(?:\*\*\w+:?\*\*:? +|\w+：)?\W{0,4}?\[(?:\[|(?:[^\]\n]*+\])+?\((?!\w+://))).*",
    re.MULTILINE,
)
_WRAPPED_ENTRY = re.compile(r"^[-*+] +\*\*\w+:?\*\*:? +\[.*(?:\n[ \t]+\S.*)+", re.MULTILINE)


def title_of(note: Note, rules: ReadingRules, entries: Sequence[IndexEntry]) -> str:
    if stated := note.field("title"):
        return one_line(stated)
    for source in rules.titles:
        title = None
        if source == "label":
            labels = (entry.label for entry in entries)
            title = next((label for label in labels if label and not is_markdown(label)), None)
        elif source == "name":
            title = note.field("name")
        else:
            heading = note.outline.first_heading if source == "first-heading" else note.opening_heading
            title = note.outline.plain_text(heading.start, heading.end) if heading else None
        if title and "{{" not in title:
            return one_line(title)
    return note.stem


def _moments(note: Note, keys: Sequence[str], *, utc_days: bool) -> list[str]:
    """An ambiguous or unreadable date counts as none. `lint` names it."""
    moments = []
    for written in filter(None, map(note.field, keys)):
        try:
            moments.append(read_moment(written, utc_days=utc_days))
        except AmbiguousDateError:
            continue
    return [moment for moment in moments if moment]


def _date_in_name(note: Note) -> list[str]:
    day = re.match(r"\d{4}-\d\d-\d\d(?!\d)", note.stem)
    return list(filter(None, [day and read_moment(day[0])]))


def row_of(note: Note, root: Path, rules: ReadingRules, entries: Sequence[IndexEntry], modified: float) -> Row:
    named_day = _date_in_name(note)
    dates = _moments(note, DATE_KEYS[:1], utc_days=rules.utc_days) or named_day
    dates = dates or _moments(note, DATE_KEYS[1:], utc_days=rules.utc_days)
    starts = _moments(note, _START_KEYS, utc_days=True) + named_day
    ends = _moments(note, END_KEYS, utc_days=True)
    status = (note.field("status") or "").lower()
    is_replaced = bool(note.field("superseded_by")) or (status == "deprecated" and rules.deprecates)
    reserved = rules.is_reserved(note.path)
    # A snapshot repeats its capsule at length, and a node only lists capsules.
    is_derived = (note.header.text("opensymphony.kind") or "").endswith(("source_snapshot", "_memory_node"))
    minor = reserved or rules.is_minor(note.path) or is_derived
    return Row(
        key=key_for(root, note.path),
        store=key_for(root),
        path=note.path,
        title=title_of(note, rules, entries)[:_MAX_LABEL],
        description=shorten(note.description, _MAX_LABEL),
        type=re.sub(r"\[\[|\]\]", "", note.field("type") or "")[:_MAX_LABEL] or None,
        date=dates[0] if dates else utc_stamp(datetime.fromtimestamp(max(modified, 0), UTC)),
        dated=bool(dates),
        valid_from=starts[0] if starts else None,
        valid_until=min(ends, default=None),
        retired=status == "archived" or rules.is_archived(note.path) or (is_replaced and not ends),
        reserved=reserved,
        weight=MINOR_WEIGHT if minor else _DEPRECATED_WEIGHT if status == "deprecated" else 1.0,
        body_line=note.text.count("\n", 0, note.header.body_start),
    )


def record_of(
    note: Note, root: Path, rules: ReadingRules, entries: Sequence[IndexEntry], modified: float
) -> ParsedNote:
    """`entries` are the index lines that list the note. Their words find the note, not the index."""
    row = row_of(note, root, rules, entries, modified)
    start = note.header.body_start
    header = _ROUTINE.sub("", note.text[:start])
    outline = note.outline
    body = outline.visible(start, len(note.text))
    faint = _comments(note)
    # A table of contents, though the layout reserves none.
    if note.stem.lower() in ("index", "memory") and not rules.has_entries(note.path):
        faint += "\n".join(_POINTERS.findall(body))
        body = _POINTERS.sub("", body)
    aliases = [*note.aliases, *note.header.texts("id", "identifier", "issue"), *(entry.label for entry in entries)]
    if rules.headings_name and (heading := note.opening_heading):
        aliases.append(re.sub(r"^\W+", "", outline.plain_text(heading.start, heading.end)))
    names = [(note.stem, NameKind.STEM), (note.field("name") or "", NameKind.NAME), (row.title, NameKind.TITLE)]
    names += [(alias, NameKind.ALIAS) for alias in aliases]
    spellings = {name_key(name): name for name, _ in names}.values()
    tags = note.tags
    about = dict.fromkeys([note.field("description") or "", *(entry.summary for entry in entries), *tags])
    return ParsedNote(
        row,
        Terms(analyse("\n".join(spellings)), analyse("\n".join(about)), analyse(header + body), analyse(faint)),
        [(fold_case(note.id), NameKind.PATH), *{(name_key(name), kind) for name, kind in names if name}],
        tags,
        list({name_key(stem_of(target)) for target in possible_targets(note.text)}),
        facets=[*facets_of(note), *_staleness(note)],
    )


def _staleness(note: Note) -> list[tuple[str, str]]:
    """A `stale_after` that cannot be read is never fresh."""
    moments = _moments(note, ["stale_after"], utc_days=False)
    return [("stale after", moments[0] if moments else "")] if note.field("stale_after") else []


def record_of_reserved(path: str, data: bytes, root: Path, rules: ReadingRules, modified: float) -> ParsedNote:
    """Of an index or a log, only the prose that people added is searched."""
    text = readable_text(data).removeprefix(BOM)
    if rules.is_log(path):  # a formatter may have wrapped an entry, and the rest of it names the note too
        text = _WRAPPED_ENTRY.sub(lambda entry: "\n" * entry[0].count("\n"), text)
    prose = Note(path, _POINTERS.sub("", text).rstrip().encode())
    start = prose.header.body_start
    body = "\n" * prose.text.count("\n", 0, start) + prose.outline.visible(start, len(prose.text))
    terms = Terms("", "", analyse(body), analyse(_comments(prose)))
    return ParsedNote(row_of(prose, root, rules, [], modified), terms, [], [], [])


def _comments(note: Note) -> str:
    pieces, position = [], 0
    for start, end in note.outline.comments:
        pieces += ["\n" * note.text.count("\n", position, start), note.text[start:end], " "]
        position = end
    return "".join(pieces)


_MAX_EXTRACT = 2_000_000


def split_into_entries(note: Note, whole: ParsedNote, root: Path, rules: ReadingRules) -> Iterator[ParsedNote]:
    """The file keeps its names and links, with no weight: its entries are the hits."""
    yield whole._replace(row=whole.row._replace(weight=0), terms=Terms("", "", " ", ""))
    entries = entries_of(note)
    retractions = {entry.retracts: entry for entry in entries if entry.retracts}
    for entry in entries:
        title = entry.bold_title
        type = rules.type_of_entry(note.path, entry.heading or "")
        is_done = type == "state" and entry.text[:3].lower() == "[x]"
        # A superseded entry was true for a time. One that is only retracted or archived never counts.
        ending = retractions.get(entry.key, entry)
        is_withdrawn = (whole.row.retired or entry.key in retractions) and not ending.was_superseded
        row = whole.row._replace(
            key=key_for(root, f"{note.path}#^{entry.key}"),
            title=entry.title,
            description=shorten(entry.text, 150),
            type=type,
            valid_from=entry.since or whole.row.valid_from,
            valid_until=min(filter(None, (entry.expires, ending.expires)), default=None),
            retired=is_withdrawn or bool(entry.retracts) or is_done,
            body_line=0,
            part=entry.key,
            heading=entry.heading,
            first_line=entry.line,
            line_count=entry.source.rstrip().count("\n") + 1,
        )
        visible = note.outline.visible(entry.start, entry.end)
        hidden = entry.source if visible != entry.source else ""
        terms = Terms(analyse(title or ""), analyse(entry.heading or ""), analyse(visible), analyse(hidden))
        yield ParsedNote(row, terms, [(name_key(title), NameKind.TITLE)] if title else [], inline_tags(visible), [])


def record_of_attachment(path: str, data: bytes, root: Path, rules: ReadingRules, modified: float) -> ParsedNote:
    text = _pdf_text(path, data) if path.lower().endswith(".pdf") else readable_text(data).removeprefix(BOM)
    name = path.rpartition("/")[2]
    row = row_of(Note(path, b""), root, rules, [], modified)._replace(title=name, part="")
    return ParsedNote(row, Terms(analyse(name), "", analyse(text), ""), [], [], [], extract=text)


def _pdf_text(path: str, data: bytes) -> str:
    import logging

    from pypdf import PdfReader

    logging.getLogger("pypdf").setLevel(logging.CRITICAL)
    text = ""
    try:
        for page in PdfReader(io.BytesIO(data)).pages:
            text += page.extract_text() + "\n"
            if len(text) > _MAX_EXTRACT:
                break
    except Exception as error:  # a damaged PDF can fail anywhere in its reader
        raise MemfoldError("unreadable", f"{path} cannot be read as a PDF ({error}). Replace it.") from None
    return re.sub("[\0\ud800-\udfff]", " ", text)


Facet = tuple[str, str]
_FINISHED = ("done", "completed", "closed", "resolved", "merged", "released", "shipped")


def is_finished(state: str | None) -> bool:
    return (state or "").strip().lower() in _FINISHED


def is_abandoned(state: str | None) -> bool:
    return name_key(state or "") in ("canceled", "cancelled", "duplicate", "not planned", "wontfix")


def facets_of(note: Note) -> list[Facet]:
    """Keys are in upper case, paths as written, and names folded by `name_key`."""
    has_any = note.header.text("issue", "areas", "code_path") or "opensymphony" in note.header.tree
    return list(dict.fromkeys(_facets(note))) if has_any else []


def as_mappings(value: Any) -> list[dict[str, Any]]:
    """A list of mappings, or one that stands for such a list."""
    return [item for item in (value if isinstance(value, list) else [value]) if isinstance(item, dict)]


def changed_files(change: dict[str, Any]) -> Iterator[tuple[str, str]]:
    """Each path of a pull request or commit in a capsule's header, with its kind of change."""
    for kinds in as_mappings(change.get("files")):
        for kind, paths in kinds.items():
            yield from ((str(path), kind) for path in (paths if isinstance(paths, list) else [paths]))


def _facets(note: Note) -> Iterator[Facet]:
    header, tree = note.header, note.header.tree
    is_capsule = name_key(note.field("type") or "") == "issue capsule"
    yield from (("capsule" if is_capsule else "about", key.upper()) for key in header.texts("issue"))
    yield from (("code", path) for path in header.texts("code_path"))
    if not is_capsule:
        return
    yield from (("area", name_key(area)) for areas in header.texts("areas") for area in areas.split(","))
    yield from (
        (kind, name_key(name)) for kind in ("project", "milestone", "repository") for name in header.texts(kind)
    )
    for key, kind in (("parent", "parent"), ("blocked_by", "blocker"), ("children", "child")):
        for link in as_mappings(tree.get(key)) + [{"issue": bare} for bare in header.texts(key)]:
            yield kind, str(link.get("issue")).upper()
            if kind == "child" and is_finished(str(link.get("state"))):
                yield "finished child", str(link.get("issue")).upper()
    for change in as_mappings(tree.get("prs")) + as_mappings(tree.get("commits")):
        yield from (("path", path) for path, _ in changed_files(change))
    for own in as_mappings(tree.get("opensymphony")):
        for ref in as_mappings(own.get("scope_refs")):
            if ref.get("kind") in ("area", "project", "milestone", "repository"):
                yield str(ref["kind"]), name_key(str((ref["kind"] != "area" and ref.get("label")) or ref.get("id")))
            elif ref.get("kind") == "work_item" and not header.text("issue"):
                yield "capsule", str(ref.get("id")).upper()


# A file saved twice within one tick of the disk's clock keeps its stamp. So a file is read only once its
# tick is over or, where ticks are too long to wait for, is read again by the next sweep.
_TICK_NS = 16_000_000
_COARSE_TICK_NS = 2_000_000_000
_UNSETTLED = 0

_FILES_PER_WORKER = 600  # fewer do not repay starting one
_MOST_WORKERS = 3  # more would only wait for the one process that writes
_BATCH = 50


class File(NamedTuple):
    path: str
    stamp: int | None = None  # None for a file that is gone
    modified: float = 0
    data: bytes | None = None
    records: Sequence[ParsedNote] = ()
    problem: str | None = None


def load(root: Path, path: str) -> File:
    file = f"{root}/{path}"
    try:
        status = os.stat(file)
    except OSError:
        return File(path)
    stamp = stamp_of(status)
    age = time.time_ns() - max(status.st_mtime_ns, status.st_ctime_ns)
    if status.st_mtime_ns % 10_000_000 == status.st_ctime_ns % 10_000_000 == 0 and 0 <= age < _COARSE_TICK_NS:
        stamp = _UNSETTLED
    elif 0 <= age < _TICK_NS:
        time.sleep((_TICK_NS - age) / 1e9)
    try:
        data = read_bounded(file, path)
    except MemfoldError as error:
        # A large scan is a fine attachment, though its text is not searched.
        return File(path, stamp, problem=error.message if is_markdown(path) else None)
    return File(path) if data is None else File(path, stamp, status.st_mtime, data)


class Job(NamedTuple):
    root: Path
    rules: ReadingRules
    # The text of each index file, and those files that are loaded already.
    menus: Mapping[str, str]
    loaded: Mapping[str, File]

    def parse(self, batches: Sequence[Sequence[str]]) -> Iterator[list[File]]:
        menus = IndexFiles(self.menus)
        for batch in batches:
            yield [self._parse(self.loaded.get(path) or load(self.root, path), menus) for path in batch]

    def _parse(self, file: File, menus: IndexFiles) -> File:
        path, stamp, modified, data, _, _ = file
        if data is None:
            return file
        try:
            return File(path, stamp, records=self._records(path, data, modified, menus))
        except MemfoldError as error:
            return File(path, stamp, problem=error.message)

    def _records(self, path: str, data: bytes, modified: float, menus: IndexFiles) -> list[ParsedNote]:
        root, rules = self.root, self.rules
        if not is_markdown(path):
            return [record_of_attachment(path, data, root, rules, modified)]
        if rules.is_reserved(path):
            return [record_of_reserved(path, data, root, rules, modified)]
        note = Note(path, data)
        whole = record_of(note, root, rules, menus.entries_for(path), modified)
        return list(split_into_entries(note, whole, root, rules)) if rules.has_entries(path) else [whole]


def parse_all(job: Job, paths: Sequence[str]) -> Iterator[list[File]]:
    """In batches, in order. Whatever a worker fails to deliver is parsed here."""
    import pickle

    batches = [paths[start : start + _BATCH] for start in range(0, len(paths), _BATCH)]
    cores = os.cpu_count() or 1
    workers = min(len(paths) // _FILES_PER_WORKER, cores if cores > 1 else 0, _MOST_WORKERS)
    done = 0
    with suppress(OSError, EOFError, pickle.UnpicklingError), ExitStack() as running:
        outputs = [_start(running, job, batches[number::workers]) for number in range(workers)]
        while outputs and done < len(batches):
            yield pickle.load(outputs[done % workers])
            done += 1
    yield from job.parse(batches[done:])


def _start(running: ExitStack, job: Job, batches: Sequence[Sequence[str]]) -> IO[bytes]:
    """Not `multiprocessing`: forking is unsafe beside threads, and spawning runs the caller's script again."""
    import pickle
    from subprocess import DEVNULL, PIPE, Popen

    # -P keeps the working directory, which may be anyone's, off the import path.
    worker = running.enter_context(
        Popen([sys.executable, "-P", "-m", __name__], stdin=PIPE, stdout=PIPE, stderr=DEVNULL)
    )
    running.callback(worker.kill)
    assert worker.stdin
    assert worker.stdout
    with worker.stdin:
        pickle.dump((job, batches), worker.stdin)
    return worker.stdout


if __name__ == "__main__":
    import gc
    import pickle

    gc.disable()  # parsing makes no cycles, and the collector would keep walking the remembered words
    remember_more_words()
    given, shares = pickle.load(sys.stdin.buffer)
    for parsed in given.parse(shares):
        sys.stdout.buffer.write(pickle.dumps(parsed))
        sys.stdout.buffer.flush()
