"""What a saved note or entry states, and whether two texts are the same one."""

import re
import unicodedata

from memfold.catalog.tables import Row
from memfold.markdown.entries import Entry

_FENCED = r"^[ \t]*(?:```|~~~).*?(?:^[ \t]*(?:```|~~~)|\Z)"
# Capitals alone may be stress or an acronym. The word beside them shows that they name a variable.
_VARIABLE = r"(?:(?<=[Ss]et )|(?<=xport )|(?<=var )|(?<=variable ))[A-Z]{2,}\b|\b[A-Z]{2,}(?= (?:env|var|flag|const|=))"
_CODE = re.compile(rf"({_FENCED}|`[^`\n]+`|{_VARIABLE})", re.MULTILINE | re.DOTALL)
# Without a fence, code shows by how its lines end or begin.
_LOOKS_LIKE_CODE = re.compile(r"[:{;(\[]\n+(?: {2,}|\t)|\n\n(?: {4}|\t)")
_PLAIN_WORD = re.compile(r"""[("'“‘*]*+([^\W\d_]++(?:['’-][^\W\d_]++)*+)[)"'”’*.,;:!?]*+""")
_SIZE_UNIT = re.compile(r"[kmgt]i?b(?:ps)?", re.IGNORECASE)
_UNSPACED = "\u3000-\u30ff\u3400-\u9fff\uff00-\uffef"

_LABEL = re.compile(r"\A\*\*(?:\\.|[^*\\\n])+?(?::\*\*|\*\*:|：\*\*)\s*")
_PROVENANCE = re.compile(r"\s\((?:source:|since |expires )(?:[^()\n]|\([^()\n]*\))*\)(?=\s*$|\s[(#])", re.MULTILINE)
_TAGS = re.compile(r"(?:\s#[^\W\d][\w/-]*+){1,20}+\Z")
_OPENING_HEADING = re.compile(r"\A\s*# .*\n")
_APPENDIX = re.compile(r"^(?:[ \t]*\*\*(?:Why|How to apply|How):?\*\*|#+ Citations\s*$)", re.MULTILINE)


def is_same_text(first: str, second: str) -> bool:
    """Apart from spacing, a final full stop and the case of plain words."""
    return normalise(first) == normalise(second)


def normalise(text: str) -> str:
    """The one way to write all the texts that are the same."""
    text = unicodedata.normalize("NFC", text).replace("\r\n", "\n").lstrip("\ufeff").strip()
    if not text.endswith(".."):
        text = re.sub(r"(?<=\S)[.。]\Z", "", text)
    pieces = _CODE.split(text)
    return " ".join(_code(piece) if number % 2 else _prose(piece) for number, piece in enumerate(pieces)).strip()


def _code(code: str) -> str:
    return "\n".join(line.rstrip() for line in code.split("\n") if line.strip())


def _prose(prose: str) -> str:
    if _LOOKS_LIKE_CODE.search(prose):
        return _code(prose)
    # These ranges are slow to compile, and most text has nothing that high.
    is_spaced = prose.isascii() or max(prose) < _UNSPACED[0]
    spaced = prose if is_spaced else re.sub(f"([{_UNSPACED}])", r" \1 ", prose)
    return " ".join(map(_uncased, spaced.split()))


def _uncased(chunk: str) -> str:
    if chunk.islower() or not (word := _PLAIN_WORD.fullmatch(chunk)) or _SIZE_UNIT.fullmatch(word[1]):
        return chunk
    is_plain = word[1].isupper() or all(part[1:] == part[1:].lower() for part in word[1].split("-"))
    return chunk.lower() if is_plain else chunk


def fact_variants(row: Row, saved: str) -> list[str]:
    """A row's text without its header or marker, with and without what a layout adds. The barest is last."""
    saved = saved.replace("\r\n", "\n").lstrip("\ufeff")
    if row.part:
        whole = Entry(row.part, None, 0, 0, 0, saved).text
        fact = _PROVENANCE.sub("", whole)
    else:
        whole = fact = row.below_header(saved)
    untitled = (_LABEL if row.part else _OPENING_HEADING).sub("", fact)
    # A closing `#word` may be a tag or a part of the fact, so the last form keeps it.
    forms = [whole, _TAGS.sub("", fact), _TAGS.sub("", untitled), fact, untitled, without_appendix(fact)]
    bare = without_appendix(untitled)
    return [*{form.strip() for form in forms} - {bare, ""}, bare] if bare else []


def without_appendix(text: str) -> str:
    """The fact, without its reasons and citations."""
    return _APPENDIX.split(text, 1)[0].strip() or text.strip()
