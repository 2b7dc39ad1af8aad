"""What the vault's convention asks of its index and log."""

import re
from collections.abc import Iterator

from memfold.layouts.checks.engine import Finding, Survey, each
from memfold.layouts.checks.notes import line_of
from memfold.markdown.lines import Lines
from memfold.markdown.listing import Listing, markdown_lines
from memfold.markdown.note import Note

# The convention does not fix the punctuation, so only the parts are looked for.
_ENTRY = re.compile(r"[-*+] +\*\*(?:create|update|delete):?\*\*[^\[]*\[.*\d\d:\d\d:\d\dZ", re.IGNORECASE)


@each("index", "index-not-a-listing", "warning", "Move it into a fact; the index holds only headings and links.")
def not_a_listing(survey: Survey, index: Note) -> Iterator[Finding]:
    if extra := [key for key in index.header.fields if key != "okf_version"]:
        yield Finding(index.path, line_of(index, extra[0]), f"the header has `{'`, `'.join(extra)}`")
    listing = Listing(index.path, index.text)
    for number, line in enumerate(listing.visible):
        if line[:1] not in ("", "#", " ", "\t") and not any(listing.entries([number])):
            yield Finding(index.path, number + 1, "this line lists no fact")


@each("log", "log-bad-entry", "warning", "Write `- **Create** [Title](facts/x.md) — reason (HH:MM:SSZ)`.")
def bad_entry(survey: Survey, log: Note) -> Iterator[Finding]:
    for number, line in enumerate(markdown_lines(Lines(log.text)), 1):
        if line.startswith(("- ", "* ")) and not _ENTRY.match(line):
            yield Finding(log.path, number, "this entry lacks its verb, link or UTC time")


RULES = (not_a_listing, bad_entry)
