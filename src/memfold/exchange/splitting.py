"""A file of many facts as one concept an entry, for a layout in which a note is one fact."""

import re
from collections.abc import Iterator, Sequence

from memfold.catalog.rows import Row
from memfold.layouts.naming import Pattern
from memfold.layouts.okf.listings import from_root
from memfold.markdown.entries import Entry, entries_of
from memfold.markdown.folding import folder_of
from memfold.markdown.header_edit import render_header
from memfold.markdown.links import escape_label
from memfold.markdown.note import Note
from memfold.markdown.scalars import Value


def split(note: Note, rows: Sequence[Row | None], taken: set[str], *, is_linked: bool) -> Iterator[Note]:
    """`rows` are the catalog's for its entries, in order. New paths are added to `taken`, in lower case.

    The file itself stays, as a list of its current entries, only if it is linked to or holds more than they do.
    """
    entries = entries_of(note)
    sections = _sections(note, entries)
    shared = {key: value for key, value in note.header.tree.items() if key not in ("title", "description", "tags")}
    rest, position = [], 0
    for entry, row, section in zip(entries, [*rows, *[None] * len(entries)], sections, strict=False):
        stems = Pattern().numbered(Pattern().stem(entry.title, derived=True))
        paths = (f"{folder_of(note.path)}/{stem}.md".lstrip("/") for stem in stems)
        path = next(path for path in paths if path.lower() not in taken)
        taken.add(path.lower())
        own: dict[str, Value] = {
            "type": row and row.type,
            "title": entry.title or "Untitled",
            "section": " > ".join(section) or None,
            "expires": entry.expires,
            "status": "archived" if row and row.retired else None,
        }
        fields = shared | {key: value for key, value in own.items() if value}
        yield Note(path, f"{render_header(fields)}\n{entry.text}\n".encode())
        pointer = f"- [{escape_label(entry.title)}]({from_root(path)})\n"
        rest += [note.text[position : entry.start], "" if row and row.retired else pointer]
        position = entry.end
    if is_linked or not entries or _has_more(note, entries, sections):
        yield Note(note.path, ("".join(rest) + note.text[position:]).encode())


def _sections(note: Note, entries: list[Entry]) -> list[list[str]]:
    """For each entry, the headings that it stands under."""
    sections, above, upcoming = [], dict[int, str](), note.outline.headings[::-1]
    for entry in entries:
        while upcoming and upcoming[-1].start < entry.start:
            heading = upcoming.pop()
            above = {level: text for level, text in above.items() if level < heading.level}
            above[heading.level] = heading.text
        sections.append(list(dict.fromkeys(filter(None, [*above.values(), entry.heading]))))
    return sections


def _has_more(note: Note, entries: list[Entry], sections: list[list[str]]) -> bool:
    """Whether any words lie outside the entries, as in a comment. A heading over nothing says nothing."""
    starts, ends = [note.header.body_start, *(entry.end for entry in entries)], [entry.start for entry in entries]
    between = "\n".join(note.text[start:end] for start, end in zip(starts, [*ends, None], strict=True))
    headings = {heading for section in sections for heading in section}
    lines = (line for line in between.splitlines() if not line.startswith("#") and re.search(r"\w", line))
    return any(line.strip("*: ") not in headings for line in lines)
