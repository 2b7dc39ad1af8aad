"""Decide which notes are public. A note whose settings conflict, or cannot be understood, is not."""

import re
from collections.abc import Callable, Iterator

from memfold.markdown.header import MAX_BYTES
from memfold.markdown.note import Note

_YES = ("true", "yes", "y", "on", "1", "null", "~")
_NO = ("false", "no", "n", "off", "0")
_UNSET = (*_NO, "null", "~")
# For each key, the values that allow publishing. Any other value withholds the note.
_PRIVACY_KEYS = {"visibility": ("public", "null", "~"), "private": _UNSET, "confidential": _UNSET, "sensitive": _UNSET}
_PUBLISHING_KEYS = {"draft": _UNSET, "publish": _YES, "dg-publish": _YES}
# These keys often hold a date or a URL, so only an explicit no withholds the note.
_OPT_OUT_KEYS = ("published", "public", "share")
_WITHHOLDING_LABELS = {"private", "confidential", "draft"}

_KEYS = (*_PRIVACY_KEYS, *_PUBLISHING_KEYS, *_OPT_OUT_KEYS)
_KEY = "|".join(_KEYS)
_VALUE = r"""[ \t"'\[{-]*+([^\s"'\[\]{}),#]+)"""
# This is matched against the source, so a key counts at any depth, when repeated, and in a header that is not YAML.
_FIELD = re.compile(
    rf"""(?:^|[{{,])[ \t]*+["']?({_KEY})["']?[ \t]*(?:::|[:\uff1a=])(?:\s*\n(?=[ \t-]))?{_VALUE}""",
    re.IGNORECASE | re.MULTILINE,
)
# Logseq and Dataview write fields in the body: `key:: value` on its own line, or `[key:: value]` within one.
_INLINE_FIELD = re.compile(rf"(?:^[ \t*-]*+|[\[(])({_KEY})\**::(?=\s){_VALUE}", re.IGNORECASE | re.MULTILINE)
# Text that was meant as a header. It may be unclosed, be TOML or JSON, or come after a comment.
_HEADER_LIKE = re.compile(
    r"""[^\w<+{-]*(?:<!--.*?-->\s*)?(?:(---|\+{3})(?P<fenced>.*?)(?:^\1|\Z)|(?P<json>\{\s*".*?(?:^\}|\Z)))""",
    re.DOTALL | re.MULTILINE,
)


def is_public(note: Note, is_chosen: Callable[[Note], bool] = lambda note: False) -> bool:
    """Whether anyone may read the note: it is marked public or `is_chosen`, and nothing in it withholds it."""
    is_candidate = bool(_visibilities(note)) or (is_chosen(note) and not _has_withholding_label(note))
    return is_candidate and not is_withheld(note)


def is_marked_public(note: Note) -> bool:
    """Whether the note says `visibility: public`, even if withheld. Never write private text into such a note."""
    return "public" in _visibilities(note)


def is_marked_private(note: Note) -> bool:
    """Whether the note says `private: true` or similar, or has any visibility other than `public`."""
    return any(value != "public" for value in _visibilities(note)) or any(
        value not in _PRIVACY_KEYS[key] for key, value in _privacy_fields(note) if key in _PRIVACY_KEYS
    )


def is_withheld(note: Note) -> bool:
    """Whether the note is marked private or not for publishing, as by `draft: true` or `publish: false`."""
    return is_marked_private(note) or any(
        value not in _PUBLISHING_KEYS[key] if key in _PUBLISHING_KEYS else key in _OPT_OUT_KEYS and value in _NO
        for key, value in _privacy_fields(note)
    )


def _has_withholding_label(note: Note) -> bool:
    """Whether a tag or the status says that the note is private or a draft.

    This overrides a path pattern, but not `visibility: public`: there, such a tag is just the note's topic.
    """
    labels = [*note.tags, *note.header.texts("metadata.status", "status")]
    return any(label.strip("[]").partition("/")[0].lower() in _WITHHOLDING_LABELS for label in labels)


def _visibilities(note: Note) -> list[str]:
    stated = note.header.texts("opensymphony.visibility") + note.header.texts("metadata.visibility", "visibility")
    return [value.lower() for value in stated]


def _privacy_fields(note: Note) -> Iterator[tuple[str, str]]:
    """Yield each key that affects publishing with its value, both in lower case, wherever the note has one."""
    found = [each for source in _header_sources(note) for each in _FIELD.finditer(source)]
    if "::" in note.text:
        inline = _INLINE_FIELD.finditer(note.text, note.header.body_start)
        found += [each for each in inline if not note.outline.is_code_or_comment(each.start(1))]
    yield from ((each[1].lower(), each[2].lower()) for each in found)
    # The parser understands forms that the pattern misses, such as a value below a comment.
    yield from ((key, value.lower()) for key in _KEYS for value in note.header.texts(key))


def _header_sources(note: Note) -> Iterator[str]:
    """Yield the header's source, and any text that was meant as a header but is not read as one."""
    header = note.header
    if header.present:
        yield header.source.replace("\r", "\n")
    text = note.text[header.body_start : header.body_start + MAX_BYTES]
    if header.present and not text.lstrip().startswith(("---", "+++")):  # a tool may have put one header above another
        return
    text = text.replace("\0", "").replace("\r", "\n")  # for UTF-16 without a BOM, and for CR line ends
    if found := _HEADER_LIKE.match(text):
        yield found["fenced"] or found["json"] or ""
    elif header.problem and not header.present:
        yield text  # there is no telling where this header ends
