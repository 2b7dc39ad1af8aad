"""Read a note by its layout's rules: its title, type, dates and searchable text."""

import io
import re
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from pathlib import Path

from memfold.catalog import rows
from memfold.catalog.facets import facets_of
from memfold.catalog.rows import Record, Row, Terms
from memfold.catalog.source import ReadingRules
from memfold.catalog.terms import analyse
from memfold.errors import MemfoldError
from memfold.markdown.dates import AmbiguousDateError, read_moment, utc_stamp
from memfold.markdown.entries import entries_of
from memfold.markdown.index_file import Entry
from memfold.markdown.links import possible_targets
from memfold.markdown.names import fold_case, is_markdown, name_key, stem_of
from memfold.markdown.note import Note, inline_tags
from memfold.markdown.text import BOM, one_line, readable_text, shorten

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


def title_of(note: Note, rules: ReadingRules, entries: Sequence[Entry]) -> str:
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
            title = note.outline.words(heading.start, heading.end) if heading else None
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


def row_of(note: Note, root: Path, rules: ReadingRules, entries: Sequence[Entry], modified: float) -> Row:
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
        key=rows.key_for(root, note.path),
        store=rows.key_for(root),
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
        weight=rows.MINOR_WEIGHT if minor else _DEPRECATED_WEIGHT if status == "deprecated" else 1.0,
        body_line=note.text.count("\n", 0, note.header.body_start),
    )


def record_of(note: Note, root: Path, rules: ReadingRules, entries: Sequence[Entry], modified: float) -> Record:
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
        aliases.append(re.sub(r"^\W+", "", outline.words(heading.start, heading.end)))
    names = [(note.stem, rows.STEM), (note.field("name") or "", rows.NAME), (row.title, rows.TITLE)]
    names += [(alias, rows.ALIAS) for alias in aliases]
    spellings = {name_key(name): name for name, _ in names}.values()
    tags = note.tags
    about = dict.fromkeys([note.field("description") or "", *(entry.hook for entry in entries), *tags])
    return Record(
        row,
        Terms(analyse("\n".join(spellings)), analyse("\n".join(about)), analyse(header + body), analyse(faint)),
        [(fold_case(note.id), rows.PATH), *{(name_key(name), kind) for name, kind in names if name}],
        tags,
        list({name_key(stem_of(target)) for target in possible_targets(note.text)}),
        facets=[*facets_of(note), *_staleness(note)],
    )


def _staleness(note: Note) -> list[tuple[str, str]]:
    """A `stale_after` that cannot be read is never fresh."""
    moments = _moments(note, ["stale_after"], utc_days=False)
    return [("stale after", moments[0] if moments else "")] if note.field("stale_after") else []


def record_of_reserved(path: str, data: bytes, root: Path, rules: ReadingRules, modified: float) -> Record:
    """Of an index or a log, only the prose that people added is searched."""
    text = readable_text(data).removeprefix(BOM)
    if rules.is_log(path):  # a formatter may have wrapped an entry, and the rest of it names the note too
        text = _WRAPPED_ENTRY.sub(lambda entry: "\n" * entry[0].count("\n"), text)
    prose = Note(path, _POINTERS.sub("", text).rstrip().encode())
    start = prose.header.body_start
    body = "\n" * prose.text.count("\n", 0, start) + prose.outline.visible(start, len(prose.text))
    terms = Terms("", "", analyse(body), analyse(_comments(prose)))
    return Record(row_of(prose, root, rules, [], modified), terms, [], [], [])


def _comments(note: Note) -> str:
    pieces, position = [], 0
    for start, end in note.outline.comments:
        pieces += ["\n" * note.text.count("\n", position, start), note.text[start:end], " "]
        position = end
    return "".join(pieces)


_MAX_EXTRACT = 2_000_000


def split_into_entries(note: Note, whole: Record, root: Path, rules: ReadingRules) -> Iterator[Record]:
    """The file keeps its names and links, with no weight: its entries are the hits."""
    yield whole._replace(row=whole.row._replace(weight=0), terms=Terms("", "", " ", ""))
    entries = entries_of(note)
    retractions = {entry.retracts: entry for entry in entries if entry.retracts}
    for entry in entries:
        title = entry.stated_title
        type = rules.type_of_entry(note.path, entry.heading or "")
        is_done = type == "state" and entry.text[:3].lower() == "[x]"
        # A superseded entry was true for a time. One that is only retracted or archived never counts.
        ending = retractions.get(entry.key, entry)
        is_withdrawn = (whole.row.retired or entry.key in retractions) and not ending.was_superseded
        row = whole.row._replace(
            key=rows.key_for(root, f"{note.path}#^{entry.key}"),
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
        yield Record(row, terms, [(name_key(title), rows.TITLE)] if title else [], inline_tags(visible), [])


def record_of_attachment(path: str, data: bytes, root: Path, rules: ReadingRules, modified: float) -> Record:
    text = _pdf_text(path, data) if path.lower().endswith(".pdf") else readable_text(data).removeprefix(BOM)
    name = path.rpartition("/")[2]
    row = row_of(Note(path, b""), root, rules, [], modified)._replace(title=name, part="")
    return Record(row, Terms(analyse(name), "", analyse(text), ""), [], [], [], extract=text)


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
