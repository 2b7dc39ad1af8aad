"""Parse files into what the catalog stores: titles, dates, names, facets and search terms.

A search of an unchanged store must not import this module, to keep its start-up fast. Run as a script, this is one of
the worker processes that `parse_all` starts when there are many files.
"""

import io
import os
import re
import sys
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import IO, NamedTuple

from memfold.catalog.facets import Facet, facets_of
from memfold.catalog.index_files import IndexFiles
from memfold.catalog.source import ReadingRules
from memfold.catalog.tables import MINOR_WEIGHT, NameKind, ParsedNote, Row, Terms, key_for
from memfold.catalog.terms import analyse, enlarge_term_cache
from memfold.errors import MemfoldError
from memfold.markdown.dates import AmbiguousDateError, read_moment, utc_stamp
from memfold.markdown.entries import entries_of
from memfold.markdown.index_file import IndexEntry
from memfold.markdown.links import possible_targets
from memfold.markdown.names import fold_case, is_markdown, name_key, stem_of
from memfold.markdown.note import Note, inline_tags
from memfold.markdown.syntax import MARKDOWN
from memfold.markdown.text import BOM, one_line, readable_text, shorten
from memfold.storage.scope import read_bounded
from memfold.storage.sweep import stamp_of

# A note's date comes from the first of these keys that its header has.
DATE_KEYS = ("date", "updated", "timestamp", "generated.at", "modified", "created", "published", "valid_from")
_START_KEYS = ("valid_from", "created", "date")
END_KEYS = ("valid_until", "expires")


_DEPRECATED_WEIGHT = 0.8
_MAX_FIELD_LENGTH = 1000
_MAX_PDF_TEXT = 2_000_000

# Header text that is not indexed with the body: keys that nearly every note has, and values that are stored separately.
_UNINDEXED_HEADER = re.compile(
    r"^(?:(?:name|title|description|date|created|updated|timestamp):.*|[ \t]*(?:type|tags|aliases|metadata|source):)",
    re.MULTILINE | re.IGNORECASE,
)
# The lines of an index or log that are not prose: headings, links to notes, and `**Verb** [note](…)`.
_LISTING_LINE = re.compile(
    r"^(?:#|[ \t]*(?:[-*+|]|\d+[.)])[ \xa0]+(?:\*\*\w+:?\*\*:? +|\w+：)?\W{0,4}?\[(?:\[|(?:[^\]\n]*+\])+?\((?!\w+://))).*",
    re.MULTILINE,
)
_WRAPPED_LOG_ENTRY = re.compile(r"^[-*+] +\*\*\w+:?\*\*:? +\[.*+(?:\n[ \t]+\S.*)+", re.MULTILINE)

# A file that is saved twice within one tick of the file system's clock keeps its stamp. So a file is read only after
# its tick has ended. Where ticks are too long to wait for, it gets a false stamp, and the next sweep reads it again.
_TICK_NS = 16_000_000
_COARSE_TICK_NS = 2_000_000_000
_FALSE_STAMP = 0

_FILES_PER_WORKER = 600  # for fewer files, starting a worker costs more than it saves
_MAX_WORKERS = 4  # more would only wait for the process that writes the catalog
_BATCH_SIZE = 50
_PIPE_BYTES = 2**20  # room for several batches, so that no worker waits while another parses long notes


class File(NamedTuple):
    """A file with its `data` once it is loaded, its `notes` once it is parsed, or a `problem` if either fails."""

    path: str
    stamp: int | None = None  # None for a file that is gone
    modified: float = 0
    data: bytes | None = None
    notes: Sequence[ParsedNote] = ()
    problem: str | None = None


def load_file(root: Path, path: str) -> File:
    """Read a file together with the stamp of the version that was read."""
    file = f"{root}/{path}"
    try:
        status = os.stat(file)
    except OSError:
        return File(path)
    stamp = stamp_of(status)
    age = time.time_ns() - max(status.st_mtime_ns, status.st_ctime_ns)
    has_coarse_clock = status.st_mtime_ns % 10_000_000 == status.st_ctime_ns % 10_000_000 == 0
    if has_coarse_clock and 0 <= age < _COARSE_TICK_NS:
        stamp = _FALSE_STAMP
    elif 0 <= age < _TICK_NS:
        time.sleep((_TICK_NS - age) / 1e9)
    try:
        data = read_bounded(file, path)
    except MemfoldError as error:
        # An attachment that is too large to index, such as a scan, is not worth a warning.
        return File(path, stamp, problem=error.message if is_markdown(path) else None)
    return File(path) if data is None else File(path, stamp, status.st_mtime, data)


class ParseJob(NamedTuple):
    """Everything that is needed to parse a store's files. It is pickled for worker processes."""

    root: Path
    rules: ReadingRules
    # The text of each index file, and the files that have already been loaded, by path.
    index_texts: Mapping[str, str]
    loaded: Mapping[str, File]

    def parse(self, batches: Sequence[Sequence[str]]) -> Iterator[list[File]]:
        index_files = IndexFiles(self.index_texts)
        for batch in batches:
            yield [self._parse(self.loaded.get(path) or load_file(self.root, path), index_files) for path in batch]

    def _parse(self, file: File, index_files: IndexFiles) -> File:
        path, stamp, modified, data, _, _ = file
        if data is None:
            return file
        try:
            return File(path, stamp, notes=self._parse_data(path, data, modified, index_files))
        except MemfoldError as error:
            return File(path, stamp, problem=error.message)

    def _parse_data(self, path: str, data: bytes, modified: float, index_files: IndexFiles) -> list[ParsedNote]:
        root, rules = self.root, self.rules
        if not is_markdown(path):
            return [_parse_attachment(path, data, root, rules, modified)]
        if rules.is_reserved(path):
            return [_parse_reserved_file(path, data, root, rules, modified)]
        note = Note(path, data, rules.syntax)
        whole = _parse_note(note, root, rules, index_files.entries_for(path), modified)
        return list(_split_into_entries(note, whole, root, rules)) if rules.has_entries(path) else [whole]


def parse_all(job: ParseJob, paths: Sequence[str]) -> Iterator[list[File]]:
    """Yield the parsed files in batches, in order. If a worker fails, this process parses the rest."""
    import pickle

    batches = [paths[start : start + _BATCH_SIZE] for start in range(0, len(paths), _BATCH_SIZE)]
    cores = os.cpu_count() or 1
    workers = min(len(paths) // _FILES_PER_WORKER, cores if cores > 1 else 0, _MAX_WORKERS)
    done = 0
    with suppress(OSError, EOFError, pickle.UnpicklingError), ExitStack() as stack:
        outputs = [_start_worker(stack, job, batches[number::workers]) for number in range(workers)]
        while outputs and done < len(batches):
            yield pickle.load(outputs[done % workers])
            done += 1
    yield from job.parse(batches[done:])


def _start_worker(stack: ExitStack, job: ParseJob, batches: Sequence[Sequence[str]]) -> IO[bytes]:
    """Start a worker on these batches, and return its output.

    `multiprocessing` is not used: forking is unsafe with threads, and spawning runs the caller's script again.
    """
    import pickle
    from subprocess import DEVNULL, PIPE, Popen

    # -P keeps the working directory, which may be untrusted, off the import path.
    command = [sys.executable, "-P", "-m", __name__]
    worker = stack.enter_context(Popen(command, stdin=PIPE, stdout=PIPE, stderr=DEVNULL, pipesize=_PIPE_BYTES))
    stack.callback(worker.kill)
    assert worker.stdin
    assert worker.stdout
    with worker.stdin:
        pickle.dump((job, batches), worker.stdin)
    return worker.stdout


def title_of(note: Note, rules: ReadingRules, entries: Sequence[IndexEntry]) -> str:
    """Return a note's title, by its layout's rules. `entries` are the index lines that list the note."""
    if stated := note.field("title"):
        return one_line(stated)
    if rules.naming and (named := rules.naming.title_in(note.path)):
        return named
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


def _header_dates(note: Note, keys: Sequence[str], *, utc_days: bool) -> list[str]:
    """Return the dates under these header keys. Ambiguous and unreadable ones are skipped; `lint` reports them."""
    moments = []
    for written in filter(None, map(note.field, keys)):
        try:
            moments.append(read_moment(written, utc_days=utc_days))
        except AmbiguousDateError:
            continue
    return [moment for moment in moments if moment]


def link_names_of(note: Note, rules: ReadingRules) -> list[tuple[str, NameKind]]:
    """Return the names by which a link may refer to a note, in a layout that has a `Naming`."""
    if not (naming := rules.naming):
        return []
    names = [(naming.identifier(note) or "", NameKind.NAME), (title_of(note, rules, []), NameKind.TITLE)]
    names += [(alias, NameKind.ALIAS) for alias in (*note.aliases, *naming.other_names(note))]
    return [(name, kind) for name, kind in names if name]


def _date_in_name(note: Note, rules: ReadingRules) -> list[str]:
    if rules.naming and (named := rules.naming.day_in(note.path)):
        return [named.isoformat()]
    day = re.match(r"\d{4}-\d\d-\d\d(?!\d)", note.stem)
    return list(filter(None, [day and read_moment(day[0])]))


def row_of(note: Note, root: Path, rules: ReadingRules, entries: Sequence[IndexEntry], modified: float) -> Row:
    """Return a note's row. `modified` is the file's time, which dates a note that states no date."""
    named_day = _date_in_name(note, rules)
    dates = _header_dates(note, DATE_KEYS[:1], utc_days=rules.utc_days) or named_day
    dates = dates or _header_dates(note, DATE_KEYS[1:], utc_days=rules.utc_days)
    starts = _header_dates(note, _START_KEYS, utc_days=True) + named_day
    ends = _header_dates(note, END_KEYS, utc_days=True)
    status = (note.field("status") or "").lower()
    is_replaced = bool(note.field("superseded_by")) or (status == "deprecated" and rules.deprecates)
    reserved = rules.is_reserved(note.path)
    # These rank low because a snapshot repeats its capsule at length, and a node only lists capsules.
    is_derived = (note.header.text("opensymphony.kind") or "").endswith(("source_snapshot", "_memory_node"))
    minor = reserved or rules.is_minor(note.path) or is_derived
    return Row(
        key=key_for(root, note.path),
        store=key_for(root),
        path=note.path,
        title=title_of(note, rules, entries)[:_MAX_FIELD_LENGTH],
        description=shorten(note.description, _MAX_FIELD_LENGTH),
        type=re.sub(r"\[\[|\]\]", "", note.field("type") or "")[:_MAX_FIELD_LENGTH] or None,
        date=dates[0] if dates else utc_stamp(datetime.fromtimestamp(max(modified, 0), UTC)),
        dated=bool(dates),
        valid_from=starts[0] if starts else None,
        valid_until=min(ends, default=None),
        retired=status == "archived" or rules.is_archived(note.path) or (is_replaced and not ends),
        reserved=reserved,
        weight=MINOR_WEIGHT if minor else _DEPRECATED_WEIGHT if status == "deprecated" else 1.0,
        body_line=note.text.count("\n", 0, note.header.body_start),
    )


def _parse_note(
    note: Note, root: Path, rules: ReadingRules, entries: Sequence[IndexEntry], modified: float
) -> ParsedNote:
    """Parse a note. The words of `entries`, the index lines that list it, are indexed as the note's own."""
    row = row_of(note, root, rules, entries, modified)
    start = note.header.body_start
    header = _UNINDEXED_HEADER.sub("", note.text[:start])
    outline = note.outline
    body = outline.visible(start, len(note.text))
    hidden = _comments(note)
    # A file with this name that lists notes is a table of contents, even in a layout that has no index files.
    if note.stem.lower() in ("index", "memory") and not rules.has_entries(note.path):
        listing = _LISTING_LINE.findall(body)
        if not all(line.startswith("#") for line in listing):
            hidden += "\n".join(listing)
            body = _LISTING_LINE.sub("", body)
    aliases = [*note.aliases, *note.header.texts("id", "identifier", "issue"), *(entry.label for entry in entries)]
    if rules.headings_name and (heading := note.opening_heading):
        aliases.append(re.sub(r"^\W+", "", outline.plain_text(heading.start, heading.end)))
    names = [(note.stem, NameKind.STEM), (note.field("name") or "", NameKind.NAME), (row.title, NameKind.TITLE)]
    names += [(alias, NameKind.ALIAS) for alias in aliases]
    spellings = {name_key(name): name for name, _ in names}.values()
    if rules.naming:
        names = [(note.stem, NameKind.STEM), *link_names_of(note, rules)]
    tags = note.tags
    summary = dict.fromkeys([note.field("description") or "", *(entry.summary for entry in entries), *tags])
    return ParsedNote(
        row,
        Terms(analyse("\n".join(spellings)), analyse("\n".join(summary)), analyse(header + body), analyse(hidden)),
        [(fold_case(note.id), NameKind.PATH), *{(name_key(name), kind) for name, kind in names if name}],
        tags,
        list(link_stems_of(note)),
        facets=[*facets_of(note), *_stale_after_facet(note)],
    )


def link_stems_of(note: Note) -> set[str]:
    """Return the normalised last part of each target that a note may link to."""
    targets = possible_targets(note.text) if note.syntax == MARKDOWN else (link.target for link in note.links)
    return {name_key(stem_of(target)) for target in targets}


def _stale_after_facet(note: Note) -> list[Facet]:
    """Return the facet for `stale_after`. An unreadable date becomes "", so that the note is always stale."""
    moments = _header_dates(note, ["stale_after"], utc_days=False)
    return [("stale after", moments[0] if moments else "")] if note.field("stale_after") else []


def _parse_reserved_file(path: str, data: bytes, root: Path, rules: ReadingRules, modified: float) -> ParsedNote:
    """Parse an index or a log. Only the prose that people added is indexed, and not the lines that list notes."""
    text = readable_text(data).removeprefix(BOM)
    if rules.is_log(path):  # a formatter may have wrapped an entry, whose later lines also name the note
        text = _WRAPPED_LOG_ENTRY.sub(lambda entry: "\n" * entry[0].count("\n"), text)
    prose = Note(path, _LISTING_LINE.sub("", text).rstrip().encode())
    start = prose.header.body_start
    body = "\n" * prose.text.count("\n", 0, start) + prose.outline.visible(start, len(prose.text))
    terms = Terms("", "", analyse(body), analyse(_comments(prose)))
    return ParsedNote(row_of(prose, root, rules, [], modified), terms, [], [], [])


def _comments(note: Note) -> str:
    """Return the text of a note's comments, each on its original line."""
    pieces, position = [], 0
    for start, end in note.outline.comments:
        pieces += ["\n" * note.text.count("\n", position, start), note.text[start:end], " "]
        position = end
    return "".join(pieces)


def _split_into_entries(note: Note, whole: ParsedNote, root: Path, rules: ReadingRules) -> Iterator[ParsedNote]:
    """Yield a many-fact file and then its entries. The file keeps its names and links, but is not a search hit."""
    yield whole._replace(row=whole.row._replace(weight=0), terms=Terms("", "", " ", ""))
    entries = entries_of(note)
    retractions = {entry.retracts: entry for entry in entries if entry.retracts}
    generated = list(re.finditer(rules.generated_text, note.text, re.MULTILINE)) if rules.generated_text else []
    for entry in entries:
        is_generated = any(passage.start() <= entry.start < passage.end() for passage in generated)
        title = entry.bold_title
        type = rules.type_of_entry(note.path, entry.heading or "")
        is_done = type == "state" and entry.text[:3].lower() == "[x]"
        # A superseded entry was true until its end date. One that was only retracted or archived is never current.
        ending = retractions.get(entry.key, entry)
        is_withdrawn = (whole.row.retired or entry.key in retractions) and not ending.was_superseded
        row = whole.row._replace(
            key=key_for(root, f"{note.path}#^{entry.key}"),
            title=entry.title,
            description=shorten(entry.text, 150),
            type=type,
            valid_from=entry.since or whole.row.valid_from,
            valid_until=min(filter(None, (entry.expires, ending.expires)), default=None),
            retired=is_withdrawn or bool(entry.retracts) or is_done or is_generated,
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


def _parse_attachment(path: str, data: bytes, root: Path, rules: ReadingRules, modified: float) -> ParsedNote:
    text = _pdf_text(path, data) if path.lower().endswith(".pdf") else readable_text(data).removeprefix(BOM)
    name = path.rpartition("/")[2]
    row = row_of(Note(path, b""), root, rules, [], modified)._replace(title=name, part="")
    return ParsedNote(row, Terms(analyse(name), "", analyse(text), ""), [], [], [], attachment_text=text)


def _pdf_text(path: str, data: bytes) -> str:
    import logging

    from pypdf import PdfReader

    logging.getLogger("pypdf").setLevel(logging.CRITICAL)
    text = ""
    try:
        for page in PdfReader(io.BytesIO(data)).pages:
            text += page.extract_text() + "\n"
            if len(text) > _MAX_PDF_TEXT:
                break
    except Exception as error:  # a damaged PDF can fail anywhere in its reader
        message = f"{path} cannot be read as a PDF ({error}). Replace it with a readable copy."
        raise MemfoldError("unreadable", message) from None
    return re.sub("[\0\ud800-\udfff]", " ", text)


if __name__ == "__main__":
    import gc
    import pickle

    gc.disable()  # parsing makes no cycles, and the collector would keep walking the term cache
    enlarge_term_cache()
    worker_job, worker_batches = pickle.load(sys.stdin.buffer)
    for parsed in worker_job.parse(worker_batches):
        sys.stdout.buffer.write(pickle.dumps(parsed))
        sys.stdout.buffer.flush()
