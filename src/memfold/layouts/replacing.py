"""Decide what a new text may do to the note or entry that has its name. The same name does not prove the same fact."""

import re

from memfold.catalog.english import STOP_WORDS
from memfold.catalog.sameness import without_appendix
from memfold.catalog.terms import stem, words
from memfold.errors import MemfoldError
from memfold.notices import counted

# A fact is a sentence or two. More than this is a page, which a short text must not replace by chance.
_FACT_SENTENCES, _FACT_WORDS = 3, 60
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+(?=[^a-z])|(?<=[。！？])|\n(?=\s*[^a-z\s])")
# A line this short was not wrapped, so it ends a statement even without a full stop.
_SHORT_LINE = re.compile(r"^(.{1,50})\n", re.MULTILINE)
_REASON = re.compile(r"^[ \t]*\*\*(?:Why|How to apply|How):?\*\*.*(?:\n.*\S.*)*", re.MULTILINE)
# Most facts in a personal store are about the user.
_ANY_SUBJECT = {"user"}


def _terms(text: str) -> set[str]:
    return {stem(word) for word in words(text) if word not in STOP_WORDS}


def _subject_words(text: str) -> set[str]:
    """Numbers are left out, since they are what an update most often changes."""
    return {term for term in _terms(text) if not term.isdigit()} - _ANY_SUBJECT


def is_same_subject(old: str, new: str) -> bool:
    """Whether the new text is about what the old one was: they share most words of the shorter.

    A long text has the few words of a short one by chance, so these must also be a fair part of the old text.
    """
    first, second = _subject_words(without_appendix(old)), _subject_words(without_appendix(new))
    shared = len(first & second)
    return first == second or (shared * 2 > min(len(first), len(second)) and shared * 5 >= len(first))


def _statements(text: str) -> list[set[str]]:
    """Return the terms of each sentence. Text below the reasons counts, since an update drops that too."""
    parts = _SHORT_LINE.sub("\\1\0", without_appendix(_REASON.sub("", text))).split("\0")
    return [terms for part in parts for sentence in _SENTENCE_END.split(part) if (terms := _terms(sentence))]


def refuse_to_drop_a_page(id: str, old: str, new: str) -> None:
    """Refuse an update that would drop more than one fact's worth of the old text, unless it keeps most of it."""
    kept = _terms(new)
    sentences = _statements(old)
    dropped = [each for each in sentences if len(each & kept) * 2 <= len(each)]
    is_one_fact = len(dropped) <= _FACT_SENTENCES and sum(map(len, dropped)) <= _FACT_WORDS
    if not is_one_fact and len(dropped) * 3 > len(sentences):
        cause = f"`{id}` already has that name, and this text would drop {counted(len(dropped), 'statement')} of it"
        advice = "Choose another name, change it with `edit`, or pass --overwrite to replace it."
        raise MemfoldError("exists", f"{cause}. {advice}")


def replaced_text(old: str, new: str) -> str | None:
    """Return the old text, unless the new one still has all of it."""
    return old.strip() if " ".join(old.split()).rstrip(".") not in " ".join(new.split()) else None
