"""Decide whether two texts are the same, and extract the fact from a saved note or entry for that comparison."""

import re
import unicodedata

from memfold.catalog.tables import Row

_FENCED = r"^[ \t]*(?:```|~~~).*?(?:^[ \t]*(?:```|~~~)|\Z)"
# A word in capitals may be emphasis or an acronym. It is a variable only if a neighbouring word shows that.
_VARIABLE = r"(?:(?<=[Ss]et )|(?<=xport )|(?<=var )|(?<=variable ))[A-Z]{2,}\b|\b[A-Z]{2,}(?= (?:env|var|flag|const|=))"
_CODE = re.compile(rf"({_FENCED}|`[^`\n]+`|{_VARIABLE})", re.MULTILINE | re.DOTALL)
# Code outside a fence is recognised by its indented lines.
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
    """Return whether two texts differ only in spacing, a final full stop and the letter case of ordinary words."""
    return normalise(first) == normalise(second)


def normalise(text: str) -> str:
    """Return a form of the text that is equal for all the texts that `is_same_text` matches. Code keeps its case."""
    text = unicodedata.normalize("NFC", text).replace("\r\n", "\n").lstrip("\ufeff").strip()
    if not text.endswith(".."):
        text = re.sub(r"(?<=\S)[.。]\Z", "", text)
    pieces = _CODE.split(text)
    return " ".join(
        _normalise_code(piece) if number % 2 else _normalise_prose(piece) for number, piece in enumerate(pieces)
    ).strip()


def _normalise_code(code: str) -> str:
    return "\n".join(line.rstrip() for line in code.split("\n") if line.strip())


def _normalise_prose(prose: str) -> str:
    if _LOOKS_LIKE_CODE.search(prose):
        return _normalise_code(prose)
    # The pattern is slow to compile, and most text has no character in its ranges.
    is_spaced = prose.isascii() or max(prose) < _UNSPACED[0]
    spaced = prose if is_spaced else re.sub(f"([{_UNSPACED}])", r" \1 ", prose)
    return " ".join(map(_lower_plain_word, spaced.split()))


def _lower_plain_word(chunk: str) -> str:
    """Return an ordinary word in lower case. Identifiers, paths and units such as `Mb` are left as they are."""
    if chunk.islower() or not (word := _PLAIN_WORD.fullmatch(chunk)) or _SIZE_UNIT.fullmatch(word[1]):
        return chunk
    is_plain = word[1].isupper() or all(part[1:] == part[1:].lower() for part in word[1].split("-"))
    return chunk.lower() if is_plain else chunk


def fact_variants(row: Row, saved: str) -> list[str]:
    """Return the texts that a saved note or entry may have been made from, with the barest last.

    Each is without the header or the list marker, and with or without what a layout adds: a title, tags, a source and
    an appendix.
    """
    saved = saved.replace("\r\n", "\n").lstrip("\ufeff")
    if row.part:
        from memfold.markdown.entries import Entry  # slow to import, since it needs the Markdown parser

        whole = Entry(row.part, None, 0, 0, 0, saved).text
        fact = _PROVENANCE.sub("", whole)
    else:
        whole = fact = row.below_header(saved)
    untitled = (_LABEL if row.part else _OPENING_HEADING).sub("", fact)
    # A final `#word` may be a tag or part of the fact, so the last variant keeps it.
    variants = [whole, _TAGS.sub("", fact), _TAGS.sub("", untitled), fact, untitled, without_appendix(fact)]
    bare = without_appendix(untitled)
    return [*{variant.strip() for variant in variants} - {bare, ""}, bare] if bare else []


def without_appendix(text: str) -> str:
    """Return the text without the "Why", "How to apply" and "Citations" sections that may follow a fact."""
    return _APPENDIX.split(text, 1)[0].strip() or text.strip()
