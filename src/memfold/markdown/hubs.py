"""Recognise a hub: a note that is mostly a list of links, to which people move lines when an index gets too long."""

import re

from memfold.markdown.index_file import IndexEntry, IndexFile
from memfold.markdown.text import starts_list_item

_ITEM_WITH_LINK = re.compile(r"^[ \t]*+(?:[-*+|]|\d+[.)])[ \t][^\n\[]*+\[", re.MULTILINE)
_CROSS_REFERENCES = re.compile(r"\W*(?:(?:related|see also|sources?)\b|相[关關]|[参參][见見考])", re.IGNORECASE)


def is_hub(path: str, text: str) -> bool:
    """Tell whether a note has at least as many lines that list a note as other paragraphs and items."""
    listed, others = _count_lines(path, text)
    return listed >= max(others, 1)


def is_mostly_links(path: str, text: str) -> bool:
    """Tell a hub that is only an index from one that may be a fact with a link or two under it."""
    listed, others = _count_lines(path, text)
    return listed > others


def _count_lines(path: str, text: str) -> tuple[int, int]:
    """Count the lines that list a note and, if there may be any, the other paragraphs and items.

    The links under a label such as "See also" only refer to other notes, and do not count.
    """
    if not _ITEM_WITH_LINK.search(text):
        return 0, 0
    listing = IndexFile(path, text)
    listed, others, is_aside, previous = 0, 0, False, ""
    for number, line in enumerate(listing.visible):
        entry = next(listing.entries([number]), None)
        is_heading, is_label = line.startswith("#"), bool(others and _CROSS_REFERENCES.match(line))
        if is_heading or (is_label and not entry):
            is_aside = is_label
        elif entry and _only_lists(entry):
            listed += not is_aside and not (is_label and _has_topic(entry))
        elif line.strip() and (starts_list_item(line) or not previous):
            others += 1
        previous = "" if is_heading else line.strip()
    return listed, others


def _only_lists(entry: IndexEntry) -> bool:
    """Tell a line that lists notes from a sentence that starts or ends with a link."""
    has_sentence_after = entry.summary[:1].isalpha() and not entry.separator
    return entry.is_row or entry.shares_line or not (has_sentence_after or _has_topic(entry))


def _has_topic(entry: IndexEntry) -> bool:
    """Tell whether words come before the link, as in `- Firing: [[cones]]`."""
    return bool(re.search("[:—–]", entry.link.string[: entry.link.start("link")]))
