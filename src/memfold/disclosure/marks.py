"""The marks with which people call a passage private, however they spell them."""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

# The mark that memfold itself puts at the end of a line.
PRIVATE_LINE = "<!-- private -->"

# A `plain` mark is about the text that it stands in. An `unclear` one may be that or a `start`, and counts as both.
Role = Literal["plain", "start", "end", "unclear"]

_WORD = r"(?:private|confidential|do[\W_]+not[\W_]+publish)"
_CUE = re.compile(_WORD, re.IGNORECASE)
# The forms of a comment: HTML, also with mistyped dashes; Obsidian; MDX; and a link definition that nothing uses.
_COMMENTS = tuple(
    re.compile(pattern, re.DOTALL | re.MULTILINE)
    for pattern in (
        r"<!(?!\[CDATA)(?:(?P<words>(?:(?!<!|-->).)*+)-->|(?P<rest>(?:(?!<!)[^>\n])*+)(?P<bracket>>)?)",
        r"%%(?=(?P<words>(?:(?!%%).)*+)(?P<closing>%%))",
        r"\{/\*(?P<words>(?:(?!\{/\*|\*/\}).)*+)\*/\}",
        r"""^ {0,3}\[[^\]\n]+\]:[ \t]*(?:#|<>)[ \t]+["'(](?P<words>[^\n]*)""",
    )
)
# `<private key>` and `<private-ip>` are placeholders, and no tags.
_TAG = re.compile(r"\\?<\s*+(?P<end>/)?\s*+private(?:\s++[\w-]+\s*=[^<>]*?|\s*+)(?P<empty>/)?\\?>", re.IGNORECASE)
_LABEL = re.compile(r"(?<!\S)#private(?![\w-])|\[!private\]", re.IGNORECASE)

_ROLES: dict[Role, str] = {
    # `private: end of year bonus` ends nothing.
    "end": rf"(?:/\s*|(?:end|stop)[\W_]*(?:of\s+)?){_WORD}\b|{_WORD}(?::end\b|[\W_]*(?:ends?(?: here)?|stop|off)\W*$)",
    "start": rf"(?:(?:start|begin)[\W_]*(?:of\s+)?{_WORD}|{_WORD}[\W_]*(?:(?:start|begin)s?(?: here)?|on))\W*$",
    "unclear": rf"(?:start|begin)[\W_]*(?:of\s+)?{_WORD}|{_WORD}\b.*\b(?:start|begin|below|from here)|{_WORD}_",
    # A comment that opens with the word, or a short one that has it: `keep private`.
    "plain": rf"\W*{_WORD}\b|(?!.*\b(?:not|non)\W+private)(?=(?:\W*+\w++){{1,5}}\W*$).*\b{_WORD}\b",
}


class Mark(NamedTuple):
    start: int
    end: int
    role: Role


def marks_in(text: str) -> list[Mark]:
    """The comments and tags that are private marks, in order. Those in code are among them."""
    return sorted([*_comments(text), *_tags(text)]) if _CUE.search(text) else []


def labels_in(text: str) -> list[Mark]:
    """Obsidian's `#private` tags and `[!private]` callouts, which mean something only in a note's body."""
    return [Mark(*found.span(), "plain") for found in _LABEL.finditer(text)]


def _comments(text: str) -> Iterator[Mark]:
    for form in _COMMENTS:
        for found in form.finditer(text):
            parts = found.groupdict()
            if role := _role_of(parts["words"] or parts.get("rest") or ""):
                is_open = parts.get("rest") and not parts["bracket"]
                end = found.end("closing") if "closing" in parts else found.end()
                yield Mark(found.start(), end, "unclear" if is_open and role == "plain" else role)


def _role_of(comment: str) -> Role | None:
    words = " ".join(comment[:200].lower().split()).strip(" -–—\u200b")
    return next((role for role, pattern in _ROLES.items() if re.match(pattern, words)), None)


def _tags(text: str) -> Iterator[Mark]:
    for found in _TAG.finditer(text):
        yield Mark(*found.span(), "end" if found["end"] else "plain" if found["empty"] else "start")
