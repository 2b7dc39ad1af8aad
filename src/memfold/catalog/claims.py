"""A short text as the words that carry its claim: what each means, how much it tells, and whether it is denied."""

import re
from collections.abc import Iterator
from functools import cache, lru_cache
from typing import NamedTuple

from memfold.catalog import thesaurus
from memfold.catalog.chinese import simplified
from memfold.catalog.english import STOP_WORDS
from memfold.catalog.terms import fold, stem

NUMBER, NAME = "number", "name"

LINK_WEIGHT = 0.3
# A Chinese word is mostly two characters, and a name of two words is one thing.
_HALF = 0.5
_PREPOSITIONS = frozenset(("as", "at", "by", "for", "from", "in", "on", "through", "to", "with", "在", "由", "到"))
_HAN_DIGITS = "零一二三四五六七八九"
_HAN_NUMBER = "[零一二两三四五六七八九十百]+(?=[个人天点次年月日号分秒小台条位岁倍份名])"
_SPELLED_OUT = {"pr": "pull request", "prs": "pull requests", "twice": "2 times", "decade": "10 years"}
_REWORDED = {
    re.compile(r"\btime[sd]? out\b"): "timeout",
    re.compile(
        r"\b(?:at most|up to(?= \d))|(?:\bno|not|n['’]t) (?:be )?(?:exceed|(?:more|larger|bigger|longer) than)"
    ): " maximum",
    re.compile(r"不[能得要]?超过"): "最多",
    re.compile(r"\bv(?=\d)|(?<=\])\([^()\s]*\)"): "",  # a version's letter, and a link's target
}


class Word(NamedTuple):
    sense: str
    written: str
    weight: float
    # The kind of value that it is, if any. Another of that kind may stand in its place.
    slot: str = ""
    is_denied: bool = False
    # The preposition that leads to it.
    role: str = ""


class Claim(NamedTuple):
    """`words` are by sense, in the text's order."""

    words: dict[str, Word]
    tells_of_change: bool


class _Lexicon:
    def __init__(self) -> None:
        groups = [[stem(word) for word in group.split()] for group in thesaurus.SYNONYMS.split(",")]
        self.synonyms = {word: group[0] for group in groups for word in group}
        self.choices, self.subjects = self._grouped(thesaurus.CHOICES), self._grouped(thesaurus.SUBJECTS)
        self.links = set(map(stem, thesaurus.LINKS.split()))
        self.changes = set(map(stem, thesaurus.CHANGES.split()))
        self.denials = set(thesaurus.DENIALS.split())
        self.filler = (STOP_WORDS | set(thesaurus.FILLER.split())) - self.synonyms.keys()
        self.numbers = {word: str(number) for number, word in enumerate(thesaurus.NUMBERS.split())}

    def _grouped(self, groups: str) -> dict[str, str]:
        return {self.sense(word): group.split()[0] for group in groups.split(",") for word in group.split()}

    def sense(self, word: str) -> str:
        return self.synonyms.get(root := stem(word), root)


lexicon = cache(_Lexicon)


@cache
def _tokens(is_ascii: bool) -> re.Pattern[str]:
    code = r"`[^`\n]+`|(?<![\w-])--?[a-zA-Z][\w-]*|(?a:[~/.]{0,3}\w[\w-]{0,60}?(?:[./_=@:]+[\w-]+)+)"
    number = r"(?:(?<!\S)-)?\d+(?:[-.,:/]\d+)*"
    if is_ascii:
        word = r"[A-Za-z][A-Za-z\d]*(?:\+\+|#)?"
    else:
        known = lexicon()
        listed = {*known.synonyms, *known.links, *known.changes, *known.denials, *known.filler}
        chinese = sorted((word for word in listed if not word.isascii() and word[1:]), key=lambda word: -len(word))
        han = "\u3040-\u9fff"
        word = rf"每(?=周[一二三四五六日]|星期.)|{'|'.join(chinese)}|[{han}]|[^\W\d_{han}][^\W_{han}]*(?:\+\+|#)?"
        number += f"|{_HAN_NUMBER}"
    return re.compile(rf"(?P<number>{number})|(?P<code>{code})|(?P<word>{word})|(?P<stop>[.,;:!?\n。，；：！？])")


@lru_cache(maxsize=512)
def claim_of(text: str) -> Claim:
    known = lexicon()
    words: dict[str, Word] = {}
    tells_of_change = is_denied = False
    last, role = Word("", "", 0), ""
    for kind, written, opens in _pieces(text):
        folded = fold(written)
        if kind == "stop" or folded == "but":
            is_denied, last, role = False, Word("", "", 0), ""
        elif kind == "word" and folded in _PREPOSITIONS:
            role = folded
        elif kind == "word" and (folded in known.denials or (folded == "over" and "prefer" in words)):
            is_denied = True
            tells_of_change |= folded in known.changes
        elif kind == "word" and stem(folded) in known.changes:
            tells_of_change = True
        elif kind != "word" or folded not in known.filler:
            word = _word(kind, written, folded, opens)
            weight = _HALF if word.slot == last.slot == NAME else word.weight
            last = words.setdefault(word.sense, Word(word.sense, written, weight, word.slot, is_denied, role))
            role = ""
    return Claim(words, tells_of_change)


def _pieces(text: str) -> Iterator[tuple[str, str, bool]]:
    """Each with its kind, and whether a capital letter there would only open a sentence."""
    for phrase, plainer in _REWORDED.items():
        text = phrase.sub(plainer, text)
    opens = text.isascii()
    for token in _tokens(text.isascii()).finditer(simplified(text)):
        written = text[token.start() : token.end()]
        if spelled := _SPELLED_OUT.get(token[0].lower()):
            yield from _pieces(spelled)
        else:
            is_full_name = opens and text[token.end() : token.end() + 2].istitle() and text[token.end()] == " "
            yield token.lastgroup or "", written, opens and not is_full_name
        opens = token[0] in ".!?:\n"


def _word(kind: str, written: str, folded: str, opens: bool) -> Word:
    known = lexicon()
    if kind == "number" or folded in known.numbers:
        return Word(known.numbers.get(folded) or _in_digits(folded), written, 1, NUMBER)
    if kind == "code":
        bare = written.strip("`")
        return Word(known.sense(fold(bare)) if bare.isalpha() else bare, written, 1, NAME)
    sense = known.sense(folded)
    weight = LINK_WEIGHT if stem(folded) in known.links else _HALF if len(sense) == 1 else 1
    is_name = not folded.isalpha() or (written != written.lower() and not (opens and written.istitle()))
    return Word(sense, written, weight, known.choices.get(sense, NAME if is_name else ""))


def _in_digits(number: str) -> str:
    if number[-1].isdigit():
        return re.sub(r",(?=\d{3})|^0(?=\d:)|:00$", "", number)
    total = digit = 0
    for character in number.replace("两", "二"):
        if character in _HAN_DIGITS:
            digit = digit * 10 + _HAN_DIGITS.index(character)
        else:
            total, digit = total + (digit or 1) * (10 if character == "十" else 100), 0
    return str(total + digit)
