"""Keeping text private if people marked it so, in a capsule's sources or in the capsule itself."""

import re

from memfold.disclosure.marks import PRIVATE_LINE, labels_in, marks_in
from memfold.disclosure.passages import PrivatePassages, remove_spans
from memfold.disclosure.public import letters_only
from memfold.disclosure.visibility import is_marked_private
from memfold.markdown.note import Note
from memfold.project.sections import without_citations
from memfold.project.sources.descriptions import sentences_of
from memfold.project.sources.records import Evidence

# A sentence is recognised by its first letters, since an excerpt may cut it short. Very few could match by chance.
_MIN_LETTERS, _MAX_LETTERS = 8, 30
# A line's commit or state, such as `(not merged)`, which can change while its text does not.
_ENDING = re.compile(r" \([^()]*\)$")


def without_private_passages(evidence: Evidence) -> Evidence:
    """Return the evidence that a capsule may quote. An excerpt would lose the marks and keep the text."""
    public = evidence.with_texts(_public_part)
    if public != evidence:
        public.warnings.append("Text that is marked private in the sources was left out.")
    return public


def _public_part(text: str) -> str:
    if "::" in text and is_marked_private(Note("", text.encode())):  # `[private:: true]` covers the whole text
        return ""
    return remove_spans(text, PrivatePassages(text).spans) if marks_in(text) or labels_in(text) else text


def with_private_marks(body: str, old: Note) -> str:
    """Return the new body with a private mark on each line that was private in the old one, or quotes one that was."""
    before = old.body.replace("\r\n", "\n")
    passages = PrivatePassages(before)
    if not passages.spans:
        return body
    marked = {without_citations(line.strip()) for line in passages.lines()} - {""}
    private, public = letters_only(" ".join(passages.lines())), letters_only(remove_spans(before, passages.spans))

    def needs_mark(line: str) -> bool:
        starts = (letters_only(sentence)[:_MAX_LETTERS] for sentence in sentences_of(_ENDING.sub("", line)))
        is_quotation = any(len(start) >= _MIN_LETTERS and start in private and start not in public for start in starts)
        return (line in marked or is_quotation) and not line.endswith(PRIVATE_LINE)

    return "\n".join(line + f" {PRIVATE_LINE}" * needs_mark(without_citations(line)) for line in body.split("\n"))
