"""Who may see a note. Every way of publishing or serving notes asks here."""

import re
from collections.abc import Callable

from memfold.markdown.note import Note

# Marks a line that no public copy of its note has.
PRIVATE_LINE = "<!-- private -->"
# Read from the source, so that a key counts at any depth, when it is there twice, and in a header that is not YAML.
_MARK = re.compile(
    r"""(?:^|[{,])[ \t]*["']?(visibility|private)["']?[ \t]*[:\uff1a=](?:\s*\n(?=[ \t-]))?[ \t"'\[{-]*(\w+)""",
    re.IGNORECASE | re.MULTILINE,
)
_NO_MARK = {"visibility": ("public", "null"), "private": ("false", "no", "off", "0", "null")}
# What its author took for a header: it may be unclosed, be TOML, or stand below a comment.
_MEANT_AS_HEADER = re.compile(r"[^\w<+-]*(?:<!--.*?-->\s*)?(---|\+{3})(.*?)(?:^\1|\Z)", re.DOTALL | re.MULTILINE)


def is_marked_private(note: Note) -> bool:
    """Any visibility but `public` is a private mark, and so is `private: true`."""
    stated = note.header.texts("opensymphony.visibility") + note.header.texts("metadata.visibility", "visibility")
    return any(value.lower() != "public" for value in stated) or any(
        value.lower() not in _NO_MARK.get(key.lower(), ()) for key, value in _MARK.findall(_header_source(note))
    )


def _header_source(note: Note) -> str:
    if note.header.present:
        return note.header.source
    meant = _MEANT_AS_HEADER.match(note.text[:16384].replace("\0", "").replace("\r", "\n"))  # UTF-16, or CR alone
    return meant[2] if meant else ""


def is_public(note: Note, is_chosen: Callable[[Note], bool] = lambda note: False) -> bool:
    """A note is private unless it is marked public or chosen. Where marks disagree, the private one wins."""
    is_marked = note.header.text("opensymphony.visibility", "metadata.visibility", "visibility") is not None
    return (is_marked or is_chosen(note)) and not is_marked_private(note)
