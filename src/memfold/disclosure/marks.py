"""Find the marks that make a passage private, such as `<!-- private -->`, in all the ways people write them."""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

# The mark that memfold itself puts at the end of a line.
PRIVATE_LINE = "<!-- private -->"

# A `plain` mark hides the block that it is in. An `unclear` one could be `plain` or a `start`, and counts as both.
Role = Literal["plain", "start", "end", "unclear"]

_WORD = r"(?:private|confidential|do(?:[\W_]+not|n['’]?t)[\W_]+publish)"
_HAS_WORD = re.compile(_WORD, re.IGNORECASE)
# Each form of `_WORD` has one of these, which are far quicker to look for.
_WORD_CUES = ("private", "confidential", "publish")
# Comments in HTML (also with mistyped dashes), in Obsidian, in MDX, and in the form of an unused link definition.
_COMMENTS = tuple(
    re.compile(pattern, re.DOTALL | re.MULTILINE)
    for pattern in (
        r"<!(?!\[CDATA)(?:(?P<words>(?:(?!<!|-->).)*+)-->|(?P<rest>(?:(?!<!)[^>\n])*+)(?P<bracket>>)?)",
        r"%%(?=(?P<words>(?:(?!%%).)*+)(?P<closing>%%))",
        r"\{/\*(?P<words>(?:(?!\{/\*|\*/\}).)*+)\*/\}",
        r"""^ {0,3}\[[^\]\n]+\]:[ \t]*(?:#|<>)[ \t]+["'(](?P<words>[^\n]*)""",
    )
)
# `<private key>` and `<private-ip>` are placeholders, not tags.
_TAG = re.compile(r"\\?<\s*+(?P<end>/)?\s*+private(?:\s++[\w-]+\s*=[^<>]*?|\s*+)(?P<empty>/)?\\?>", re.IGNORECASE)
_LABEL = re.compile(r"#(?<!\S#)(?:private|confidential)(?![\w-])|\[!(?:private|confidential)\]", re.IGNORECASE)
_LINE_OF_TAGS = re.compile(r"^(?: {0,3}#[\w/-]++)++[ \t]*$", re.MULTILINE)
_YAML_COMMENT = re.compile(
    rf"(?<!\S)#[ \t]*+({_WORD}(?:[ \t]*+[:(,;–—].*| - .*)?)[ \t]*$", re.IGNORECASE | re.MULTILINE
)

_ROLES: dict[Role, str] = {
    # `private: end of year bonus` is not an end.
    "end": rf"(?:/\s*|(?:end|stop)[\W_]*(?:of\s+)?){_WORD}\b|{_WORD}(?::end\b|[\W_]*(?:ends?(?: here)?|stop|off)\W*$)",
    "start": rf"(?:(?:start|begin)[\W_]*(?:of\s+)?{_WORD}|{_WORD}[\W_]*(?:(?:start|begin)s?(?: here)?|on))\W*$",
    "unclear": rf"(?:start|begin)[\W_]*(?:of\s+)?{_WORD}|{_WORD}\b.*\b(?:start|begin|below|from here)|{_WORD}_",
    # A comment that starts or ends with the word, or a short one that has it anywhere: `keep private for now`.
    "plain": rf"\W*{_WORD}\b|(?!.*\b(?:not|non)\W+private)(?=.*{_WORD}\W*$|(?:\W*+\w++){{1,5}}\W*$).*\b{_WORD}\b",
}


class Mark(NamedTuple):
    start: int
    end: int
    role: Role


def marks_in(text: str) -> list[Mark]:
    """Return the comments and tags that are private marks, in order, including those in code."""
    folded = text.replace("İ", "i").replace("ı", "i").casefold()  # the patterns take those two letters for `i`
    has_word = any(cue in folded for cue in _WORD_CUES) and _HAS_WORD.search(text)
    return sorted([*_comments(text), *_tags(text)]) if has_word else []


def labels_in(text: str) -> list[Mark]:
    """Return Obsidian's `#private` tags and `[!private]` callouts. These are marks only in a note's body."""
    labels = {found.start(): found.end() for found in _LABEL.finditer(text)}
    # On a line of nothing but tags, the whole line is the mark, so it counts as being on a line of its own.
    for line in _LINE_OF_TAGS.finditer(text) if labels else ():
        if inside := [found.start() for found in _LABEL.finditer(text, *line.span())]:
            for start in inside:
                del labels[start]
            labels[text.index("#", line.start())] = line.end()
    return [Mark(start, end, "plain") for start, end in labels.items()]


def yaml_marks_in(source: str) -> list[Mark]:
    """Return the YAML comments that are marks, such as `# private` and `# private: rates`."""
    return [Mark(*found.span(), _role_of(found[1]) or "plain") for found in _YAML_COMMENT.finditer(source)]


def _comments(text: str) -> Iterator[Mark]:
    for pattern in _COMMENTS:
        for found in pattern.finditer(text):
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
