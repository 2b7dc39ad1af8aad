"""Who may see a note. Every way of publishing or serving notes asks here."""

import re
from collections.abc import Callable

from memfold.markdown.note import Note

# Ends a line that no public copy of its note has.
PRIVATE_LINE = "<!-- private -->"
# Read from the source, so that a key counts at any depth, when it is there twice, and in a header that is not YAML.
_MARK = re.compile(
    r"""(?:^|[{,])[ \t]*["']?(visibility|private)["']?[ \t]*:[ \t]*["']?([\w-]+)""", re.IGNORECASE | re.MULTILINE
)


def is_marked_private(note: Note) -> bool:
    """Any visibility but `public` is a private mark, and so is `private: true`."""
    stated = note.header.texts("opensymphony.visibility") + note.header.texts("metadata.visibility", "visibility")
    written = _MARK.findall(note.text[:8192] if note.header.problem else note.header.source)
    return any(value.lower() != "public" for value in stated) or any(
        value.lower() in (("private",) if key.lower() == "visibility" else ("true", "yes")) for key, value in written
    )


def is_public(note: Note, is_chosen: Callable[[Note], bool] = lambda note: False) -> bool:
    """A note is private unless it is marked public or chosen. Where marks disagree, the private one wins."""
    is_marked = note.header.text("opensymphony.visibility", "metadata.visibility", "visibility") is not None
    return (is_marked or is_chosen(note)) and not is_marked_private(note)
