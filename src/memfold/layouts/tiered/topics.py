"""Find what sets a week apart: the words that several of its days use, and that other days seldom do."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Container, Iterator, Mapping, Sequence
from typing import NamedTuple

from memfold.catalog.terms import STOP_WORDS, TIME_WORDS, fold, stem, words
from memfold.markdown.text import shorten

_MAX_TOPICS, _MAX_LENGTH = 10, 80
# A topic is in this many times as large a share of the week's days as of other days.
_MIN_RATIO = 3
# The share of other days that a term is taken to have when there are none to look at.
_RARE = 0.01
# Fewer other days than this cannot show what is routine. A line that this many of the week's days have is, instead.
_ROUTINE_DAYS = 5

_HAN = "\u3400-\u9fff"
_KANA = "\u3041-\u30ff"
_WORD = re.compile(
    rf"([{_HAN}]+)|[\u30a1-\u30fa\u30fc]+|(?<![^\W{_HAN}{_KANA}])[^\W\d_{_HAN}{_KANA}][^\W_{_HAN}{_KANA}]+"
)
_SENTENCE_END = re.compile(r"\n|(?<=[.!?;]) |[。！？；]")
# Code blocks, comments, addresses, markup, and what memfold and its hooks write around an entry's own words.
_NOT_PROSE = re.compile(
    r"^[ \t]*```(?s:.*?)(?:```|\Z)|<!--(?s:.*?)(?:-->|\Z)|https?://[!-~]+|\]\([^()\s]*\)|[\[\]*`]"
    r"|^\d\d:\d\d Closed \(.*?\):"
    r"|^\d\d:\d\d \([a-z-]+\)(?: Checkpoint[.:].*| (?:A|Something failed during a) conversation in .*)?",
    re.MULTILINE,
)
# Words that say nothing about a subject, in addition to those that a search ignores.
_GENERAL_WORDS = """able almost along already always another around away back become better come day done even ever
    every feel few first get give go good great keep know like little long look lot make maybe need never new now off
    often okay one only out own put really same say see since something still sure take thing think though three time
    try two up use via want way well whole without yes yet"""
_IGNORED = {*STOP_WORDS, *map(stem, [*TIME_WORDS, *_GENERAL_WORDS.split()])}
# Greetings, praise and other filler in a saved conversation. Only these very forms are ignored, so "cooling" is not.
_CHAT = """absolutely actually amazing anything anyway awesome basically beautiful best btw bye cheers congrats cool
    definitely especially everyone everything everywhere exactly excited finally glad gonna gotta haha happy hear hello
    help hey hmm honestly hope huh kinda let lol love means must nice nope nothing ooh pretty probably please seems
    someone sometimes soon sorry sounds stuff super tell thank thanks totally truly wanna whoa wonderful wow yeah yep"""
_IGNORED_FORMS = {*_IGNORED, *_CHAT.split()}
# What stands before a noun: an article or a possessive, and perhaps one more word.
_BEFORE_NOUN = re.compile(r"\b(?:an?|the|my|our|your|his|her|their)\s+(?:[\w-]+\s+)?$", re.IGNORECASE)
_GENERAL_CHINESE = re.compile(
    "第[一二三四五六七八九十]*|[今昨明]天|今日|[上下]午|[早晚]上|[以之][前后]|已经|可以|需要|继续"
    "|[的是了在有和与也都就把被这那个我你他她们很又还吗呢吧从给为之其及或并于而但]"
)


class Topic(NamedTuple):
    wording: str
    days: list[str]


class _Term(NamedTuple):
    """A word's stem or, in Chinese, one or two characters. `start:end` is its place in the sentence."""

    key: str
    start: int
    end: int


class _Sentence(NamedTuple):
    day: str
    text: str
    terms: list[_Term]


def _terms_in(sentence: str) -> Iterator[_Term]:
    for found in _WORD.finditer(sentence):
        word = fold(found[0])
        if not found[1]:
            key = stem(word)
            if word not in _IGNORED_FORMS and key not in _IGNORED and (len(word) > 2 or not found[0].islower()):
                yield _Term(key, *found.span())
            continue
        for run in re.finditer(r"\S+", _GENERAL_CHINESE.sub(lambda general: " " * len(general[0]), word)):
            for at in range(*run.span()):
                for end in range(at + 1, min(at + 2, run.end()) + 1):
                    yield _Term(word[at:end], found.start() + at, found.start() + end)


def terms_of(text: str) -> set[str]:
    """Return the terms that show what a text is about. A single Chinese character is too vague to count."""
    return {term.key for term in _terms_in(_NOT_PROSE.sub(" ", text)) if len(term.key) > 1}


def _sentences_of(day: str, text: str) -> list[_Sentence]:
    parts = dict.fromkeys(part.strip() for part in _SENTENCE_END.split(_NOT_PROSE.sub(" ", text)))
    return [_Sentence(day, part, terms) for part in parts if (terms := list(_terms_in(part)))]


def _has_noun(sentence: _Sentence, key: str) -> bool:
    """Guess whether a sentence uses a term as a noun or a name."""
    text, starts = sentence.text, (term.start for term in sentence.terms if term.key == key)
    return any(_BEFORE_NOUN.search(text, max(at - 40, 0), at) or (at and text[at].isupper()) for at in starts)


def _without_routine(sentences: list[_Sentence]) -> list[_Sentence]:
    days = defaultdict(set)
    for each in sentences:
        days[tuple(term.key for term in each.terms)].add(each.day)
    return [each for each in sentences if len(days[tuple(term.key for term in each.terms)]) < _ROUTINE_DAYS]


def distinctive_topics(week: Mapping[str, str], other_days: Sequence[str]) -> list[Topic]:
    """Return a week's topics, the most distinctive first. `week` has each day's text, by its date."""
    sentences = [sentence for day, text in week.items() for sentence in _sentences_of(day, text)]
    if len(other_days) >= _ROUTINE_DAYS:
        return _topics_of(sentences, len(week), other_days)
    return _topics_of(_without_routine(sentences), len(week), []) or _recurring_words(sentences)


def _recurring_words(sentences: list[_Sentence]) -> list[Topic]:
    """Return the words that several days use, for a week that has nothing else and nothing to be compared with."""
    topics: dict[str, Topic] = {}
    for day, text, terms in sentences:
        for key, start, end in (term for term in terms if len(term.key) > 1):
            if day not in (days := topics.setdefault(key, Topic(text[start:end].lower(), [])).days):
                days.append(day)
    return [topic for topic in topics.values() if len(topic.days) > 1][:_MAX_TOPICS]


def _topics_of(sentences: list[_Sentence], length: int, other_days: Sequence[str]) -> list[Topic]:
    """Rank the terms of a week in which `length` days have notes, and keep one term for each subject."""
    usual = Counter(key for text in other_days for key in {term.key for term in _terms_in(text)})
    uses = defaultdict(set)
    for number, sentence in enumerate(sentences):
        for term in sentence.terms:
            uses[term.key].add(number)

    def days_of(key: str) -> list[str]:
        return sorted({sentences[number].day for number in uses[key]})

    def score(key: str) -> float:
        days, is_character = len(days_of(key)), len(key) == 1
        ratio = days / length / ((usual[key] + 0.5) / (len(other_days) + 0.5) if other_days else _RARE)
        if days < 2 + is_character or (usual[key] and ratio < _MIN_RATIO):
            return 0
        # Two days often share a verb or an adjective by chance.
        is_chance = days == 2 and key.isascii() and not any(_has_noun(sentences[at], key) for at in uses[key])
        return days * math.log1p(ratio) * (1 + math.log(len(uses[key]) / days)) / (1 + (is_character or is_chance))

    def is_part_of(key: str, topic: str) -> bool:
        return (len(key) == 1 and key in topic) or len(uses[key] & uses[topic]) * 2 > len(uses[key])

    scores = {key: points for key in uses if (points := score(key))}
    topics: dict[str, Topic] = {}
    for key in sorted(scores, key=lambda key: (-scores[key], key)):
        if len(topics) < _MAX_TOPICS and not any(is_part_of(key, topic) for topic in topics):
            wording = _wording(key, [sentences[at] for at in sorted(uses[key])], scores)
            topics[key] = Topic(shorten(wording.lower(), _MAX_LENGTH), days_of(key))
    return list(topics.values())


def _wording(key: str, sentences: list[_Sentence], distinctive: Container[str]) -> str:
    """Name a topic by the distinctive phrases that all its sentences share."""
    first, keys = sentences[0], [{term.key for term in each.terms} for each in sentences]
    shared = set.intersection(*keys)
    is_one_sentence = shared == set.union(*keys)

    def belongs(term: _Term) -> bool:
        # An ordinary pair of Chinese characters may be the end of a longer word.
        is_word_part = len(term.key) == 2 and not term.key.isascii()
        return term.key == key or (
            term.key in shared and len(term.key) > 1 and (term.key in distinctive or is_word_part)
        )

    def joins(gap: str) -> bool:
        has_only_particles = all(word in STOP_WORDS or _GENERAL_CHINESE.match(word) for word in words(gap))
        return gap in ("", " ", "-", "_", ".") or (is_one_sentence and has_only_particles)

    runs: list[list[_Term]] = []
    for term in filter(belongs, first.terms):
        if runs and joins(first.text[runs[-1][-1].end : term.start]):
            runs[-1].append(term)
        else:
            runs.append([term])
    phrases = {tuple(term.key for term in run): first.text[run[0].start : run[-1].end] for run in runs}
    return ", ".join(phrase for terms, phrase in phrases.items() if any(each in distinctive for each in terms))
