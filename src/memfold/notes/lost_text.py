"""Compare a fact's new text with the text that it replaces, so that an update loses nothing unnoticed."""

import re

from memfold.catalog.terms import STOP_WORDS, stem, words
from memfold.errors import MemfoldError
from memfold.layout.planner import Fact
from memfold.markdown.text import shorten
from memfold.notices import counted, warn
from memfold.search.repeats.same_text import without_appendix
from memfold.secrets import redacted

# Text longer than this is a page rather than a fact, and must not be replaced by accident.
_MAX_FACT_SENTENCES, _MAX_FACT_WORDS = 3, 60
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+(?=[^a-z])|(?<=[。！？])|\n(?=\s*[^a-z\s])")
# A line this short was not wrapped, so it ends a sentence even without a full stop.
_SHORT_LINE = re.compile(r"^(.{1,50})\n", re.MULTILINE)
# A Why or How paragraph, with the list that it introduces if it ends in a colon.
_REASON = re.compile(r"^[ \t]*\*\*(?:Why|How to apply|How):?\*\*.*(?:\n.*\S.*|(?<=:)\n(?=\n[-*] ))*", re.MULTILINE)
# Most facts in a personal store are about the user, so this word does not show that two share a subject.
_GENERIC_SUBJECTS = {"user"}
KEEP_OR_OVERWRITE = "Choose another name, change it with `memfold edit`, or pass --overwrite to replace it."


def warn_if_replaced(old: str, fact: Fact) -> None:
    """Warn if a matching title caused other text to be replaced.

    A name is given on purpose to update a note, but a title may match by chance.
    """
    if not fact.name and without_appendix(old).rstrip(".") not in fact.text:
        quoted = shorten(redacted(without_appendix(old)), 80)
        warn(
            "text-replaced",
            f"this replaced “{quoted}”, which had the same title. To keep it, run `memfold undo`,"
            " and then pass --supersedes or another title.",
        )


def refuse_large_loss(id: str, old: str, new: str) -> None:
    """Refuse an update that would drop more than one fact's worth of the old text, unless it keeps most of it."""
    kept = _terms(new)
    sentences = _terms_by_sentence(old)
    dropped = [each for each in sentences if len(each & kept) * 2 <= len(each)]
    is_one_fact = len(dropped) <= _MAX_FACT_SENTENCES and sum(map(len, dropped)) <= _MAX_FACT_WORDS
    if not is_one_fact and len(dropped) * 3 > len(sentences):
        cause = f"`{id}` already has that name, and this text would drop {counted(len(dropped), 'statement')} of it"
        raise MemfoldError("exists", f"{cause}. {KEEP_OR_OVERWRITE}")


def replaced_text(old: str, new: str) -> str | None:
    """Return the old text without the Why and How lines that were kept, unless the new one still has all of it."""
    old = _REASON.sub(lambda reason: "" if reason[0].strip() in new else reason[0], old)
    return old.strip() if " ".join(old.split()).rstrip(".") not in " ".join(new.split()) else None


def is_same_subject(old: str, new: str) -> bool:
    """Tell whether two texts are about the same thing, which means that they share most words of the shorter.

    A long text can contain a short one's few words by chance, so the shared words must also be a fifth of the old text.
    """
    first, second = _subject_words(without_appendix(old)), _subject_words(without_appendix(new))
    shared = len(first & second)
    is_half_of_both = shared * 2 >= max(len(first), len(second))
    return is_half_of_both or (shared * 2 > min(len(first), len(second)) and shared * 5 >= len(first))


def _terms(text: str) -> set[str]:
    return {stem(word) for word in words(text) if word not in STOP_WORDS}


def _subject_words(text: str) -> set[str]:
    """Return the words that identify a text's subject. Numbers are left out, since updates usually change them."""
    return {term for term in _terms(text) if not term.isdigit()} - _GENERIC_SUBJECTS


def _terms_by_sentence(text: str) -> list[set[str]]:
    """Return the terms of each sentence. Text after the Why and How lines counts, since an update drops it too."""
    parts = _SHORT_LINE.sub("\\1\0", without_appendix(_REASON.sub("", text))).split("\0")
    return [terms for part in parts for sentence in _SENTENCE_END.split(part) if (terms := _terms(sentence))]
