"""Merge the contents of one file, by what kind of file it is. Both `sync` and git's merge driver use this."""

import re
from collections.abc import Callable
from functools import partial

from memfold.layout.base import Layout
from memfold.markdown.dates import AmbiguousDateError, read_day
from memfold.markdown.header import OverLimitError
from memfold.markdown.header_merge import merge_headers, split_header
from memfold.markdown.index_merge import IndexMerger
from memfold.markdown.list_merge import ListMerger, LogMerger
from memfold.markdown.names import fold_case, is_markdown, stem_of
from memfold.markdown.note import Note
from memfold.markdown.text import BOM, encoding_of, newline_of
from memfold.markdown.text_merge import Merged, in_form_of, merge_text, normalised

# Takes the base, if there is one, our text and theirs.
_Merge = Callable[[str | None, str, str], Merged]
_DATE_WORD = (
    r"(?:(?:mon|tues?|wed(?:nes)?|thu(?:rs)?|fri|sat(?:ur)?|sun)(?:day)?|jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?"
    r"|may|june?|july?|aug(?:ust)?|(?:sept?|nov|dec)(?:ember)?|oct(?:ober)?)[\W_]*+"
)
# Three numbers or fewer, with any names of a month and a weekday.
_DATE_ALONE = rf"(?i)(?:(?:{_DATE_WORD})*+\d++(?:st|nd|rd|th)?[\W_]*+){{1,3}}(?:{_DATE_WORD})?"


class _OneSideMerger(ListMerger):
    """Settles every conflict in favour of one side."""

    def __init__(self, *, prefers_ours: bool) -> None:
        self._prefers_ours = prefers_ours

    def settle(self, base: str | None, ours: str, theirs: str) -> str:
        return ours if self._prefers_ours else theirs


class _PageMerger(_OneSideMerger):
    """Merges a page that collects items. A table's row is identified by its first cell, such as a glossary's term."""

    splits_rows = True

    def name_of(self, text: str) -> str | None:
        cell = re.match(r"\|([^|]*\w[^|]*)\|", text)
        return f"|{fold_case(cell[1].strip())}" if cell else super().name_of(text)


def is_list_page(layout: Layout, path: str) -> bool:
    return bool(layout.list_pages and re.match(layout.list_pages, path))


def merge_contents(
    layout: Layout, path: str, base: bytes | None, ours: bytes, theirs: bytes, merger: ListMerger | None = None
) -> tuple[bytes, bytes]:
    """Return the merged file twice, with our side of any conflict and with theirs. A clean merge gives two equal ones.

    `merger` replaces the usual one for an index, a log or a file of entries.
    """
    try:
        # An index is text even with the zero bytes that a crash may leave, since it gets no second version.
        is_text = layout.reading.is_index(path)
        return _merge_encoded(_merge_for(layout, path, merger), base, ours, theirs, is_text=is_text)
    except OverLimitError:
        return ours, theirs


def _merge_for(layout: Layout, path: str, merger: ListMerger | None) -> _Merge:
    reading = layout.reading
    if not is_markdown(path):
        return _merge_other_text
    if merger or reading.is_reserved(path):
        return partial(_merge_list, merger or (IndexMerger(path) if reading.is_index(path) else LogMerger()))
    if reading.has_entries(path) or _is_named_for_a_day(path):
        return partial(_merge_note, layout, partial(_merge_items, _OneSideMerger))
    if is_list_page(layout, path):
        return partial(_merge_note, layout, partial(_merge_items, _PageMerger))
    return partial(_merge_note, layout, merge_text)


def _is_named_for_a_day(path: str) -> bool:
    """Tell whether a note's whole name is a date, which makes it a daily note in any layout."""
    name = re.sub(r"^(\d{4})[._]?(\d\d)[._]?(\d\d)", r"\1-\2-\3", stem_of(path))
    try:
        return bool(re.fullmatch(_DATE_ALONE, name) and read_day(name))
    except AmbiguousDateError:
        return True


def _merge_other_text(base: str | None, ours: str, theirs: str) -> Merged:
    """Merge as git would, since two additions at one place could break the syntax of an unknown format."""
    return Merged(ours, theirs) if base is None else merge_text(base, ours, theirs, joins_additions=False)


def _merge_list(merger: ListMerger, base: str | None, ours: str, theirs: str) -> Merged:
    """Merge a file that has no second version. Where its header's values conflict, theirs stay."""
    headers, bodies = zip(*map(split_header, (base or "", ours, theirs)), strict=True)
    return Merged.clean(merge_headers(headers[0], headers[1], headers[2]).theirs + merger.merge(*bodies))


def _merge_items(merger: type[_OneSideMerger], base: str | None, ours: str, theirs: str) -> Merged:
    return Merged(*(merger(prefers_ours=side).merge(base or "", ours, theirs) for side in (True, False)))


def _merge_note(layout: Layout, merge_bodies: _Merge, base: str | None, ours: str, theirs: str) -> Merged:
    (old_header, old_body), (our_header, our_body), (their_header, their_body) = map(
        split_header, (base or "", ours, theirs)
    )
    counters = layout.planner().counters_of(Note("", our_header.encode()))
    header = merge_headers(None if base is None else old_header, our_header, their_header, counters)
    merged = Merged.joined([header, merge_bodies(None if base is None else old_body, our_body, their_body)])
    # Two notes that share only their name take nothing from each other.
    return merged if merged.is_clean or base is not None else Merged(ours, theirs)


def _merge_encoded(
    merge: _Merge, base: bytes | None, ours: bytes, theirs: bytes, *, is_text: bool
) -> tuple[bytes, bytes]:
    """Merge files as text. The result has our encoding and line ends, unless only they changed those."""
    files = (base or b"", ours, theirs)
    encodings = [encoding_of(data) for data in files]
    try:
        texts = [data.decode(encoding) for data, encoding in zip(files, encodings, strict=True)]
    except UnicodeDecodeError:  # Latin-1 gives back every byte as it was
        encodings, texts = ["latin-1"] * 3, [data.decode("latin-1") for data in files]
    if not is_text and any("\0" in text for text in texts):
        return ours, theirs
    old, mine, other = map(normalised, texts)
    merged = merge(None if base is None else old, mine, other)
    forms = [(encoding, text[:1] == BOM, newline_of(text)) for encoding, text in zip(encodings, texts, strict=True)]
    model = 2 if base and forms[1] == forms[0] != forms[2] else 1
    first, second = (in_form_of(texts[model], text).encode(encodings[model]) for text in merged)
    return first, second
