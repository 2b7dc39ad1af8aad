"""Read a hit's text, and blank what must not be quoted: comments, git conflicts, and an index's or log's entries."""

from collections.abc import Callable
from itertools import chain, repeat
from typing import NamedTuple

from memfold.catalog.catalog import Searchable
from memfold.catalog.tables import Row
from memfold.markdown.blocks import Blocks, is_item
from memfold.markdown.text import BOM
from memfold.search.scoring import Scored

# Stands in a line for a comment that has text on both sides.
CUT = "\0"


class HitText(NamedTuple):
    hit: Scored
    # The lines of the note or entry, and the same lines with only what may be quoted.
    written: list[str]
    lines: list[str]
    has_conflict: bool
    # For an entry, the line of its file that introduces its list, with its number from 1.
    lead_in: tuple[int, str] | None
    # And the heading over it, as far as that may be quoted.
    heading: str

    @property
    def text(self) -> str:
        return "\n".join(self.lines).replace(CUT, "")


class HitReader:
    """Reads the hits of one search. A file of many entries is read once."""

    def __init__(self, catalog: Searchable, redact: Callable[[str], str], *, is_unasked: bool = False) -> None:
        """`redact` must keep the numbering of lines. Text that `is_unasked` has no comment, even an unclosed one."""
        self._catalog, self._redact, self._is_unasked = catalog, redact, is_unasked
        self._files: dict[tuple[int, str], _File | None] = {}

    def read(self, hit: Scored) -> HitText | None:
        """Return None if the file is gone."""
        row = hit.row
        if not (file := self._file_of(row)):
            return None
        span = range(len(file.lines))[row.first_line :][: row.line_count if row.part else None]
        written = file.lines[span.start : span.stop] or [""]
        lines = self._without_comments(hit, written)
        if row.reserved:  # only its prose, since an entry may name a forgotten note
            indexed = zip(lines, chain(hit.terms.body.split("\n"), repeat("")), strict=False)
            lines = [line if words.strip() or line.startswith(("#", "<!--", "%%")) else "" for line, words in indexed]
        if has_conflict := bool(file.unmerged) and not file.unmerged.isdisjoint(span):
            lines = ["" if number in file.unmerged else line for number, line in zip(span, lines, strict=True)]
        lead_in = file.lead_in(span.start) if row.part and span else None
        return HitText(hit, written, lines, has_conflict, lead_in, file.quotable(row.heading or ""))

    def _file_of(self, row: Row) -> "_File | None":
        if (key := (row.store, row.path)) not in self._files:
            text = self._catalog.text_of(row._replace(part=None) if row.part else row)
            self._files[key] = None if text is None else _File(_lines_of(self._redact(text)), _unmerged_lines(text))
        return self._files[key]

    def _without_comments(self, hit: Scored, lines: list[str]) -> list[str]:
        """A note that was found only by its comments keeps them, or it would show no reason for being a hit."""
        is_found_by_comments = "comments" in hit.parts and "words" not in hit.parts
        if not self._is_unasked and (is_found_by_comments or not hit.terms.hidden.strip()):
            return lines
        if "<!--" not in (text := "\n".join(lines)) and "%%" not in text:
            return lines
        from memfold.markdown.outline import Outline  # slow to load, and the only way to tell a comment from code

        outline = Outline(text, sum(len(line) + 1 for line in lines[: hit.row.body_line]))
        pieces, position, comments = [], 0, outline.comments
        if self._is_unasked:  # a page may hide all that follows an unclosed comment, so no person may have seen it
            start = text.find("<!--", outline.start)
            while start >= 0 and outline.is_code_or_comment(start):
                start = text.find("<!--", start + 1)
            comments = comments if start < 0 else [*(each for each in comments if each[0] < start), (start, len(text))]
        for start, end in comments:
            pieces += [text[position:start], CUT, f"\n{CUT}" * text.count("\n", start, end)]
            position = end
        return [_trimmed(line) if CUT in line else line for line in "".join([*pieces, text[position:]]).split("\n")]


class _File:
    def __init__(self, lines: list[str], unmerged: set[int]) -> None:
        self.lines, self.unmerged, self._blocks = lines, unmerged, Blocks(lines)

    def lead_in(self, number: int) -> tuple[int, str] | None:
        """Only a line that ends in a colon counts. Any other is an entry of its own, which may have been retired."""
        if not is_item(self.lines[number]) or not (lead_in := self._blocks.lead_in_of_list(number)):
            return None
        line = self.quotable(self.lines[lead_in[-1]])
        return (lead_in[-1] + 1, line) if line.rstrip("*_").endswith((":", "：")) else None

    def quotable(self, label: str) -> str:
        """Return a heading or lead-in up to its first comment, or nothing if it is in a conflict."""
        is_disputed = label and any(label in self.lines[number] for number in self.unmerged)
        return "" if is_disputed else label.partition("<!--")[0].partition("%%")[0].rstrip()


def _trimmed(line: str) -> str:
    """Keep only the marks that have text on both sides."""
    pieces = line.split(CUT)
    line = CUT.join(piece for piece in pieces if piece.strip())
    line = line if pieces[0].strip() else line.lstrip()
    return line if pieces[-1].strip() else line.rstrip()


def _lines_of(text: str) -> list[str]:
    text = text.replace("\r\n", "\n").removesuffix("\r") if "\r" in text else text
    return text.removeprefix(BOM).replace(CUT, "\ufffd").split("\n")


def _unmerged_lines(text: str) -> set[int]:
    if "<<<<<<<" not in text and ">>>>>>>" not in text:  # saves the import for nearly every search
        return set()
    from memfold.markdown.conflicts import without_conflicts

    pairs = zip(text.split("\n"), without_conflicts(text, keep_numbering=True).split("\n"), strict=True)
    return {number for number, (line, kept) in enumerate(pairs) if line != kept}
