"""Quote two versions of a note or an entry at the first place where they differ."""

from itertools import zip_longest

from memfold.catalog.tables import Row
from memfold.health.diagnostics import QuotedClaim
from memfold.markdown.entries import entries_of
from memfold.markdown.line_diff import differences
from memfold.markdown.text import one_line, shorten
from memfold.secrets import redacted
from memfold.storage.scope import absolute
from memfold.store.view import StoreView

MAX_QUOTE_LENGTH, _MAX_CLAIM_LENGTH = 100, 300


def quoted_versions(view: StoreView, first: Row, second: Row) -> list[QuotedClaim]:
    """The second version comes first, since a finding is about that one."""
    one, other = _first_difference(view, first, second)
    return [_claim(view, second, other), _claim(view, first, one)]


def _claim(view: StoreView, row: Row, text: str) -> QuotedClaim:
    path = absolute(view.root, row.path)
    return QuotedClaim(id=row.id, path=path, line=row.first_line + 1, text=shorten(text, _MAX_CLAIM_LENGTH))


def _first_difference(view: StoreView, first: Row, second: Row) -> tuple[str, str]:
    """Return what each version has at the first place where their texts differ."""
    old, new = (_lines_of(view, row) for row in (first, second))
    for found in differences(old, new):
        texts = (" ".join(lines) for lines in (old[found.old_start : found.old_end], new[found.start : found.end]))
        return _from_first_difference(*map(one_line, texts))
    return "", ""


def _lines_of(view: StoreView, row: Row) -> list[str]:
    """Return a version's text, without the title of a note, since each version has its own."""
    note = view.files.note(row.path)
    if row.part:
        text = next((entry.bare_text for entry in entries_of(note) if entry.key == row.part), "")
    else:
        text = note.text[note.opening_heading.end :] if note.opening_heading else note.body
    return [line for line in redacted(text).splitlines() if line.strip()]


def _from_first_difference(one: str, other: str) -> tuple[str, str]:
    """Cut off what two long texts both start with, apart from a few words, so that a short quote shows a difference."""
    shared = next((at for at, pair in enumerate(zip_longest(one, other)) if pair[0] != pair[1]), 0)
    start = one.rfind(" ", 0, shared - MAX_QUOTE_LENGTH // 4) + 1 if shared > MAX_QUOTE_LENGTH // 2 else 0
    return "…" * bool(start) + one[start:], "…" * bool(start) + other[start:]
