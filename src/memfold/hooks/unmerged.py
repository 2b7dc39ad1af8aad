"""Keeping the text of an unfinished git merge from the agent, since neither side of it is settled memory."""

import re
from collections.abc import Collection, Iterable
from contextlib import suppress

from memfold.catalog.catalog import Catalog
from memfold.catalog.rows import Row
from memfold.errors import MemfoldError
from memfold.markdown.conflicts import conflict_blocks
from memfold.markdown.encoding import readable_text
from memfold.markdown.folding import note_id
from memfold.storage.scope import Scope


def conflicted(scope: Scope, paths: Iterable[str]) -> list[str]:
    """Return those of the files that hold a conflict."""
    found = []
    for path in paths:
        with suppress(MemfoldError, OSError):  # an unreadable file is not injected either
            if conflict_blocks(readable_text(scope.read(path) or b"")):
                found.append(path)
    return found


def without_conflicts(text: str, *, keep_numbering: bool = False) -> str:
    """Remove each conflict block. With `keep_numbering`, its lines are left blank instead."""
    pieces, position = [], 0
    for start, end in conflict_blocks(text):
        pieces += [text[position:start], "\n" * text.count("\n", start, end) * keep_numbering]
        position = end
    return "".join(pieces) + text[position:]


def settled_opening(text: str, unmerged: Collection[str]) -> str:
    """Remove the conflicts from start-up text, and an overview's lines for the notes that hold one."""
    # One file at a time: a block that was cut short to fit must not take the next file with it.
    files = re.split(r"(?m)^(?=<!-- [^\n]+\.(?i:md|markdown) -->$)", text)
    lines = "".join(map(without_conflicts, files)).splitlines(keepends=True)
    summaries = tuple(f"- {note_id(path)} (" for path in unmerged)
    return "".join(line for line in lines if not line.startswith(summaries))


def settled_note(catalog: Catalog, row: Row, text: str) -> str:
    """Blank the lines of a note, or of an entry, that lie in a conflict."""
    if not row.part:
        return without_conflicts(text, keep_numbering=True)
    whole = catalog.text_of(row._replace(part=None)) or ""  # the markers may be outside the entry
    if not conflict_blocks(whole):
        return text
    return "\n".join(without_conflicts(whole, keep_numbering=True).split("\n")[row.first_line :][: row.line_count])


def disputed_labels(catalog: Catalog, row: Row) -> str:
    """Return the conflicting text of the store's indexes, from which a note's title or description may have come."""
    indexes = catalog.tables.menus(row.store).values()
    return "".join(text[start:end] for text in indexes for start, end in conflict_blocks(text))
