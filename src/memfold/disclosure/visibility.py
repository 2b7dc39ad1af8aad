"""Which notes are public. Where a note's marks disagree or cannot be understood, it is not."""

import re
from collections.abc import Callable, Iterator

from memfold.markdown.header import MAX_BYTES
from memfold.markdown.note import Note

_YES = ("true", "yes", "y", "on", "1", "null", "~")
_NO = ("false", "no", "n", "off", "0")
_UNSET = (*_NO, "null", "~")
# The values with which each key leaves a note free to be published. Any other withholds it.
_PRIVACY_KEYS = {"visibility": ("public", "null", "~"), "private": _UNSET, "confidential": _UNSET, "sensitive": _UNSET}
_PUBLISHING_KEYS = {"draft": _UNSET, "publish": _YES, "dg-publish": _YES}
# These often hold a date or an address, so only a plain no withholds a note.
_OPT_OUT_KEYS = ("published", "public", "share")
_UNREADY_LABELS = {"private", "confidential", "draft"}

_KEY = "|".join([*_PRIVACY_KEYS, *_PUBLISHING_KEYS, *_OPT_OUT_KEYS])
_VALUE = r"""[ \t"'\[{-]*+([^\s"'\[\]{},#]+)"""
# Read from the source, so that a key counts at any depth, when it is there twice, and in a header that is not YAML.
_FIELD = re.compile(
    rf"""(?:^|[{{,])[ \t]*+["']?({_KEY})["']?[ \t]*[:\uff1a=](?:\s*\n(?=[ \t-]))?{_VALUE}""",
    re.IGNORECASE | re.MULTILINE,
)
# Logseq and Dataview write fields in the body.
_INLINE_FIELD = re.compile(rf"^[ \t*-]*+({_KEY})::(?=\s){_VALUE}", re.IGNORECASE | re.MULTILINE)
# What its author took for a header: it may be unclosed, be TOML or JSON, or stand below a comment.
_MEANT_AS_HEADER = re.compile(
    r"""[^\w<+{-]*(?:<!--.*?-->\s*)?(?:(---|\+{3})(?P<fenced>.*?)(?:^\1|\Z)|(?P<json>\{\s*".*?(?:^\}|\Z)))""",
    re.DOTALL | re.MULTILINE,
)


def is_public(note: Note, is_chosen: Callable[[Note], bool] = lambda note: False) -> bool:
    """Whether anyone may read it: it is marked public or chosen by the caller, and nothing in it says otherwise."""
    is_offered = bool(_stated_visibilities(note)) or (is_chosen(note) and not _is_labelled_unready(note))
    return is_offered and not is_withheld(note)


def is_marked_public(note: Note) -> bool:
    """Whether it says `visibility: public`, whatever else it says. Nothing private may be written into such a file."""
    return "public" in _stated_visibilities(note)


def is_marked_private(note: Note) -> bool:
    """Whether it says `private: true`, or has any visibility but `public`."""
    return any(value != "public" for value in _stated_visibilities(note)) or any(
        value not in _PRIVACY_KEYS[key] for key, value in _fields(note) if key in _PRIVACY_KEYS
    )


def is_withheld(note: Note) -> bool:
    """Whether it is marked private, or marked as not to be published, as by `draft: true` or `publish: false`."""
    return is_marked_private(note) or any(
        value not in _PUBLISHING_KEYS[key] if key in _PUBLISHING_KEYS else key in _OPT_OUT_KEYS and value in _NO
        for key, value in _fields(note)
    )


def _is_labelled_unready(note: Note) -> bool:
    """A tag or a status outweighs a pattern that chose the note. Beside `visibility: public` it is only a topic."""
    labels = [*note.tags, *note.header.texts("metadata.status", "status")]
    return any(label.strip("[]").partition("/")[0].lower() in _UNREADY_LABELS for label in labels)


def _stated_visibilities(note: Note) -> list[str]:
    stated = note.header.texts("opensymphony.visibility") + note.header.texts("metadata.visibility", "visibility")
    return [value.lower() for value in stated]


def _fields(note: Note) -> Iterator[tuple[str, str]]:
    inline = _INLINE_FIELD.finditer(note.text, note.header.body_start) if "::" in note.text else ()
    found = [
        *_FIELD.finditer(_header_source(note)),
        *(each for each in inline if not note.outline.is_code_or_comment(each.start(1))),
    ]
    return ((each[1].lower(), each[2].lower()) for each in found)


def _header_source(note: Note) -> str:
    if note.header.present:
        return note.header.source.replace("\r", "\n")
    meant = _MEANT_AS_HEADER.match(note.text[:MAX_BYTES].replace("\0", "").replace("\r", "\n"))  # UTF-16, or CR alone
    return meant["fenced"] or meant["json"] or "" if meant else ""
