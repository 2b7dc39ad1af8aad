"""Parse a short text into a `Claim`: its content words, each with its meaning, weight and role, and its negations."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache, lru_cache
from typing import NamedTuple

from memfold.catalog.terms import BASE_FORMS, STOP_WORDS, fold, simplified, stem
from memfold.markdown.text import shorten
from memfold.search.repeats import thesaurus

NUMBER, NAME, DATE = "number", "name", "date"

# The weight of `thesaurus.WEAK_WORDS`. An ordinary word has a weight of 1.
WEAK_WEIGHT = 0.3
# The weight of one Chinese character, since most words have two, and of each word of a name after its first.
_HALF_WEIGHT = 0.5
# Each preposition, with the role that it gives to the words after it.
PREPOSITIONS = {word: word for word in ("about", "as", "at", "by", "for", "in", "of", "on", "than", "with")} | {
    **dict.fromkeys(("from", "since", "从"), "from"),
    **dict.fromkeys(("to", "into", "onto", "until", "到", "给", "向"), "to"),
    **dict.fromkeys(("through", "via", "通过"), "through"),
    **dict.fromkeys(("由", "被"), "by"),
    "在": "in",
}
_HAN_DIGITS = "零一二三四五六七八九"
_HAN_NUMBER = "[零一二两三四五六七八九十百]+(?=[个人天点次年月日号分秒小台条位岁倍份名])"
_EXPANSIONS = {"pr": "pull request", "prs": "pull requests", "twice": "2 times", "decade": "10 years"}
# Phrases and symbols that are replaced before parsing, so that equivalent wordings match.
_REPLACEMENTS = {
    re.compile(r"(?:\b(?:[Cc]a|[Ww]o))?n['’]t\b"): " not",
    re.compile(r"\b[Nn]on-(\w+)"): r"non\1",
    re.compile(r"\bno longer\b(?! than)"): "not anymore",
    re.compile(r"\b[Nn]ot only\b"): "",
    re.compile(r"\b[Pp]re-(?=[a-z])"): "before ",
    re.compile(r"\b(?:[Ss]ign|[Ll]og)(?:s|g?ed|g?ing)?[ -](in|out)\b"): r"log\1",
    re.compile(r"(?<=\d) s\b"): " seconds",
    re.compile(r"(?<=\d)([CF])/(?=\d)"): r"\1 ",
    re.compile(r"\ble(?:ft|aves?|aving) out\b"): "exclude",
    re.compile(r"\bmore than one\b"): "multiple",
    re.compile(r"\bnot\b(?=[^.,;]{1,80} until\b)"): "only",
    re.compile(r"\bonce(?= (?:an?|per|every|daily)\b)"): "1 times",
    re.compile(r"\btime[sd]? out\b"): "timeout",
    re.compile(
        r"\b(?:at most|up to(?= \d))|(?:\bno|not) (?:be )?(?:exceed|(?:more|larger|bigger|longer) than)"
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
    re.compile(r"\bv(?=\d)|(?<=\])\([^()\s]*\)"): "",  # the `v` of a version, and a link's target
}

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_MONTH = (
    r"(?:Jan(?:uary)?|Feb(?:ruary)?|Mar(?:ch)?|Apr(?:il)?|May|June?|July?|Aug(?:ust)?"
    r"|Sep(?:t|tember)?|Oct(?:ober)?|Nov(?:ember)?|Dec(?:ember)?)"
)
_DAY = r"(\d\d?)(?:st|nd|rd|th)?"
_WRITTEN_DATE = re.compile(rf"\b(?:{_DAY} (?:of )?({_MONTH})|({_MONTH}) {_DAY}),? (\d{{4}})\b")
_ISO_DATE = re.compile(r"\d{4}-\d\d-\d\d")
_CODE_WORD = re.compile(r"""[^\s`'"(),:{}#]+""")
_IDENTIFIER_PART = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+")
# A negation is taken to be about this many significant words after it.
_DENIED_WORDS = 4
# These start a clause, to which an earlier negation does not reach.
_CLAUSE_OPENERS = frozenset(("but", "because", "so", "if", "when", "while", "whereas", "although", "though", "yet"))
_CONDITION_OPENERS = frozenset(("if", "when", "whenever", "unless"))

# Matches a text that says that a fact has changed, and does not merely describe something that changes.
_ANNOUNCEMENT = re.compile(
    r"\b(?:now|no longer|any ?more|cancell?ed|taken over"
    r"|(?:moved|switched|changed|migrated|upgraded|downgraded|raised|lowered|reduced|extended|rescheduled|postponed"
    r"|renamed|bumped|scaled|went (?:up|down))(?: \w+){0,3}? (?:to|from))\b",
    re.IGNORECASE,
)
# Matches a text that adds to an earlier fact, and so does not replace it.
_ADDITIVE = re.compile(
    r"\b(?:also|another|additional(?:ly)?|as well|in addition|besides"
    r"|an? (?:second|third|extra)|too(?= *(?:[.,;!]|$)))\b"
    r"|也|还(?!是)|又|另",
    re.IGNORECASE,
)
# Matches a role that only one subject can have at a time, as in "Ana owns billing" or "Port 80 is the default".
_EXCLUSIVE_ROLE = re.compile(
    r"\b(?:is (?:the|our|my|on[ -]call|in charge|responsible|pinned|required)"
    r"|(?:owns|maintains|leads|manages)(?! an? ))\b"
    r"|^(?:port|version) \d\S* is |(?<!由)负责(?![人。]|$)",
    re.IGNORECASE,
)
_FORMS_OF_BE = frozenset(("am", "is", "are", "was", "were", "be", "been", ":", "：", "是", "为"))
# These may come between any two words without changing who does what.
_INCIDENTAL = frozenset(("a", "an", "the", "s", "always", "usually", "often", "also", "still", "just", "的", "了"))

# Parsing asks for a word's stem several times.
_stem = lru_cache(maxsize=4096)(stem)


class Word(NamedTuple):
    """A content word of a claim."""

    # The same for all the word's forms and synonyms.
    sense: str
    written: str
    weight: float
    # NUMBER, NAME, DATE, the first word of its group in `thesaurus.ALTERNATIVES`, or "" if the word is not a value.
    value_kind: str = ""
    # The verb before it, and the role that the preposition before it gives it.
    verb: str = ""
    role: str = ""


class Claim(NamedTuple):
    """A short text, parsed for comparison with another."""

    # The content words by sense, in order.
    words: dict[str, Word]
    # The senses of the words before the first verb.
    subject: frozenset[str]
    # The tokens in order, with small words and signs included: as senses, as folded text, and as stems.
    sequence: tuple[str, ...]
    wording: tuple[str, ...]
    stems: tuple[str, ...]
    # For each negation, the senses of the words that it is about.
    denials: tuple[tuple[str, ...], ...]
    # The senses of the words in its conditions, such as "if the kiln is cold".
    conditions: frozenset[str]
    # The senses of the words inside its identifiers, such as `order_status`.
    inner_senses: frozenset[str]
    mentions_change: bool
    is_additive: bool
    has_exclusive_role: bool


class _Lexicon:
    """The lists in `thesaurus`, as sets and dictionaries for lookup."""

    def __init__(self) -> None:
        groups = [[stem(word) for word in group.split()] for group in thesaurus.SYNONYMS.split(",")]
        self.synonyms = {word: group[0] for group in groups for word in group}
        self.alternatives, self.subjects, self.opposites = map(
            self._grouped, (thesaurus.ALTERNATIVES, thesaurus.SUBJECTS, thesaurus.OPPOSITES)
        )
        self.weak_words, self.change_words, self.labels, self.attributes, self.many_valued = (
            set(map(stem, words.split()))
            for words in (
                *(thesaurus.WEAK_WORDS, thesaurus.CHANGE_WORDS, thesaurus.LABELS),
                *(thesaurus.ATTRIBUTES, thesaurus.MANY_VALUED),
            )
        )
        self.negative_words = set(map(stem, thesaurus.NEGATIVE_WORDS.split()))
        self.antonyms: defaultdict[str, set[str]] = defaultdict(set)
        for group in thesaurus.ANTONYMS.split(","):
            first, second = (set(map(stem, side.split())) for side in group.split("/"))
            for words, opposites in ((first, second), (second, first)):
                for word in words:
                    self.antonyms[word] |= opposites
        self.attribute_senses = set(map(self.sense, thesaurus.ATTRIBUTES.split()))
        self.one_way = set(map(self.sense, thesaurus.ONE_WAY.split()))
        self.single_valued = {relation.strip() for relation in thesaurus.SINGLE_VALUED.split(",")}
        self.relations = {relation.split()[0] for relation in self.single_valued}
        self.verbs, self.negations = set(thesaurus.VERBS.split()), set(thesaurus.NEGATIONS.split())
        fillers = STOP_WORDS | set(thesaurus.FILLER.split())
        self.filler = {word for word in fillers if stem(word) not in self.synonyms}
        self.numbers = {word: str(number) for number, word in enumerate(thesaurus.NUMBERS.split())}

    def _grouped(self, groups: str) -> dict[str, str]:
        """Map the sense of each word to the first word of its group."""
        return {self.sense(word): group.split()[0] for group in groups.split(",") for word in group.split()}

    def sense(self, word: str) -> str:
        """Return a folded word's stem or, if it has synonyms, the stem that stands for all of them."""
        return self.synonyms.get(root := _stem(word), root)


lexicon = cache(_Lexicon)


@cache
def _token_pattern(is_ascii: bool) -> re.Pattern[str]:
    code = r"`[^`\n]+`|(?<![\w-])--?[a-zA-Z][\w-]*|(?a:[~/.]{0,3}\w[\w-]{0,60}?(?:[./_=@:]+[\w-]+)+)"
    number = r"(?:(?<!\S)-)?\d+(?:[-.,:/]\d+)*"
    if is_ascii:
        word = r"[A-Za-z][A-Za-z\d]*(?:\+\+|#)?"
    else:
        lists = lexicon()
        listed = {*lists.synonyms, *lists.weak_words, *lists.change_words, *lists.negations, *lists.filler}
        listed |= {*lists.verbs, *lists.relations, *lists.labels, *lists.attributes, *lists.many_valued}
        chinese = sorted((word for word in listed if not word.isascii() and word[1:]), key=lambda word: -len(word))
        han = "\u3040-\u9fff"
        word = rf"每(?=周[一二三四五六日]|星期.)|{'|'.join(chinese)}|[{han}]|[^\W\d_{han}][^\W_{han}]*(?:\+\+|#)?"
        number += f"|{_HAN_NUMBER}"
    stop, sign = r"[.,;:!?\n。，；：！？]", r"[+=^<>#]|(?<= )[-*/](?= )"
    kinds = {"number": number, "code": code, "word": word, "stop": stop, "sign": sign, "bracket": r"\)"}
    return re.compile("|".join(f"(?P<{kind}>{pattern})" for kind, pattern in kinds.items()))


@lru_cache(maxsize=4096)
def parse_claim(text: str) -> Claim:
    parser = _ClaimParser(mentions_change=bool(_ANNOUNCEMENT.search(text)))
    for kind, written, starts_sentence in _tokenise(text):
        parser.read(kind, written, starts_sentence)
    parser.end_clause()
    return Claim(
        parser.words,
        parser.subject or frozenset(),
        tuple(parser.sequence),
        tuple(parser.wording),
        tuple(_stem(token.strip("`")) for token in parser.wording),
        tuple(parser.denials),
        frozenset(parser.conditions),
        frozenset(sense for word in parser.words.values() for sense in parts_of(word)),
        parser.mentions_change,
        is_additive=bool(_ADDITIVE.search(simplified(text))),
        has_exclusive_role=bool(_EXCLUSIVE_ROLE.search(simplified(text))),
    )


def join_words(words: Sequence[Word]) -> str:
    """Return the first few words as they were written, for a message."""
    joined = " ".join(word.written for word in words[:6])
    return shorten(re.sub("(?<=[\u3040-\u9fff]) (?=[\u3040-\u9fff])", "", joined), 300)


def parts_of(word: Word) -> list[str]:
    """Return the senses of the words in an identifier, or nothing for any other word."""
    parts = _IDENTIFIER_PART.findall(word.written) if word.value_kind == NAME else []
    return [lexicon().sense(part.lower()) for part in parts if part not in STOP_WORDS] if parts[1:] else []


class _ClaimParser:
    """Reads a text from left to right, and marks each word with the verb and the preposition before it."""

    def __init__(self, *, mentions_change: bool) -> None:
        self.words: dict[str, Word] = {}
        self.sequence: list[str] = []
        self.wording: list[str] = []
        self.denials: list[tuple[str, ...]] = []
        self.conditions: set[str] = set()
        self._is_in_condition = False
        self.subject: frozenset[str] | None = None
        self.mentions_change, self._is_negated = mentions_change, False
        self._clause: list[Word] = []
        self._denial_start = 0
        self._verb = self._role = self._previous = ""

    def read(self, kind: str, written: str, starts_sentence: bool) -> None:
        lists, folded = lexicon(), fold(written)
        token, is_word = folded, kind == "word"
        if kind == "bracket":
            self._end_denial()
            return
        if kind == "stop" or folded in _CLAUSE_OPENERS:
            self.end_clause()
        elif folded in ("is", "are") and self._clause[self._denial_start :]:  # as in "what is not used is removed"
            self._end_denial()
        self._is_in_condition |= folded in _CONDITION_OPENERS or (starts_sentence and folded in ("with", "without"))
        if folded in _FORMS_OF_BE or (is_word and self._is_verb(written, folded)):
            self._verb, self._role = "be" if folded in _FORMS_OF_BE else folded, ""
            self.subject = frozenset(self.words) if self.subject is None else self.subject
        if is_word and folded in PREPOSITIONS:
            if self._verb == "be" and self._clause and self._clause[-1].verb == "be" and not self._role:
                self._verb = fold(self._clause[-1].written)  # as in "is afraid of"
            self._role = PREPOSITIONS[folded]
        elif is_word and (folded in lists.negations or (folded == "over" and "prefer" in self.words)):
            self._end_denial()
            self._is_negated, self._denial_start = True, len(self._clause)
            self.mentions_change |= folded in lists.change_words
        elif is_word and _stem(folded) in lists.change_words and (self.mentions_change or not folded.isascii()):
            self.mentions_change = True
        elif kind in ("number", "code") or (is_word and folded not in lists.filler):
            token = self._add(_make_word(kind, written, folded, starts_sentence))
            if self._is_in_condition:
                self.conditions.add(token)
        if folded not in _INCIDENTAL or not is_word:
            self.sequence.append(token)
            self.wording.append(folded)
        self._previous = folded if is_word else written

    def _end_denial(self) -> None:
        # With nothing after it, as in "smoking is forbidden", a negation is about the words before it.
        denied = (self._clause[self._denial_start :] or self._clause[::-1]) if self._is_negated else []
        if denied := [word for word in denied if word.weight > WEAK_WEIGHT] or denied:
            self.denials.append(tuple(word.sense for word in denied[:_DENIED_WORDS]))
        self._is_negated = False

    def end_clause(self) -> None:
        self._end_denial()
        self._clause, self._verb, self._role, self._is_in_condition = [], "", "", False

    def _is_verb(self, written: str, folded: str) -> bool:
        lists = lexicon()
        is_noun = self._previous in ("a", "an", "the", "s") or (self._clause and written != written.lower())
        # As in "with 4 spaces", and unlike "room 4 holds".
        is_counted = self._previous.isdigit() and not PREPOSITIONS.keys().isdisjoint(self.wording[-2:-1])
        if is_noun or is_counted or (self._verb and folded in PREPOSITIONS):  # Chinese prepositions are also verbs
            return False
        is_inflected = folded.endswith(("s", "ed")) and folded not in lists.filler and not folded.endswith("ss")
        may_end_subject = self.subject is None and bool(self.words) and (is_inflected or folded in BASE_FORMS)
        may_be_noun = self.subject is None and bool(self.words) and folded.isascii()
        is_relation = not (may_be_noun or lists.relations.isdisjoint((folded, _stem(folded))))
        return may_end_subject or is_relation or folded in lists.verbs

    def _add(self, word: Word) -> str:
        """Add a content word to the current clause, and return its sense."""
        last = self._clause[-1] if self._clause else None
        weight = _HALF_WEIGHT if last and word.value_kind == last.value_kind == NAME else word.weight
        is_label = word.value_kind == NUMBER and (self._previous == "#" or _stem(self._previous) in lexicon().labels)
        value_kind = NAME if is_label and self._previous != self._verb else word.value_kind
        word = Word(word.sense, word.written, weight, value_kind, self._verb, self._role)
        self._clause.append(word)
        self.words.setdefault(word.sense, word)
        return word.sense


def _tokenise(text: str) -> Iterator[tuple[str, str, bool]]:
    """Yield (kind, text, starts a sentence) for each token. A capital that starts a sentence does not mark a name."""
    text = with_iso_dates(text)
    for phrase, replacement in _REPLACEMENTS.items():
        text = phrase.sub(replacement, text)
    starts_sentence = text.isascii()
    for token in _token_pattern(text.isascii()).finditer(simplified(text)):
        written = text[token.start() : token.end()]
        if expansion := _EXPANSIONS.get(token[0].lower()):
            yield from _tokenise(expansion)
        elif written[0] == "`" and " " in written:  # each word of a command is compared by itself
            yield from (("code", f"`{part}`", False) for part in _CODE_WORD.findall(written))
        else:
            is_full_name = (
                starts_sentence and text[token.end() : token.end() + 2].istitle() and text[token.end()] == " "
            )
            is_letter = (
                len(written) == 1 and written.isupper() and written != "I" and not starts_sentence
            )  # as in "plan A"
            yield "code" if is_letter else token.lastgroup or "", written, starts_sentence and not is_full_name
        starts_sentence = token[0] in ".!?:-\n"


def with_iso_dates(text: str) -> str:
    return _WRITTEN_DATE.sub(_as_iso_date, text)


def _as_iso_date(date: re.Match[str]) -> str:
    month = _MONTHS.index((date[2] or date[3])[:3].lower()) + 1
    return f"{date[5]}-{month:02}-{int(date[1] or date[4]):02}"


def _make_word(kind: str, written: str, folded: str, starts_sentence: bool) -> Word:
    lists = lexicon()
    if kind == "code" and (bare := written.strip("`")).isdigit():
        kind, folded = "number", bare
    if kind == "number" and _ISO_DATE.fullmatch(folded):
        return Word(folded, written, 1, DATE)
    if kind == "number" or folded in lists.numbers:
        return Word(lists.numbers.get(folded) or _normalise_number(folded), written, 1, NUMBER)
    if kind == "code":
        bare = written.strip("`").removeprefix("$")
        sense = lists.sense(fold(bare)) if bare.isalpha() else bare
        return Word(sense, written, 1, lists.alternatives.get(sense, NAME))
    sense = lists.sense(folded)
    weight = WEAK_WEIGHT if _stem(folded) in lists.weak_words else _HALF_WEIGHT if len(sense) == 1 else 1
    is_name = not folded.isalpha() or (written != written.lower() and not (starts_sentence and written.istitle()))
    return Word(sense, written, weight, lists.alternatives.get(sense, NAME if is_name else ""))


def _normalise_number(number: str) -> str:
    """Return a number in a standard form: in Arabic digits, without thousands separators or a time's `:00`."""
    if number[-1].isdigit():
        return re.sub(r",(?=\d{3})|^0(?=\d:)|:00$", "", number)
    total = digit = 0
    for character in number.replace("两", "二"):
        if character in _HAN_DIGITS:
            digit = digit * 10 + _HAN_DIGITS.index(character)
        else:
            total, digit = total + (digit or 1) * (10 if character == "十" else 100), 0
    return str(total + digit)
