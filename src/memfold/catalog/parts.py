"""Records for what is found though it is not a note: one entry of a many-fact file, or an attachment's text."""

import io
import re
from collections.abc import Iterator
from pathlib import Path

from memfold.catalog import rows
from memfold.catalog.reading import row_of
from memfold.catalog.rows import Record, Terms
from memfold.catalog.source import ReadingRules
from memfold.catalog.terms import analyse
from memfold.errors import MemfoldError
from memfold.markdown.encoding import readable_text
from memfold.markdown.entries import entries_of
from memfold.markdown.folding import name_key
from memfold.markdown.lines import BOM, shorten
from memfold.markdown.note import Note, inline_tags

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
