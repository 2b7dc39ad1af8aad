"""Noticing a reply that repeats what was left out of its prompt, as an assistant often does."""

import re

from memfold.catalog.tables import Terms
from memfold.catalog.terms import analyse
from memfold.conversations.forgotten import sentences_of
from memfold.conversations.private import without_private
from memfold.search.relevance import coverage, specific_terms

# The share of a forgotten sentence's specific words that a reply needs, to count as repeating it.
_REPEATED = 0.6
_MIN_TERMS = 3
_MAX_SENTENCES = 20
_MIN_VALUE_LENGTH = 4


class LeftOut:
    """What was left out of one prompt. It is false if nothing was."""

    def __init__(self, prompt: str = "", *, is_forgotten: bool = False) -> None:
        public = without_private(prompt)
        self._sentences = distinctive_sentences(public) if is_forgotten else []
        # Words of which one is enough: a forgotten value such as a code or a port, or any that was private.
        self._terms = {term for term in specific_terms(public) if re.search(r"\d{3}", term)} if is_forgotten else set()
        if public != prompt:
            spaced = prompt.replace("<", " ").replace(">", " ")
            self._terms |= specific_terms(spaced).keys() - specific_terms(f"{public} private /private")

    def __bool__(self) -> bool:
        return bool(self._sentences or self._terms)

    def is_repeated_in(self, reply: str) -> bool:
        if not self:
            return False
        return not self._terms.isdisjoint(specific_terms(reply)) or repeats(reply, self._sentences, _REPEATED)


def distinctive_sentences(text: str) -> list[str]:
    """Return the first sentences that have enough specific words to be recognised in another wording."""
    return [each for each in sentences_of(text)[:_MAX_SENTENCES] if len(specific_terms(each)) >= _MIN_TERMS]


def repeats(text: str, sentences: list[str], share: float) -> bool:
    """Whether a passage of the text has this share of the specific words of one of the sentences."""
    terms = Terms("", "", analyse(text), "")
    return any(coverage(sentence, terms) >= share for sentence in sentences)


def values_in(text: str) -> set[str]:
    """Return the words that could be a code or a password: those with a digit, or with three hyphenated parts."""
    words = (word.strip(".!?:*_") for word in re.findall(r"[^\s\"'`“”‘’()\[\]<>,;=\u3000-\u9fff\uff00-\uffef]+", text))
    long = (word.casefold() for word in words if len(word) >= _MIN_VALUE_LENGTH)
    return {word for word in long if any(map(str.isdigit, word)) or word.strip("-").count("-") > 1}
