"""A short text as the words that carry its claim: what each means, how much it tells, and whether it is denied."""

import re
from collections.abc import Iterator
from functools import cache, lru_cache
from typing import NamedTuple

from memfold.catalog.terms import BASE_FORMS, STOP_WORDS, fold, simplified, stem
from memfold.search.repeats import thesaurus

NUMBER, NAME = "number", "name"

LINK_WEIGHT = 0.3
# A Chinese word is mostly two characters, and a name of two words is one thing.
_HALF = 0.5
# Each with the role that it gives the words after it.
PREPOSITIONS = {word: word for word in ("about", "as", "at", "by", "for", "in", "of", "on", "than", "with")} | {
    **dict.fromkeys(("from", "since", "从"), "from"),
    **dict.fromkeys(("to", "into", "onto", "until", "到", "给", "向"), "to"),
    **dict.fromkeys(("through", "via", "通过"), "through"),
    **dict.fromkeys(("由", "被"), "by"),
    "在": "in",
}
_HAN_DIGITS = "零一二三四五六七八九"
_HAN_NUMBER = "[零一二两三四五六七八九十百]+(?=[个人天点次年月日号分秒小台条位岁倍份名])"
_SPELLED_OUT = {"pr": "pull request", "prs": "pull requests", "twice": "2 times", "decade": "10 years"}
_REWORDED = {
    re.compile(r"\btime[sd]? out\b"): "timeout",
    re.compile(
        r"\b(?:at most|up to(?= \d))|(?:\bno|not|n['’]t) (?:be )?(?:exceed|(?:more|larger|bigger|longer) than)"
    ): " maximum",
    re.compile(r"不[能得要]?超过"): "最多",
    re.compile(r"\b(?:[Tt]urn|[Ss]witch)\w* on\b|\bon(?=[.,;]|$| (?:by default|in|for) )"): "enable",
    re.compile(r"\b(?:[Tt]urn|[Ss]witch)\w* off\b|\boff(?=[.,;]|$| (?:by default|in|for) )"): "disable",
    re.compile(r"\b(?:went|gone) (?:up|down)\b"): "changed",
    re.compile(r"[-=]>|→"): " to ",
    re.compile(r"<-|←"): " from ",
    re.compile(r"(?<=\w )>=?|>=?(?=\d)|≥|\bover(?= \W?\d)"): " more ",
    re.compile(r"<=?(?=[ \d])|≤"): " less ",
    re.compile(r"!=|≠"): " not ",
    re.compile(r"\bv(?=\d)|(?<=\])\([^()\s]*\)"): "",  # a version's letter, and a link's target
}


_ADDITIVE = re.compile(
    r"\b(?:also|another|additional(?:ly)?|as well|in addition|besides"
    r"|an? (?:second|third|extra)|too(?= *(?:[.,;!]|$)))\b"
    r"|也|还(?!是)|又|另",
    re.IGNORECASE,
)
# The subject fills a post that has one holder, as in "Ana owns billing" or "Port 80 is the default".
_SOLE_HOLDER = re.compile(
    r"\b(?:is (?:the|our|my|on[ -]call|in charge|responsible|pinned|required)"
    r"|(?:owns|maintains|leads|manages)(?! an? ))\b"
    r"|^(?:port|version) \d\S* is |(?<!由)负责(?![人。]|$)",
    re.IGNORECASE,
)
_FORMS_OF_BE = frozenset(("am", "is", "are", "was", "were", "be", "been", ":", "：", "是", "为"))
# These may come between any two words without changing who does what.
_INCIDENTAL = frozenset(("a", "an", "the", "s", "always", "usually", "often", "also", "still", "just", "的", "了"))


class Word(NamedTuple):
    sense: str
    written: str
    weight: float
    # The kind of value that it is, if any. Another of that kind may stand in its place.
    slot: str = ""
    is_denied: bool = False
    # The verb and the preposition that lead to it.
    verb: str = ""
    role: str = ""


class Claim(NamedTuple):
    # By sense, in the text's order.
    words: dict[str, Word]
    # The senses of the words before the first verb.
    subject: frozenset[str]
    # Small words and signs too, in order: by sense, and as written.
    sequence: tuple[str, ...]
    wording: tuple[str, ...]
    tells_of_change: bool
    is_additive: bool
    has_sole_holder: bool


class _Lexicon:
    def __init__(self) -> None:
        groups = [[stem(word) for word in group.split()] for group in thesaurus.SYNONYMS.split(",")]
        self.synonyms = {word: group[0] for group in groups for word in group}
        self.choices, self.subjects, self.opposites = map(
            self._grouped, (thesaurus.CHOICES, thesaurus.SUBJECTS, thesaurus.OPPOSITES)
        )
        self.links, self.changes, self.labels, self.attributes, self.many_valued = (
            set(map(stem, words.split()))
            for words in (
                *(thesaurus.LINKS, thesaurus.CHANGES, thesaurus.LABELS),
                *(thesaurus.ATTRIBUTES, thesaurus.MANY_VALUED),
            )
        )
        self.single_valued = {relation.strip() for relation in thesaurus.SINGLE_VALUED.split(",")}
        self.relations = {relation.split()[0] for relation in self.single_valued}
        self.verbs, self.denials = set(thesaurus.VERBS.split()), set(thesaurus.DENIALS.split())
        fillers = STOP_WORDS | set(thesaurus.FILLER.split())
        self.filler = {word for word in fillers if stem(word) not in self.synonyms}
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
        listed |= {*known.verbs, *known.relations, *known.labels, *known.attributes, *known.many_valued}
        chinese = sorted((word for word in listed if not word.isascii() and word[1:]), key=lambda word: -len(word))
        han = "\u3040-\u9fff"
        word = rf"每(?=周[一二三四五六日]|星期.)|{'|'.join(chinese)}|[{han}]|[^\W\d_{han}][^\W_{han}]*(?:\+\+|#)?"
        number += f"|{_HAN_NUMBER}"
    stop, sign = r"[.,;:!?\n。，；：！？]", r"[+=^<>#]|(?<= )[-*/](?= )"
    return re.compile(rf"(?P<number>{number})|(?P<code>{code})|(?P<word>{word})|(?P<stop>{stop})|(?P<sign>{sign})")


@lru_cache(maxsize=512)
def claim_of(text: str) -> Claim:
    reader = _Reader()
    for kind, written, opens in _pieces(text):
        reader.read(kind, written, opens)
    reader.end_clause()
    return Claim(
        reader.words,
        reader.subject or frozenset(),
        tuple(reader.sequence),
        tuple(reader.wording),
        reader.tells_of_change,
        is_additive=bool(_ADDITIVE.search(simplified(text))),
        has_sole_holder=bool(_SOLE_HOLDER.search(simplified(text))),
    )


class _Reader:
    """Reads a text from left to right, and marks each word with the verb, preposition and denial before it."""

    def __init__(self) -> None:
        self.words: dict[str, Word] = {}
        self.sequence: list[str] = []
        self.wording: list[str] = []
        self.subject: frozenset[str] | None = None
        self.tells_of_change = self._is_denied = False
        self._clause: list[Word] = []
        self._verb = self._role = self._previous = ""

    def read(self, kind: str, written: str, opens: bool) -> None:
        known, folded = lexicon(), fold(written)
        token, is_word = folded, kind == "word"
        if kind == "stop" or folded == "but":
            self.end_clause()
        if folded in _FORMS_OF_BE or (is_word and self._is_verb(written, folded)):
            self._verb, self._role = "be" if folded in _FORMS_OF_BE else folded, ""
            self.subject = frozenset(self.words) if self.subject is None else self.subject
        if is_word and folded in PREPOSITIONS:
            if self._verb == "be" and self._clause and self._clause[-1].verb == "be" and not self._role:
                self._verb = fold(self._clause[-1].written)  # as in "is afraid of"
            self._role = PREPOSITIONS[folded]
        elif is_word and (folded in known.denials or (folded == "over" and "prefer" in self.words)):
            self._is_denied = True
            self.tells_of_change |= folded in known.changes
        elif is_word and stem(folded) in known.changes:
            self.tells_of_change = True
        elif kind in ("number", "code") or (is_word and folded not in known.filler):
            token = self._add(_word(kind, written, folded, opens))
        if folded not in _INCIDENTAL or not is_word:
            self.sequence.append(token)
            self.wording.append(folded)
        self._previous = folded if is_word else written

    def end_clause(self) -> None:
        if self._is_denied and not any(word.is_denied for word in self._clause):  # as in "smoking is forbidden"
            self.words |= {word.sense: word._replace(is_denied=True) for word in self._clause}
        self._is_denied, self._clause, self._verb, self._role = False, [], "", ""

    def _is_verb(self, written: str, folded: str) -> bool:
        known = lexicon()
        is_noun = self._previous in ("a", "an", "the", "s") or (self._clause and written != written.lower())
        if is_noun or (self._verb and folded in PREPOSITIONS):  # Chinese prepositions are also verbs
            return False
        is_inflected = folded.endswith(("s", "ed")) and folded not in known.filler and not folded.endswith("ss")
        may_end_subject = self.subject is None and bool(self.words) and (is_inflected or folded in BASE_FORMS)
        may_be_noun = self.subject is None and bool(self.words) and folded.isascii()
        is_relation = not (may_be_noun or known.relations.isdisjoint((folded, stem(folded))))
        return may_end_subject or is_relation or folded in known.verbs

    def _add(self, word: Word) -> str:
        last = self._clause[-1] if self._clause else None
        weight = _HALF if last and word.slot == last.slot == NAME else word.weight
        is_label = word.slot == NUMBER and (self._previous == "#" or stem(self._previous) in lexicon().labels)
        slot = NAME if is_label and self._previous != self._verb else word.slot
        word = Word(word.sense, word.written, weight, slot, self._is_denied, self._verb, self._role)
        self._clause.append(word)
        self.words.setdefault(word.sense, word)
        return word.sense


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
            is_letter = len(written) == 1 and written.isupper() and written != "I" and not opens  # as in "plan A"
            yield "code" if is_letter else token.lastgroup or "", written, opens and not is_full_name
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
